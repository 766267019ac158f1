"""What needs a broker of its own: TLS, SASL, ACLs, and a broker that dies."""

import asyncio
import os
import signal
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, closing

import pytest
from aiokafka import TopicPartition
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.admin import CreateAclsRequest
from aiokafka.protocol.fetch import FetchRequest

from alfred_shared.bus import check_broker, open_bus
from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.internals import PatchedConsumer
from alfred_shared.bus.serialisation import BLOB_HEADER
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import Unavailable, UsageError
from alfred_shared.storage.database import open_database
from tests.bus.rig import Rig, done, job, subscription, until
from tests.support.token_server import AUDIENCE, SECRET, TokenServer
from tools.certificates import self_signed
from tools.infra import Kafka
from tools.processes import free_port


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    certificate, key = self_signed(folder)
    (folder / "both.pem").write_text(key.read_text() + certificate.read_text())
    sasl, mutual = (f"127.0.0.1:{free_port()}" for _ in range(2))
    login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
    users = 'user_alfred="right" user_worker="w"'
    locking = ["openssl", "pkey", "-in", key, "-aes256", "-passout", "pass:open"]
    subprocess.run([*locking, "-out", folder / "locked.pem"], check=True)
    security = "org.apache.kafka.common.security"
    scram = f"{security}.scram.ScramLoginModule required;"
    oauth = f"{security}.oauthbearer.OAuthBearer"
    tokens = TokenServer()
    (folder / "token").write_text(f"{tokens.issue()}\n")
    server = Kafka()
    server.tokens, server.scram_users = tokens, {"alfred": "right"}
    server.properties = {
        "listeners": f"PLAINTEXT://{server.servers},SASL_SSL://{sasl},SSL://{mutual},"
        f"CONTROLLER://{server.controller}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,"
        "CONTROLLER:PLAINTEXT",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": scram,
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": f"{oauth}LoginModule required;",
        "listener.name.sasl_ssl.oauthbearer.sasl.server.callback.handler.class": (
            f"{oauth}ValidatorCallbackHandler"
        ),
        "sasl.oauthbearer.jwks.endpoint.url": f"{tokens.api.url}/keys",
        # Kafka 4.1.1's default validator accepts a token for any audience.
        "sasl.oauthbearer.jwt.validator.class": f"{security}.oauthbearer.BrokerJwtValidator",
        "sasl.oauthbearer.expected.audience": AUDIENCE,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:alfred;User:CN=alfred",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": f"{login} {users};",
        "listener.name.sasl_ssl.scram-sha-256.connections.max.reauth.ms": "1000",
        "listener.name.ssl.ssl.client.auth": "required",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(folder / "both.pem"),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": str(certificate),
    }
    trusting = {"kafka_ca_file": certificate}
    user = {"kafka_sasl": "PLAIN", "kafka_username": "alfred", "kafka_password": "right"}
    server.ways = {
        "sasl": {"kafka": sasl, **trusting, **user},
        "mutual": {
            "kafka": mutual,
            **trusting,
            "kafka_cert_file": certificate,
            "kafka_key_file": key,
        },
    }
    ways, bearer = server.ways, {"kafka": sasl, **trusting, "kafka_sasl": "OAUTHBEARER"}
    ways["scram256"] = ways["sasl"] | {"kafka_sasl": "SCRAM-SHA-256"}
    ways["scram512"] = ways["sasl"] | {"kafka_sasl": "SCRAM-SHA-512"}
    ways["token_file"] = bearer | {"kafka_token_file": folder / "token"}
    ways["oauth"] = bearer | {
        "kafka_token_url": f"{tokens.api.url}/token",
        "kafka_username": "alfred",
        "kafka_password": SECRET,
        "kafka_scope": AUDIENCE,
        "kafka_extensions": "logicalCluster=c1",
    }
    locked = {"kafka_key_file": folder / "locked.pem", "kafka_key_password": "open"}
    ways["locked_key"] = ways["mutual"] | locked
    with closing(tokens), server:
        yield server


@asynccontextmanager
async def rig_with(**values):
    settings = Settings(kafka_partitions=1, drain_seconds=1, **values)
    async with open_database(settings) as database, AsyncExitStack() as stack:
        yield Rig(settings, database, stack)


