"""Connection options for the Kafka cluster, and the creation of Alfred's topics."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from alfred_shared.bus.oauth import TokenProvider
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.errors import Unavailable, UsageError

REQUEST_SECONDS = 15

_DAY_MS = 86_400_000
_RETENTION_MS = {Topic.PROGRESS: _DAY_MS // 24, Topic.DEAD_LETTERS: 30 * _DAY_MS}
_REPLICAS = 3
# Another process was quicker, or this one may not create topics and an administrator does.
_HARMLESS = (errors.NoError, errors.TopicAlreadyExistsError, errors.TopicAuthorizationFailedError)
_REFUSED_CONFIG = (errors.InvalidConfigurationError, errors.PolicyViolationError)


class Cluster:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.options = connection_options(settings)
        self._topics_exist = False

    def name(self, topic: str) -> str:
        return self.settings.topic_prefix + topic

    def group(self, service: str, topic: str) -> str:
        """Return a consumer group for each topic, so that a rebalance stops none of the others."""
        return self.name(f"alfred.{service}.{topic.removeprefix('alfred.')}")

    @asynccontextmanager
    async def outages(self, seconds: float | None = REQUEST_SECONDS) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(seconds):
                yield
        except (errors.KafkaError, OSError) as error:
            raise self.unavailable(error) from error

    def unavailable(self, error: Exception) -> Unavailable:
        tokens = self.options.get("sasl_oauth_token_provider")
        advice = "If it is running, check the TLS and SASL settings and the ACLs."
        return Unavailable(
            "broker_unavailable",
            f"Kafka at {self.settings.kafka} is not available ({type(error).__name__}). "
            f"{(tokens and tokens.fault) or advice}",
        )

    @asynccontextmanager
    async def admin(self, seconds: float = REQUEST_SECONDS) -> AsyncIterator[AIOKafkaAdminClient]:
        client = AIOKafkaAdminClient(**self.options)
        try:
            async with self.outages(seconds):
                await client.start()
                yield client
        finally:
            await client.close()

    async def create_topics(self) -> None:
        """Create the missing topics. One that exists is never changed."""
        if self._topics_exist:
            return
        async with self.admin() as admin:
            existing = set(await admin.list_topics())
            if missing := [topic for topic in Topic if self.name(topic) not in existing]:
                brokers = len((await admin.describe_cluster())["brokers"])
                topics = [self._new(each, brokers) for each in missing]
                answer = await admin.create_topics(topics)
                if any(errors.for_code(each[1]) in _REFUSED_CONFIG for each in answer.topic_errors):
                    # Some managed clusters fix this themselves, and refuse a topic that sets it.
                    for topic in topics:
                        del topic.topic_configs["min.insync.replicas"]
                    answer = await admin.create_topics(topics)
                for name, code, *detail in answer.topic_errors:
                    _check_creation(name, errors.for_code(code), detail)
        self._topics_exist = True

    def _new(self, topic: Topic, brokers: int) -> NewTopic:
        replicas = self.settings.kafka_replication or min(brokers, _REPLICAS)
        usual = int(self.settings.kafka_retention_days * _DAY_MS)
        config = {
            "retention.ms": _RETENTION_MS.get(topic, usual),
            "max.message.bytes": self.settings.kafka_max_message_bytes,
            "min.insync.replicas": max(replicas - 1, 1),
        }
        partitions = 1 if topic is Topic.DEAD_LETTERS else self.settings.kafka_partitions
        configs = {key: str(value) for key, value in config.items()}
        return NewTopic(self.name(topic), partitions, replicas, topic_configs=configs)


def _check_creation(name: str, error: Any, detail: list[str]) -> None:
    if error.retriable:
        raise error()
    if error not in _HARMLESS:
        reason = detail[0] if detail else error.__name__
        advice = " See ALFRED_KAFKA_MAX_MESSAGE_BYTES and _RETENTION_DAYS." * (
            error in _REFUSED_CONFIG
        )
        raise UsageError(
            "bad_setting", f"Kafka would not create the topic {name}: {reason}{advice}"
        )


def connection_options(settings: Settings) -> dict[str, Any]:
    """Return the keyword arguments for any aiokafka client."""
    if not settings.kafka:
        raise UsageError("bad_setting", "Set ALFRED_KAFKA to the deployment's bootstrap servers.")
    options: dict[str, Any] = {
        "bootstrap_servers": _servers(settings.kafka),
        "client_id": "alfred",
        "request_timeout_ms": 40_000,
    }
    tls = bool(settings.kafka_tls or settings.kafka_ca_file or settings.kafka_cert_file)
    protocol = "SSL" if tls else "PLAINTEXT"
    if tls:
        options["ssl_context"] = _tls_context(settings)
    login = (settings.kafka_sasl, settings.kafka_username, settings.kafka_password)
    if settings.kafka_sasl == "OAUTHBEARER":
        if not (settings.kafka_token_file or (settings.kafka_token_url and all(login))):
            message = "Set ALFRED_KAFKA_TOKEN_URL, _USERNAME and _PASSWORD, or else _TOKEN_FILE."
            raise UsageError("bad_setting", message)
        options["sasl_oauth_token_provider"] = TokenProvider(settings)
    elif any(login):
        if not (all(login) and settings.kafka_password):
            raise UsageError(
                "bad_setting",
                "Set ALFRED_KAFKA_SASL, ALFRED_KAFKA_USERNAME and ALFRED_KAFKA_PASSWORD together.",
            )
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    if settings.kafka_sasl:
        protocol = f"SASL_{protocol}"
        options["sasl_mechanism"] = settings.kafka_sasl
    return options | {"security_protocol": protocol}


def _servers(text: str) -> list[str]:
    servers = text.replace(",", " ").split()
    if not servers or not all(server.rpartition(":")[2].isdecimal() for server in servers):
        raise UsageError("bad_setting", "ALFRED_KAFKA must be host:port, or several with commas.")
    return [server.rpartition("://")[2] for server in servers]


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_cert_file:
            # With no password at all, OpenSSL would ask for one at the terminal.
            password = settings.kafka_key_password
            text = password.get_secret_value() if password else ""
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file, text)
    except OSError as error:
        names = "ALFRED_KAFKA_CA_FILE, _CERT_FILE, _KEY_FILE or _KEY_PASSWORD"
        raise UsageError("bad_setting", f"{names} is unusable: {error.strerror}") from error
    return context
