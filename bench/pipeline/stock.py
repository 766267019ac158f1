"""The stock way: plain FastStream subscribers, with its own telemetry middlewares.

Each subscriber takes one message, runs its handler with that handler's transactions, waits for
the broker to have the outputs, and commits.
"""

from collections.abc import Sequence
from typing import Any

from faststream import AckPolicy
from faststream.kafka import KafkaBroker, KafkaMessage
from faststream.kafka.opentelemetry import KafkaTelemetryMiddleware
from faststream.kafka.prometheus import KafkaPrometheusMiddleware
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from prometheus_client import REGISTRY

from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.fetching import to_record
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Message
from alfred_shared.runtime.service import Subscription


class StockBus:
    def __init__(self, settings: Settings) -> None:
        assert settings.kafka
        self._cluster = Cluster(settings)
        self._subscribers: list[Any] = []
        tracing = TracerProvider()
        exporter = OTLPSpanExporter(endpoint=f"{settings.otlp_endpoint}/v1/traces")
        tracing.add_span_processor(BatchSpanProcessor(exporter))
        middlewares: Sequence[Any] = [
            KafkaTelemetryMiddleware(tracer_provider=tracing),
            KafkaPrometheusMiddleware(registry=REGISTRY),
        ]
        self._broker = KafkaBroker(
            settings.kafka, middlewares=middlewares, enable_idempotence=True, logger=None
        )

    def subscribe(self, subscription: Subscription[Any]) -> None:
        async def as_it_is(message: Any) -> Any:
            """The subscription parses the bytes itself, and once is enough."""
            return message.body

        async def handle(message: KafkaMessage) -> None:
            record = to_record(subscription.topic, message.raw_message)
            await self.publish(*await subscription.handle(subscription.decode(record)))

        subscriber = self._broker.subscriber(
            self._cluster.name(subscription.topic),
            group_id=self._cluster.group(subscription.service, subscription.topic),
            ack_policy=AckPolicy.ACK,
            auto_offset_reset="earliest",
            decoder=as_it_is,
        )
        subscriber(handle)
        self._subscribers.append(subscriber)

    async def publish(self, *messages: Message) -> None:
        for message in messages:
            await self._broker.publish(
                message.__pydantic_serializer__.to_json(message),
                self._cluster.name(message.topic),
                key=message.request_id.encode(),
                correlation_id=message.correlation_id,
            )

    async def start(self) -> None:
        await self._broker.start()

    async def stop(self) -> None:
        await self._broker.stop()

    def faults(self) -> list[str]:
        joined = all(each.consumer and each.consumer.assignment() for each in self._subscribers)
        return [] if joined else ["not in its groups yet"]