async def echo(command):
    return done(command)


@pytest.mark.parametrize("way", ["sasl", "mutual", "scram512", "oauth"])
async def test_the_bus_works_over_tls_with_a_password_a_certificate_or_a_token(broker, way):
    async with rig_with(**broker.ways[way], topic_prefix=way) as rig:
        bus = await rig.bus(subscription(echo))
        await bus.publish(job(way))
        assert (await rig.wait_for(Topic.REPLIES))[0]["command_id"] == way


@pytest.mark.parametrize(
    "fault", [{"kafka_password": "wrong"}, {"kafka_ca_file": None, "kafka_tls": True}]
)
async def test_a_wrong_password_or_an_untrusted_broker_gets_nothing_through(broker, fault):
    async with rig_with(**broker.ways["sasl"] | fault) as rig:
        bus = await rig.bus(watch=False)
        with pytest.raises(Unavailable, match="TLS and SASL"):
            await bus.publish(job("a"))


async def test_nothing_is_lost_where_the_broker_ends_each_login_after_a_second(broker):
    async with rig_with(**broker.ways["scram256"], topic_prefix="reauth.") as rig:
        bus = await rig.bus(subscription(echo))
        for name in "abcde":
            await bus.publish(job(name))
            await until(lambda n=name: n in {each["command_id"] for each in rig.on(Topic.REPLIES)})
            await asyncio.sleep(0.6)
        assert bus.alive()
        assert rig.on(Topic.DEAD_LETTERS) == []


async def test_a_consumer_stops_while_it_pauses_after_a_failed_fetch(broker):
    cluster = Cluster(Settings(kafka=broker.servers, topic_prefix="pause.", kafka_partitions=1))
    await cluster.create_topics()
    consumer = PatchedConsumer(**cluster.options)
    send, failed = consumer._kafka.send, []

    async def fail_to_fetch(node, request, **options):
        if not isinstance(request, FetchRequest):
            return await send(node, request, **options)
        consumer._fetcher._retry_backoff = 3600
        failed.append(request)
        raise KafkaConnectionError

    consumer._kafka.send = fail_to_fetch
    await consumer.start()
    consumer.assign([TopicPartition(cluster.name(Topic.RESULTS), 0)])
    await until(lambda: failed)
    await consumer.close()
    assert consumer.broken


@pytest.mark.parametrize("way", ["token_file", "locked_key"])
async def test_the_other_logins_are_accepted(broker, way):
    await check_broker(Settings(**broker.ways[way]))


@pytest.mark.parametrize(
    ("way", "fault", "said"),
    [
        ("scram512", {"kafka_password": "wrong"}, "TLS and SASL"),
        ("oauth", {"kafka_scope": "another-audience"}, "TLS and SASL"),
        ("oauth", {"kafka_password": "wrong"}, "token endpoint answered 401"),
    ],
)
async def test_a_wrong_login_is_refused(broker, way, fault, said):
    with pytest.raises(Unavailable, match=said):
        await Cluster(Settings(**broker.ways[way] | fault)).create_topics()


async def test_a_token_is_reused_until_half_its_life_is_over(broker, monkeypatch):
    for lifetime, tokens_needed in ((3600, 1), (0.001, 2)):
        monkeypatch.setattr(broker.tokens, "expires_in", lifetime)
        provider = Cluster(Settings(**broker.ways["oauth"])).options["sasl_oauth_token_provider"]
        assert len({await provider.token(), await provider.token()}) == tokens_needed


async def test_a_cluster_with_a_low_limit_gets_large_messages_through_the_blob_store(broker):
    limits = {"kafka_max_message_bytes": 1_000_000, "kafka_compression": "none"}
    async with rig_with(kafka=broker.servers, topic_prefix="low.", **limits) as rig:
        bus = await rig.bus()
        text = "x" * 2_000_000
        await bus.publish(
            Result(request_id="a", correlation_id="a", status="failed", feedback=text)
        )
        assert (await rig.wait_for(Topic.RESULTS))[0]["status"] == "failed"
        assert text.encode() in await rig.blobs.get("messages", rig.heard[0].headers[BLOB_HEADER])


