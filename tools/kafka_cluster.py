"""Three Kafka brokers on loopback that take only SCRAM logins from clients."""

import asyncio
import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

from aiokafka.admin import AIOKafkaAdminClient

from tools.infra import Kafka
from tools.processes import LOOPBACK, free_port

_MECHANISM = "SCRAM-SHA-512"
_USER = "alfred"


class KafkaCluster:
    """`stop` and `kill` strike the broker that leads the most partitions; `start` revives it."""

    def __init__(self) -> None:
        self._password = secrets.token_hex(12)
        self._nodes = {number: Kafka() for number in (1, 2, 3)}
        self._down = self._nodes[1]
        voters = ",".join(f"{number}@{node.controller}" for number, node in self._nodes.items())
        for number, node in self._nodes.items():
            node.cluster_id = self._nodes[1].cluster_id
            node.scram_users = {_USER: self._password}
            node.properties = {
                "node.id": str(number),
                "controller.quorum.voters": voters,
                "listeners": f"SASL_PLAINTEXT://{node.servers},CONTROLLER://{node.controller},"
                f"PLAINTEXT://{LOOPBACK}:{free_port()}",
                "listener.security.protocol.map": "SASL_PLAINTEXT:SASL_PLAINTEXT,"
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
                "inter.broker.listener.name": "PLAINTEXT",
                "sasl.enabled.mechanisms": _MECHANISM,
                f"listener.name.sasl_plaintext.{_MECHANISM.lower()}.sasl.jaas.config": (
                    "org.apache.kafka.common.security.scram.ScramLoginModule required;"
                ),
                "offsets.topic.replication.factor": "3",
                "offsets.topic.num.partitions": "6",
                "min.insync.replicas": "2",
            }
        self.env = {
            "ALFRED_KAFKA": ",".join(node.servers for node in self._nodes.values()),
            "ALFRED_KAFKA_SASL": _MECHANISM,
            "ALFRED_KAFKA_USERNAME": _USER,
            "ALFRED_KAFKA_PASSWORD": self._password,
        }

    def __enter__(self) -> Self:
        # Side by side, since none is ready without a quorum.
        with ExitStack() as nodes:
            with ThreadPoolExecutor(len(self._nodes)) as threads:
                list(threads.map(nodes.enter_context, self._nodes.values()))
            self._running = nodes.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def stop(self) -> None:
        self._take_leader().stop()

    def kill(self) -> None:
        self._take_leader().kill()

    def start(self) -> None:
        self._down.start()

    def _take_leader(self) -> Kafka:
        self._down = self._nodes[asyncio.run(self._leader())]
        return self._down

    async def _leader(self) -> int:
        admin = AIOKafkaAdminClient(
            bootstrap_servers=self.env["ALFRED_KAFKA"],
            security_protocol="SASL_PLAINTEXT",
            sasl_mechanism=_MECHANISM,
            sasl_plain_username=_USER,
            sasl_plain_password=self._password,
        )
        try:
            await admin.start()
            topics = await admin.describe_topics()
        finally:
            await admin.close()
        led = Counter[int](part["leader"] for topic in topics for part in topic["partitions"])
        return max(self._nodes, key=lambda number: led[number])
