"""Servers on loopback, without Docker. `python -m tools.infra` runs Kafka and PostgreSQL.

Each server is a context manager with a folder of its own, which goes when it is left. Inside,
`stop` or `kill` and then `start` bring it back on the same data and port.
"""

import base64
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from tools.processes import (
    LOOPBACK,
    LaunchError,
    Process,
    exit_on_signals,
    free_port,
    listens,
    print_variables,
)
from tools.programs import conda_program, kafka_jars, run, system_program


class Server(ABC):
    process: Process

    def __init__(self) -> None:
        self.port = free_port()

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"alfred-{type(self).__name__.lower()}-"))
        try:
            self.process = self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if hasattr(self, "process"):
            self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self) -> None:
        """Return once it serves."""
        log = self.process.log
        self._log_start = log.stat().st_size if log.exists() else 0
        self.process.start()
        self.process.wait_until(self._ready)

    def stop(self) -> None:
        self.process.stop()

    def kill(self) -> None:
        self.process.kill()

    def _logged(self, text: bytes) -> bool:
        return text in self.process.log.read_bytes()[self._log_start :]

    @abstractmethod
    def _prepare(self) -> Process: ...

    @abstractmethod
    def _ready(self) -> bool: ...


class Kafka(Server):
    """One KRaft node. With `tuned`, the JVM starts slower and then runs at its full speed."""

    def __init__(self, properties: Mapping[str, str] | None = None, *, tuned: bool = False) -> None:
        super().__init__()
        self.servers = f"{LOOPBACK}:{self.port}"
        self.controller = f"{LOOPBACK}:{free_port()}"
        self.properties = dict(properties or {})
        self.scram_users: dict[str, str] = {}
        """Passwords by name, for both SCRAM mechanisms."""
        self.cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        self._tuned = tuned

    def _prepare(self) -> Process:
        properties = {
            "process.roles": "broker,controller",
            "node.id": "1",
            "controller.quorum.voters": f"1@{self.controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.servers},CONTROLLER://{self.controller}",
            "log.dirs": str(self.folder / "data"),
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": "1",
            "offsets.topic.num.partitions": "2",
            "group.initial.rebalance.delay.ms": "0",
            "group.min.session.timeout.ms": "1000",
            "group.coordinator.append.linger.ms": "0",
            # After a kill, the node cannot register again until its old session has run out.
            "broker.session.timeout.ms": "6000",
            "broker.heartbeat.interval.ms": "500",
            "log.cleaner.dedupe.buffer.size": str(8 * 2**20),
            "log.index.size.max.bytes": str(2**20),
            **self.properties,
        }
        config = self.folder / "server.properties"
        config.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        (self.folder / "simplelogger.properties").write_text(
            "org.slf4j.simpleLogger.defaultLogLevel=warn\n"
            "org.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info\n"
        )
        jvm = ["-Xmx1g"] if self._tuned else ["-Xmx512m", "-XX:TieredStopAtLevel=1"]
        if keys := self.properties.get("sasl.oauthbearer.jwks.endpoint.url"):
            jvm.append(f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys}")
        path = f"{self.folder}:{kafka_jars()}/*"
        java: list[str | Path] = [system_program("java"), *jvm, "-XX:+UseSerialGC", "-cp", path]
        users = [
            f"--add-scram=SCRAM-SHA-{bits}=[name={name},password={password}]"
            for name, password in self.scram_users.items()
            for bits in (256, 512)
        ]
        tool = [*java, "kafka.tools.StorageTool"]
        run(*tool, "format", f"--cluster-id={self.cluster_id}", "-c", config, *users)
        return Process([*java, "kafka.Kafka", config], self.folder / "kafka.log")

    def _ready(self) -> bool:
        return self._logged(b"Kafka Server started")