async def test_topics_are_created_where_the_in_sync_minimum_may_not_be_set(broker, monkeypatch):
    cluster = Cluster(Settings(kafka=broker.servers, topic_prefix="fixed.", kafka_partitions=1))
    usual = cluster._new

    def refused(topic, brokers):
        new = usual(topic, brokers)
        new.topic_configs["min.insync.replicas"] = "not allowed"
        return new

    monkeypatch.setattr(cluster, "_new", refused)
    await cluster.create_topics()
    async with cluster.admin() as admin, asyncio.timeout(30):
        while "fixed.alfred.results" not in await admin.list_topics():
            await asyncio.sleep(0.05)


@pytest.mark.parametrize(
    "values",
    [
        {"kafka_sasl": "OAUTHBEARER"},
        {"kafka_username": "alfred"},
        {"kafka_ca_file": "missing.pem"},
        {"kafka": "host"},
    ],
)
def test_an_incomplete_setting_is_named(values):
    with pytest.raises(UsageError, match="ALFRED_KAFKA"):
        open_bus(Settings(**{"kafka": "127.0.0.1:1"} | values), None, None)


async def test_a_service_needs_only_the_documented_acls(broker):
    topic, group, literal, prefixed, read, write, allow = 2, 3, 3, 4, 3, 4, 3
    rights = [
        (topic, "acl.alfred.extract", literal, read),
        (topic, "acl.alfred.replies", literal, write),
        (topic, "acl.alfred.dead-letters", literal, write),
        (group, "acl.alfred.worker.", prefixed, read),
    ]
    login = broker.ways["sasl"] | {"kafka_username": "worker", "kafka_password": "w"}
    async with (
        rig_with(kafka=broker.servers, topic_prefix="acl.") as owner,
        rig_with(**login, topic_prefix="acl.") as worker,
    ):
        async with Cluster(owner.settings).admin() as admin:
            for *resource, right in rights:
                grant = CreateAclsRequest(*resource, "User:worker", "*", right, allow)
                await admin._send_request(grant)
        producer = await owner.bus()
        bus = await worker.bus(subscription(echo), watch=False)
        await producer.publish(job("a"))
        await producer.publish_raw(Topic.EXTRACT, None, b"{", {})

        assert len(await owner.wait_for(Topic.REPLIES)) == 1
        assert len(await owner.wait_for(Topic.DEAD_LETTERS)) == 1
        with pytest.raises(Unavailable, match="TopicAuthorizationFailedError"):
            await bus.publish(job("not its topic"))


async def test_a_producer_that_is_given_up_keeps_nobody_waiting(broker, monkeypatch):
    limit = "alfred_shared.bus.producer.REQUEST_SECONDS"
    async with rig_with(kafka=broker.servers, topic_prefix="frozen.") as rig:
        bus = await rig.bus(watch=False)
        await bus.publish(job("connects"))
        broker.process.send(signal.SIGSTOP)
        try:
            os.waitpid(broker.process.pid, os.WUNTRACED)
            monkeypatch.setattr(limit, 3600)
            patient = asyncio.create_task(bus.publish(job("patient")))
            await asyncio.sleep(0.05)
            monkeypatch.setattr(limit, 0.05)
            with pytest.raises(Unavailable):
                await bus.publish(job("hasty"))
        finally:
            broker.process.send(signal.SIGCONT)
        with pytest.raises(Unavailable):
            await asyncio.wait_for(patient, 30)
        monkeypatch.setattr(limit, 60)
        await bus.publish(job("after"))


async def test_a_broker_that_dies_is_waited_out(broker):
    began, gate = [], asyncio.Event()

    async def held(command):
        began.append(command.text)
        await gate.wait()
        return done(command)

    async with rig_with(kafka=broker.servers) as rig:
        bus = await rig.bus(subscription(held))
        await bus.publish(*(job(str(n), str(n)) for n in range(20)))
        await until(lambda: len(began) == 20)
        broker.kill()
        gate.set()
        await until(bus.faults)
        await asyncio.to_thread(broker.start)
        await until(lambda: len({each["request_id"] for each in rig.on(Topic.REPLIES)}) == 20)
        await until(lambda: not bus.faults())
        await bus.publish(job("after"))
        await until(lambda: "after" in began)

        assert bus.alive()
        assert rig.on(Topic.DEAD_LETTERS) == []
