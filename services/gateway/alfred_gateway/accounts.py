"""User accounts: names, roles and passwords."""

import asyncio
import json
import re
import secrets
import time
import unicodedata
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import select

from alfred_shared.config.access import LOCAL, TOPIC, Actor
from alfred_shared.contracts.base_model import Model
from alfred_shared.errors import Refused, UsageError
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.gateway import (
    chat_messages,
    conversations,
    logins,
    uploads,
    users,
)

MIN_PASSWORD = 12
MAX_PASSWORD = 256
RESERVED_ROLES = (LOCAL, *TOPIC.roles)

_NAME = re.compile(r"[a-z0-9][a-z0-9._@+-]{0,99}")
_ROLE = re.compile(r"\w[\w.-]{0,63}")
_HASHER = PasswordHasher()
# One at a time: each hash takes 64 MB, and a flood of logins must not take the loop's threads.
_HASHING = ThreadPoolExecutor(1, "argon2")


class User(Model):
    name: str
    roles: tuple[str, ...]
    state: Literal["active", "disabled"]
    created_at: float


def user_name(typed: str) -> str:
    return typed.strip().lower()


def new_password() -> str:
    return "-".join(secrets.token_hex(3) for _ in range(4))


def actor_of(name: str, stored_roles: str) -> Actor:
    roles = (role for role in json.loads(stored_roles) if role not in RESERVED_ROLES)
    return Actor(name=name, roles=tuple(roles))


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, name: str, password: str, roles: Iterable[str] = ()) -> User:
        name = user_name(name)
        if not _NAME.fullmatch(name):
            message = "A user's name has up to 100 of a-z, 0-9 and . _ @ + -, and no sign first."
            raise UsageError("bad_name", message)
        row = {
            "name": name,
            "roles": _stored_roles(roles),
            "password_hash": await _hash_new(password),
            "state": "active",
            "created_at": time.time(),
        }
        insert = self._database.insert(users).on_conflict_do_nothing()
        if not await self._database.execute(insert, row):
            message = f"The name {name!r} belongs, or once belonged, to another user."
            raise Refused("user_exists", message)
        return await self.user(name)

    async def users(self, name: str | None = None) -> list[User]:
        query = select(users).where(users.c.state != "removed").order_by(users.c.name)
        if name is not None:
            query = query.where(users.c.name == user_name(name))
        return [
            User(name=r.name, roles=json.loads(r.roles), state=r.state, created_at=r.created_at)
            for r in await self._database.fetch(query)
        ]

    async def user(self, name: str) -> User:
        if not (found := await self.users(name)):
            raise Refused("unknown_user", f"There is no user {name!r}.")
        return found[0]

    async def verify(self, name: str, password: str) -> Actor | None:
        """Return the user if the password is right. An unknown name takes just as long."""
        query = select(users).where(users.c.name == user_name(name), users.c.state == "active")
        rows = await self._database.fetch(query)
        stored = rows[0].password_hash if rows else None
        loop = asyncio.get_running_loop()
        if await loop.run_in_executor(_HASHING, _matches, stored, password):
            return actor_of(rows[0].name, rows[0].roles)
        return None

    async def set_roles(self, name: str, roles: Iterable[str]) -> User:
        return await self._change(name, roles=_stored_roles(roles))

    async def set_password(self, name: str, password: str) -> User:
        """Set the password and end the user's sessions. API tokens stay valid."""
        return await self._change(name, sign_out=True, password_hash=await _hash_new(password))

    async def disable(self, name: str) -> User:
        return await self._change(name, sign_out=True, state="disabled")

    async def enable(self, name: str) -> User:
        return await self._change(name, state="active")

    async def remove(self, name: str) -> User:
        """Remove the user. The name stays reserved, or a new user would own the old runs."""
        user = await self.user(name)
        gone = {"state": "removed", "password_hash": "", "roles": "[]"}
        async with self._database.begin() as connection:
            await connection.execute(users.update().where(users.c.name == user.name), gone)
            for table in (logins, uploads, conversations, chat_messages):
                await connection.execute(table.delete().where(table.c.owner == user.name))
        return user

    async def _change(self, name: str, *, sign_out: bool = False, **values: str) -> User:
        name = (await self.user(name)).name
        async with self._database.begin() as connection:
            await connection.execute(users.update().where(users.c.name == name), values)
            if sign_out:
                sessions = (logins.c.owner == name) & (logins.c.kind == "session")
                await connection.execute(logins.delete().where(sessions))
        return await self.user(name)


def _stored_roles(roles: Iterable[str]) -> str:
    unique = sorted(set(roles))
    for role in unique:
        if role in RESERVED_ROLES:
            raise UsageError("bad_role", f"The role {role!r} is reserved and cannot be granted.")
        if not _ROLE.fullmatch(role):
            raise UsageError("bad_role", f"{role!r} is no role: use letters, digits and . _ -")
    return json.dumps(unique)


def _normal(password: str) -> str:
    """Normalise Unicode, since keyboards differ in whether they compose accents."""
    return unicodedata.normalize("NFKC", password)


async def _hash_new(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        message = f"A password has between {MIN_PASSWORD} and {MAX_PASSWORD} characters."
        raise UsageError("bad_password", message)
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_HASHING, _HASHER.hash, _normal(password))


def _matches(stored: str | None, password: str) -> bool:
    if stored is None:
        _HASHER.hash(password)
        return False
    try:
        return _HASHER.verify(stored, _normal(password))
    except VerificationError:
        return False
