"""Usage: configure.py DIRECTORY [KEY=VALUE...]

Makes DIRECTORY a place to run Milvus in: the package's own configs/milvus.yaml
with some values changed, and bin/ with the server and its libraries.
"""

import sys
from pathlib import Path

import milvus

directory = Path(sys.argv[1])
changes = dict(argument.split("=", 1) for argument in sys.argv[2:])

config = milvus.MilvusServerConfig(data_dir=str(directory))
config.set("system_log_level", "info")
# The package would pick these in the ephemeral range, where any connection may take one first.
components = [key for key in config.configurable_items if key.endswith(("_coord_port", "_node_port"))]
for port, key in enumerate(components, 22000):
    config.set(key, port)
brokers = changes.pop("kafka.brokerList")
for key, value in changes.items():
    config.set(key, value)
config.resolve_storage()
config.write_config()

# set() changes only the keys that the file has, and this one is commented out there.
with open(directory / "configs" / "milvus.yaml", "a", encoding="utf-8") as file:
    file.write(f"kafka.brokerList: {brokers}\n")

# Unpacking takes seconds, so its result is kept with the virtual environment.
unpacked = Path(sys.prefix, "server")
milvus._initialize_data_files(str(unpacked))
(directory / "bin").symlink_to(unpacked / "bin")
