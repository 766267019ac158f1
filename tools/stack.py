"""The whole system on loopback: `python -m tools.stack [--replicas N]`.

Kafka, PostgreSQL, the demo shop, and every service as a process of its own.
"""

import argparse
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from signal import SIGTERM
from typing import Self

from alfred.compose import SERVICES
from tools.infra import infra
from tools.processes import (
    LOOPBACK,
    LaunchError,
    Process,
    exit_on_signals,
    free_port,
    listens,
    print_variables,
)

ROOT = Path(__file__).parents[1]


class Replica(Process):
    """One `alfred serve NAME`. After `stop` or `kill`, `start` brings it back on the same ports."""

    def __init__(
        self, name: str, log: Path, env: Mapping[str, str], command: Sequence[str] = ()
    ) -> None:
        self.name = name
        self.metrics_port = free_port()
        self.port = free_port()
        ports = {"ALFRED_METRICS_PORT": str(self.metrics_port), "ALFRED_PORT": str(self.port)}
        serve = command or [sys.executable, "-m", "alfred", "serve", name]
        super().__init__(serve, log, env={**os.environ, **env, **ports}, cwd=ROOT)

    def get(self, path: str) -> tuple[int, str]:
        """A page of its metrics port."""
        connection = HTTPConnection(LOOPBACK, self.metrics_port, timeout=10)
        try:
            connection.request("GET", path)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def ready(self) -> bool:
        with suppress(OSError):
            return self.get("/readyz")[0] == 200
        return False


class Stack:
    """Services on the deployment that `env` names. A context manager; logs go to `folder`."""

    def __init__(
        self,
        env: Mapping[str, str],
        folder: Path,
        services: Iterable[str] = SERVICES,
        replicas: int = 1,
    ) -> None:
        self.env = dict(env)
        self.folder = folder
        self.replicas: list[Replica] = []
        self._wanted = [name for name in services for _ in range(replicas)]

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            for replica in [self.add(name) for name in self._wanted]:
                replica.wait_until(replica.ready)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for replica in self.replicas:
            replica.send(SIGTERM)
        for replica in self.replicas:
            replica.stop()

    def add(self, name: str, command: Sequence[str] = ()) -> Replica:
        """Start one more replica, without waiting for it. `command` replaces `alfred serve`."""
        log = self.folder / f"{name}-{len(self.of(name)) + 1}.log"
        replica = Replica(name, log, self.env, command)
        self.replicas.append(replica)
        replica.start()
        return replica

    def of(self, name: str) -> list[Replica]:
        return [replica for replica in self.replicas if replica.name == name]


class Shop(Process):
    """The demo shop. A context manager; `env` points Alfred at it."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.database = folder / "shop.db"
        self.env = {
            "ALFRED_CONFIG": str(ROOT / "examples" / "alfred.yaml"),
            "SHOP_URL": f"http://{LOOPBACK}:{self.port}",
            "SHOP_TOKEN": secrets.token_hex(16),
        }
        options = [f"--port={self.port}", f"--database={self.database}"]
        command = [sys.executable, "-m", "examples.shop", *options]
        super().__init__(command, folder / "shop.log", env=os.environ | self.env, cwd=ROOT)

    def __enter__(self) -> Self:
        self.start()
        self.wait_until(lambda: listens(self.port))
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.stack", description=__doc__)
    parser.add_argument("--replicas", type=int, default=1, help="of each service")
    replicas = max(parser.parse_args().replicas, 1)
    exit_on_signals()
    with (
        tempfile.TemporaryDirectory(prefix="alfred-stack-") as scratch,
        infra() as servers,
        Shop(Path(scratch)) as shop,
    ):
        env = servers.env | shop.env
        if config := os.environ.get("ALFRED_CONFIG"):
            env["ALFRED_CONFIG"] = str(Path(config).absolute())
        with Stack(env, Path(scratch), replicas=replicas) as stack:
            print_variables(env)
            _describe(stack)
            while all(replica.running for replica in stack.replicas):
                time.sleep(1)
            ended = next(replica for replica in stack.replicas if not replica.running)
            raise LaunchError(f"{ended.name} ended. Its log:\n{ended.log.read_text()[-3000:]}")


def _describe(stack: Stack) -> None:
    lines = [f"AgentDesk: http://{LOOPBACK}:{stack.of('gateway')[0].port}"]
    lines += (f"{r.name}: http://{LOOPBACK}:{r.metrics_port}/metrics" for r in stack.replicas)
    lines += [f"Logs: {stack.folder}", "Ctrl-C stops everything and drops its data."]
    print("\n".join(lines), file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main()
    except LaunchError as error:
        sys.exit(str(error))
