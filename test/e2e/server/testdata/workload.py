"""Usage: workload.py STEP CHANNELS

Takes one step with each collection, and fails unless Milvus's answers equal those of brute force.
The data is seeded, so a later step knows what an earlier one has left.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from pymilvus import Collection, CollectionSchema, DataType, FieldSchema, connections, utility

# Two collections of this many shards have to share channels.
SHARDS = int(sys.argv[2]) - 1
# Each shard gets enough rows to be indexed, and more bytes in one message than a topic takes by default.
DIMENSIONS = 384
FLUSHED = range(1300 * SHARDS)
# These are never flushed: after a restart, only Kafka has them.
UNFLUSHED = range(FLUSHED.stop, FLUSHED.stop + 300)
DELETED = range(0, UNFLUSHED.stop, 7)
SURVIVORS = sorted({*FLUSHED, *UNFLUSHED} - {*DELETED})
# A search that probes every list of an IVF_FLAT index is exact.
LISTS = 8
NEIGHBOURS = 10

VECTORS = {
    name: np.random.default_rng(seed).random((UNFLUSHED.stop, DIMENSIONS), dtype=np.float32)
    for seed, name in enumerate(["first", "second"])
}


def insert(collection: Collection, ids: range) -> None:
    collection.insert([list(ids), VECTORS[collection.name][ids].tolist()])


def verify(collection: Collection, ids: list[int]) -> None:
    found = {row["id"] for row in collection.query("id >= 0", consistency_level="Strong")}
    assert found == set(ids), f"{collection.name} lacks {set(ids) - found} and has {found - set(ids)} too many"

    # A row is its own nearest neighbour, so one that is wrongly there or gone changes the answer.
    vectors = VECTORS[collection.name]
    queries = vectors[[*FLUSHED[:8], *UNFLUSHED[:8]]]
    parameters = {"metric_type": "L2", "params": {"nprobe": LISTS}}
    results = collection.search(queries.tolist(), "vector", parameters, NEIGHBOURS, consistency_level="Strong")
    assert len(results) == len(queries)
    for query, hits in zip(queries, results):
        distances = np.square(vectors[ids] - query, dtype=np.float64).sum(axis=1)
        nearest = np.argsort(distances)[:NEIGHBOURS]
        np.testing.assert_array_equal(list(hits.ids), np.take(ids, nearest))
        np.testing.assert_allclose(list(hits.distances), distances[nearest], atol=1e-3)


def create(name: str) -> None:
    fields = [
        FieldSchema("id", DataType.INT64, is_primary=True),
        FieldSchema("vector", DataType.FLOAT_VECTOR, dim=DIMENSIONS),
    ]
    Collection(name, CollectionSchema(fields), shards_num=SHARDS)


def fill(name: str) -> None:
    collection = Collection(name)
    insert(collection, FLUSHED)
    collection.flush()
    collection.create_index("vector", {"index_type": "IVF_FLAT", "metric_type": "L2", "params": {"nlist": LISTS}})
    assert utility.index_building_progress(name)["indexed_rows"] == len(FLUSHED)


def search(name: str) -> None:
    collection = Collection(name)
    collection.load()
    verify(collection, list(FLUSHED))


def change(name: str) -> None:
    collection = Collection(name)
    insert(collection, UNFLUSHED)
    collection.delete(f"id in {list(DELETED)}")
    verify(collection, SURVIVORS)


def search_again(name: str) -> None:
    collection = Collection(name)
    collection.load()
    verify(collection, SURVIVORS)


def drop(name: str) -> None:
    utility.drop_collection(name)
    assert not utility.has_collection(name)


steps = {step.__name__: step for step in (create, fill, search, change, search_again, drop)}
connections.connect(host="127.0.0.1", port="19530")
with ThreadPoolExecutor() as pool:
    list(pool.map(steps[sys.argv[1]], VECTORS))
