"""Browser sessions and API tokens: random secrets that expire and can be revoked."""

import hashlib
import secrets
import time
from typing import Literal

from sqlalchemy import bindparam, func, select

from alfred_gateway.accounts import actor_of
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Model
from alfred_shared.errors import Refused
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.gateway import logins, users

Kind = Literal["session", "token"]

MCP_PREFIX = "alfredmcp_"
"""Marks a token for an assistant. It is hashed with the rest, so it cannot be taken off."""

_ID_LENGTH = 12
_HOLDER = (
    select(users.c.name, users.c.roles)
    .join_from(logins, users, logins.c.owner == users.c.name)
    .where(
        logins.c.secret_hash == bindparam("hash"),
        logins.c.kind == bindparam("kind"),
        logins.c.expires_at > bindparam("now"),
        users.c.state == "active",
    )
)


class Login(Model):
    id: str
    kind: Kind
    user: str
    label: str
    created_at: float
    expires_at: float


def _hash(secret: str) -> str:
    """Hash a secret. A fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()


def login_id(secret: str) -> str:
    return _hash(secret)[:_ID_LENGTH]


def csrf_token(secret: str) -> str:
    """Derive the CSRF token from the cookie, so that it cannot be computed from the database."""
    return _hash(f"csrf:{secret}")


class Logins:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def issue(
        self, kind: Kind, user: str, seconds: float, label: str = "", *, mcp: bool = False
    ) -> str:
        """Create a session or token and return its secret. Only the secret's hash is stored."""
        secret = (MCP_PREFIX if mcp else "alfred_") + secrets.token_urlsafe(32)
        now = time.time()
        row = {
            "secret_hash": _hash(secret),
            "kind": kind,
            "owner": user,
            "label": label,
            "created_at": now,
            "expires_at": now + seconds,
        }
        await self._database.execute(logins.insert(), row)
        return secret

    async def holder(self, kind: Kind, secret: str) -> Actor:
        """Return the secret's user, with their current roles."""
        wanted = {"hash": _hash(secret), "kind": kind, "now": time.time()}
        if not (rows := await self._database.fetch(_HOLDER, wanted)):
            raise Refused("unauthenticated", f"The {kind} is unknown, expired or revoked.")
        return actor_of(rows[0].name, rows[0].roles)

    async def of(self, user: str) -> list[Login]:
        live = select(logins).where(logins.c.owner == user, logins.c.expires_at > time.time())
        return [
            Login(id=row.secret_hash[:_ID_LENGTH], user=row.owner, **row._asdict())
            for row in await self._database.fetch(live.order_by(logins.c.created_at))
        ]

    async def revoke(self, user: str, login: str | None = None) -> int:
        """End one of the user's sessions or tokens by its id, or all of them."""
        statement = logins.delete().where(logins.c.owner == user)
        if login is not None:
            statement = statement.where(func.substr(logins.c.secret_hash, 1, _ID_LENGTH) == login)
        return await self._database.execute(statement)

    async def forget_expired(self) -> None:
        await self._database.execute(logins.delete().where(logins.c.expires_at < time.time()))
