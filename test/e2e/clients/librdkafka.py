"""Makes one call with librdkafka. Arguments: ADDRESS USER PASSWORD ACTION [ARGUMENT...]."""

import sys
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

Config = dict[str, Any]


def list_topics(config: Config) -> None:
    # librdkafka pads this request, and the flag decides how many bytes are left after its end.
    listings = [
        sorted(AdminClient({**config, "allow.auto.create.topics": flag}).list_topics().topics) for flag in (True, False)
    ]
    if listings[0] != listings[1]:
        sys.exit(f"the listings differ: {listings}")
    print(*listings[0])


def create(config: Config, topic: str) -> None:
    admin = AdminClient(config)  # must outlive the wait
    admin.create_topics([NewTopic(topic, 1, 1)])[topic].result()


def produce(config: Config, topic: str, *values: str) -> None:
    producer = Producer(config)
    outcomes: list[KafkaError | None] = []
    for value in values:
        producer.produce(topic, value.encode(), on_delivery=lambda error, _: outcomes.append(error))
    producer.flush()
    for error in outcomes:
        if error is not None:
            raise KafkaException(error)


def consume(config: Config, topic: str, group: str, count: str) -> None:
    consumer = Consumer({**config, "group.id": group, "auto.offset.reset": "earliest"})
    try:
        consumer.subscribe([topic])
        for message in consumer.consume(int(count)):
            if message.error() is not None:
                raise KafkaException(message.error())
            print((message.value() or b"").decode())
    finally:
        consumer.close()  # commits


def main(address: str, user: str, password: str, action: str, *arguments: str) -> None:
    config = {
        "bootstrap.servers": address,
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": user,
        "sasl.password": password,
    }
    actions: dict[str, Any] = {"list": list_topics, "create": create, "produce": produce, "consume": consume}
    actions[action](config, *arguments)


main(*sys.argv[1:])