class Postgres(Server):
    """Without `durable` it never syncs to disk, which survives a kill but not a power cut."""

    def __init__(self, *, durable: bool = True) -> None:
        super().__init__()
        self._durable = durable
        self._password = secrets.token_hex(12)
        self.url = f"postgresql://alfred:{self._password}@{LOOPBACK}:{self.port}/postgres"

    def _prepare(self) -> Process:
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        password = self.folder / "password"
        password.write_text(self._password)
        if user:
            shutil.chown(self.folder, user)
            shutil.chown(password, user)
        data = self.folder / "data"
        options = ["-U", "alfred", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"]
        initdb = system_program("initdb")
        run(initdb, "-D", data, f"--pwfile={password}", *options, cwd=self.folder, user=user)
        settings = {
            "listen_addresses": LOOPBACK,
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 300,
            "fsync": "on" if self._durable else "off",
        }
        return Process(
            [system_program("postgres"), "-D", data, *(f"--{k}={v}" for k, v in settings.items())],
            self.folder / "postgres.log",
            user=user,
            cwd=self.folder,
            stop_signal=signal.SIGINT,
            # An immediate shutdown: recovery runs as after a crash, but no backend is orphaned.
            kill_signal=signal.SIGQUIT,
        )

    def _ready(self) -> bool:
        return self._logged(b"ready to accept connections")


class PgBouncer(Server):
    """A pooler before one database. `mode` is `session` or `transaction`; `options` are its own."""

    def __init__(self, database_url: str, mode: str, **options: object) -> None:
        super().__init__()
        self._target = target = urlsplit(database_url)
        self._options = {"pool_mode": mode, **options}
        login = f"{target.username}:{target.password}"
        self.url = f"postgresql://{login}@{LOOPBACK}:{self.port}{target.path}"

    def _prepare(self) -> Process:
        target, users = self._target, self.folder / "users.txt"
        users.write_text(f'"{target.username}" "{target.password}"\n')
        options = {
            "listen_addr": LOOPBACK,
            "listen_port": self.port,
            "unix_socket_dir": "",
            "auth_type": "scram-sha-256",
            "auth_file": users,
            **self._options,
        }
        config = self.folder / "pgbouncer.ini"
        config.write_text(
            f"[databases]\n* = host={target.hostname} port={target.port}\n[pgbouncer]\n"
            + "".join(f"{key} = {value}\n" for key, value in options.items())
        )
        # It refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        log = self.folder / "pgbouncer.log"
        return Process([system_program("pgbouncer"), config], log, user=user, cwd=self.folder)

    def _ready(self) -> bool:
        return listens(self.port)


class SeaweedFS(Server):
    """An S3 server with one bucket. A write in its first 15 seconds waits for a volume."""

    bucket = "alfred"

    def __init__(self) -> None:
        super().__init__()
        self._master = free_port(), free_port()
        parts = ("volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc")
        self._others = {name: free_port() for name in parts}
        self.env = {
            "ALFRED_S3_ENDPOINT": f"http://{LOOPBACK}:{self.port}",
            "ALFRED_S3_ACCESS_KEY": "alfred",
            "ALFRED_S3_SECRET_KEY": secrets.token_hex(12),
        }

    def __enter__(self) -> Self:
        super().__enter__()
        master = f"-master={LOOPBACK}:{self._master[0]}.{self._master[1]}"
        subprocess.run(
            [conda_program("weed"), "shell", master],
            input=f"s3.bucket.create -name {self.bucket}\n".encode(),
            capture_output=True,
            timeout=60,
        )
        return self

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        # It puts a socket file in /tmp for each port, wherever its data is.
        for port in (self.port, *self._master, *self._others.values()):
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink(missing_ok=True)

    def _prepare(self) -> Process:
        keys = {"accessKey": "alfred", "secretKey": self.env["ALFRED_S3_SECRET_KEY"]}
        identity = {"name": "alfred", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
        config = self.folder / "s3.json"
        config.write_text(json.dumps({"identities": [identity]}))
        options = {
            "dir": self.folder,
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "master.port": self._master[0],
            "master.port.grpc": self._master[1],
            "master.raftHashicorp": "true",
            "s3": "true",
            "s3.config": config,
            "s3.port": self.port,
            "s3.port.iceberg": 0,
            **self._others,
        }
        command = [str(conda_program("weed")), "server", *(f"-{k}={v}" for k, v in options.items())]
        return Process(command, self.folder / "seaweedfs.log", cwd=self.folder)

    def _ready(self) -> bool:
        return listens(self.port)


@dataclass(frozen=True)
class Infra:
    kafka: Kafka
    postgres: Postgres

    @property
    def env(self) -> dict[str, str]:
        return {"ALFRED_KAFKA": self.kafka.servers, "ALFRED_DATABASE_URL": self.postgres.url}


@contextmanager
def infra(*, tuned: bool = False, durable: bool = True) -> Iterator[Infra]:
    with Postgres(durable=durable) as postgres, Kafka(tuned=tuned) as kafka:
        yield Infra(kafka, postgres)


def main() -> None:
    exit_on_signals()
    with infra() as servers:
        print_variables(servers.env)
        print(
            "Kafka and PostgreSQL are up. Ctrl-C stops them and drops their data.", file=sys.stderr
        )
        while servers.kafka.process.running and servers.postgres.process.running:
            time.sleep(1)
        raise LaunchError("A server ended by itself.")


if __name__ == "__main__":
    try:
        main()
    except LaunchError as error:
        sys.exit(str(error))
