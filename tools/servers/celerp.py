"""Celerp, a double-entry ERP, on a PostgreSQL of its own.

Its licence is BSL 1.1, so it lives in a virtual environment apart and is no dependency. Its two
parts are started with uvicorn, because `celerp start` listens on all addresses and updates itself.
Never pass `--force` to `celerp init`: that kills processes by name.
"""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import asyncpg
import httpx

from tools.infra import Postgres, Server
from tools.processes import LOOPBACK, Process, free_port, listens
from tools.programs import python_environment, run

OWNER = "owner@example.com"
_MODULES = ("inventory", "contacts", "docs", "accounting", "reports")
_TIMEOUT = 60


def install() -> Path:
    return python_environment(Path(__file__).with_suffix(".txt"))


class Celerp(Server):
    """An installation whose owner is `OWNER`, with `password`. `postgres` must be empty."""

    def __init__(self, postgres: str, *, token_minutes: int = 15) -> None:
        super().__init__()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.password = secrets.token_hex(12)
        self._postgres = postgres.replace("://", "+asyncpg://", 1)
        self._token_minutes = token_minutes
        self._ui: Process | None = None

    def start(self) -> None:
        assert self._ui is not None
        super().start()
        # The API's modules answer 503 until the UI has reported that it loaded them too.
        self._ui.start()
        self._ui.wait_until(lambda: httpx.get(f"{self.url}/docs/summary").status_code != 503)
        if (code := self.folder / "setup-code").exists():
            owner = {"company_name": "Installation", "name": "Owner", "email": OWNER}
            secret = {"password": self.password, "setup_code": code.read_text().strip()}
            url = f"{self.url}/auth/register"
            httpx.post(url, json=owner | secret, timeout=_TIMEOUT).raise_for_status()

    def stop(self) -> None:
        if self._ui:
            self._ui.stop()
        super().stop()

    def kill(self) -> None:
        if self._ui:
            self._ui.kill()
        super().kill()

    def _prepare(self) -> Process:
        programs = install() / "bin"
        env = self._environment(next(programs.parent.glob("lib/*/site-packages/default_modules")))
        options = ("--no-start", "--db-url", self._postgres, "--api-port", str(self.port))
        run(programs / "celerp", "init", *options, cwd=self.folder, env=env)

        def uvicorn(app: str, port: int, name: str) -> Process:
            command = [programs / "uvicorn", app, f"--host={LOOPBACK}", f"--port={port}"]
            return Process(list(map(str, command)), self.folder / name, env=env, cwd=self.folder)

        self._ui = uvicorn("ui.app:app", free_port(), "celerp-ui.log")
        return uvicorn("celerp.main:app", self.port, "celerp.log")

    def _environment(self, modules: Path) -> dict[str, str]:
        return {
            "PATH": os.defpath,
            "HOME": str(self.folder),
            "CELERP_CONFIG": str(self.folder / "config.toml"),
            "CELERP_DATA_DIR": str(self.folder / "data"),
            "DATA_DIR": str(self.folder / "data"),
            "DATABASE_URL": self._postgres,
            "MODULE_DIR": str(modules),
            "PYTHONPATH": os.pathsep.join(map(str, sorted(modules.glob("celerp-*")))),
            "ENABLED_MODULES": ",".join(f"celerp-{name}" for name in _MODULES),
            "API_URL": self.url,
            "EXPOSE_OPENAPI_SCHEMA": "true",
            "JWT_SECRET": secrets.token_hex(32),
            "ACCESS_TOKEN_EXPIRE_MINUTES": str(self._token_minutes),
            # These keep it from calling its maker's cloud or a package index.
            "CLOUD_DISCONNECTED": "true",
            "STAR_CTA_ENABLED": "false",
            "BACKUP_ENABLED": "false",
            "CELERP_INSTALL_CHANNEL": "test",
            "PIP_NO_INDEX": "1",
            "GATEWAY_HTTP_URL": f"{self.url}/no-gateway",
            "GATEWAY_URL": f"ws://{LOOPBACK}:{self.port}/no-gateway",
        }

    def _ready(self) -> bool:
        return listens(self.port)


@contextmanager
def signed_in(url: str, email: str, password: str) -> Iterator[httpx.Client]:
    """Yield a signed-in client. Celerp allows one session at a time, so this ends all others."""
    with httpx.Client(base_url=url, timeout=_TIMEOUT) as client:
        _use_token(client, "/auth/login-force", {"email": email, "password": password})
        try:
            yield client
        finally:
            client.post("/auth/logout")


@dataclass(frozen=True)
class Company:
    id: str
    email: str
    password: str


def new_company(url: str, owner_password: str, name: str, currency: str = "EUR") -> Company:
    """Create empty books, with a user who belongs to no others."""
    email, password = f"{secrets.token_hex(6)}@example.com", secrets.token_hex(12)
    with signed_in(url, OWNER, owner_password) as owner:
        _use_token(owner, "/companies", {"name": name})
        owner.patch("/companies/me/books", json={"currency": currency}).raise_for_status()
        user = {"email": email, "password": password, "name": "Alfred", "role": "admin"}
        owner.post("/companies/me/users", json=user).raise_for_status()
        return Company(owner.get("/companies/me").json()["id"], email, password)


async def read_records(database: str, company_id: str, entity_type: str) -> dict[str, Any]:
    """Return each `doc`, `journal_entry` or `contact` by its id, from Celerp's own database."""
    query = "SELECT * FROM projections WHERE company_id = $1 AND entity_type = $2"
    connection = await asyncpg.connect(database)
    try:
        rows = await connection.fetch(query, company_id, entity_type)
    finally:
        await connection.close()
    return {row["entity_id"]: json.loads(row["state"]) for row in rows}


def _use_token(client: httpx.Client, path: str, body: dict[str, str]) -> None:
    token = client.post(path, json=body).raise_for_status().json()["access_token"]
    client.headers["Authorization"] = f"Bearer {token}"


@contextmanager
def for_tests(token_minutes: int = 1) -> Iterator[dict[str, str]]:
    """Run it, by default with the shortest tokens that it allows, which a test can outlast."""
    with (
        Postgres(durable=False) as postgres,
        Celerp(postgres.url, token_minutes=token_minutes) as server,
    ):
        yield {
            "ALFRED_TEST_CELERP": server.url,
            "ALFRED_TEST_CELERP_PASSWORD": server.password,
            "ALFRED_TEST_CELERP_DATABASE": postgres.url,
        }
