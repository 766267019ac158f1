"""Tokens that expire, kept in the database so that one replica renews them for all."""

import asyncio
import base64
import hashlib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from sqlalchemy import or_, select, update

from alfred_shared.auth.grants import TIMEOUT, Grant
from alfred_shared.runtime.uncancellable import Uncancellable, retry_forever
from alfred_shared.storage.clock import database_now
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.executor import oauth_tokens

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

_POLL_SECONDS = 0.05


Renew = Callable[[str | None], Awaitable[Grant]]
"""Takes the stored refresh token, and returns a new grant after at most two requests."""


class _Client:
    def __init__(self, identity: bytes, renew: Renew) -> None:
        self._identity = identity
        self.renew = renew
        self.key = hashlib.sha256(b"row " + identity).hexdigest()

    def seal(self, grant: Grant) -> str:
        return self._cipher().encrypt(grant.model_dump_json().encode()).decode()

    def unseal(self, sealed: str) -> Grant:
        return Grant.model_validate_json(self._cipher().decrypt(sealed)) if sealed else Grant()

    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        key = hashlib.sha256(b"key " + self._identity).digest()
        return Fernet(base64.urlsafe_b64encode(key))


class TokenStore:
    def __init__(self, database: Database, uncancellable: Uncancellable, margin: float) -> None:
        self._database = database
        self._uncancellable = uncancellable
        self._lease = 2 * TIMEOUT + margin
        self._grants: dict[str, Grant] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def grant(self, identity: bytes, renew: Renew, rejected: str | None = None) -> Grant:
        """Return a valid token other than `rejected`. `identity` names and encrypts its row."""
        client = _Client(identity, renew)
        async with self._locks[client.key]:
            if not self._grants.get(client.key, Grant()).usable(rejected):
                self._grants[client.key] = await self._stored_or_new(client, rejected)
            return self._grants[client.key]

    async def _stored_or_new(self, client: _Client, rejected: str | None) -> Grant:
        stored = select(oauth_tokens.c.sealed).where(oauth_tokens.c.key == client.key)
        while True:
            sealed = next((row.sealed for row in await self._database.fetch(stored)), "")
            if (grant := client.unseal(sealed)).usable(rejected):
                return grant
            # Shielded, because the answer may hold the only copy of a rotated refresh token.
            if renewed := await self._uncancellable.run(self._renew(client, sealed), self._lease):
                return renewed
            await asyncio.sleep(_POLL_SECONDS)

    async def _renew(self, client: _Client, sealed: str) -> Grant | None:
        """Renew the token. Return None if another replica is doing so, or has since `sealed`."""
        row, now = oauth_tokens.c, database_now(self._database)
        free = or_(row.lease_until.is_(None), row.lease_until < now)
        lease = (
            self._database.insert(oauth_tokens)
            .values(key=client.key, sealed="", lease_until=now + self._lease)
            .on_conflict_do_update(
                index_elements=[row.key],
                set_={"lease_until": now + self._lease},
                where=free & (row.sealed == sealed),
            )
        )
        if not await self._database.execute(lease):
            return None
        done = update(oauth_tokens).where(row.key == client.key).values(lease_until=None)
        try:
            grant = await client.renew(client.unseal(sealed).refresh_token)
        except Exception:
            await self._database.execute(done)
            raise
        await retry_forever(lambda: self._database.execute(done.values(sealed=client.seal(grant))))
        return grant
