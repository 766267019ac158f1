"""Real Kafka, PostgreSQL and S3. They start on first use and serve the whole session.

ALFRED_TEST_KAFKA and ALFRED_TEST_POSTGRES name servers that are running already. Otherwise
they come from testcontainers where Docker answers, else from `tools.infra`.
"""

import asyncio
import os
import shutil
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import pytest


@cache
def docker_answers():
    if not shutil.which("docker"):
        return False
    return subprocess.run(["docker", "info"], capture_output=True).returncode == 0


def run_apart(coroutine):
    """Run a coroutine to its end, whether or not this thread has an event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def settings_of(env):
    from alfred_shared.config.settings import Settings

    return Settings(**{name.removeprefix("ALFRED_").lower(): value for name, value in env.items()})


@pytest.fixture(scope="session")
def kafka():
    """Bootstrap servers."""
    if servers := os.environ.get("ALFRED_TEST_KAFKA"):
        yield servers
    elif docker_answers():
        from testcontainers.community.kafka import KafkaContainer

        container = KafkaContainer().with_kraft()
        with container.with_env("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000"):
            yield container.get_bootstrap_server()
    else:
        from tools.infra import Kafka

        with Kafka() as server:
            yield server.servers


@pytest.fixture(scope="session")
def postgres():
    """The URL of a server on which databases may be created."""
    if url := os.environ.get("ALFRED_TEST_POSTGRES"):
        yield url
    elif docker_answers():
        from testcontainers.community.postgres import PostgresContainer

        with PostgresContainer("postgres:17", driver=None) as container:
            yield container.get_connection_url()
    else:
        from tools.infra import Postgres

        with Postgres(durable=False) as server:
            yield server.url


@pytest.fixture
def postgres_url(postgres):
    """A new, empty database."""
    import asyncpg

    async def execute(statement):
        connection = await asyncpg.connect(postgres)
        await connection.execute(statement)
        await connection.close()

    name = f"test_{uuid.uuid4().hex}"
    run_apart(execute(f"CREATE DATABASE {name}"))
    yield f"{postgres.rpartition('/')[0]}/{name}"
    run_apart(execute(f"DROP DATABASE {name} WITH (FORCE)"))


@pytest.fixture(params=["sqlite", "postgres"])
def database_settings(request, tmp_path):
    """Settings for each kind of database in turn."""
    from alfred_shared.config.settings import Settings

    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    return Settings(home=tmp_path / "home", database_url=url)


@pytest.fixture
async def database(database_settings):
    from alfred_shared.storage.database import open_database

    async with open_database(database_settings) as opened:
        yield opened


@dataclass(frozen=True)
class Deployment:
    env: dict[str, str]
    """Only the ALFRED_* variables."""

    @property
    def settings(self):
        return settings_of(self.env)

    def topic(self, name):
        """The topic's name on the broker."""
        return self.env["ALFRED_TOPIC_PREFIX"] + name


@pytest.fixture
def deployment(kafka, postgres_url, tmp_path):
    """Topics, groups, a database and a blob folder that no other test shares."""
    from aiokafka.admin import AIOKafkaAdminClient

    prefix = f"t{uuid.uuid4().hex[:10]}."

    async def delete_topics():
        admin = AIOKafkaAdminClient(bootstrap_servers=kafka)
        await admin.start()
        if ours := [name for name in await admin.list_topics() if name.startswith(prefix)]:
            await admin.delete_topics(ours)
        await admin.close()

    yield Deployment(
        {
            "ALFRED_HOME": str(tmp_path / "home"),
            "ALFRED_KAFKA": kafka,
            "ALFRED_DATABASE_URL": postgres_url,
            "ALFRED_BLOBS": str(tmp_path / "blobs"),
            "ALFRED_TOPIC_PREFIX": prefix,
            "ALFRED_KAFKA_PARTITIONS": "2",
        }
    )
    run_apart(delete_topics())


@pytest.fixture(scope="session")
def s3():
    """SeaweedFS, with `bucket` and the `env` that points Alfred at it and nowhere else."""
    from tools.infra import SeaweedFS

    with SeaweedFS() as server:
        yield server
