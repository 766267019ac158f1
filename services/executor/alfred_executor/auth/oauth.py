"""OAuth2 access tokens, kept in the database so that one replica renews them for all."""

import asyncio
import base64
import hashlib
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING
from urllib.parse import quote_plus, urlencode

from pydantic import Field, ValidationError
from sqlalchemy import or_, select, update

from alfred_executor.auth.redaction import Redactor
from alfred_executor.request.bodies import FORM, JSON
from alfred_executor.request.encoding import HttpRequest
from alfred_executor.transport.classify_response import FINAL, Expectation, Kind, Verdict, classify
from alfred_executor.transport.exchange import HttpExchange
from alfred_executor.writes.uncancellable import Uncancellable, retry_forever
from alfred_shared.config.credentials import Credential
from alfred_shared.contracts.base_model import Model, digest
from alfred_shared.errors import Refused
from alfred_shared.storage.clock import database_now
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.executor import oauth_tokens

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

Send = Callable[[HttpRequest, str, float], Awaitable[HttpExchange]]

_TIMEOUT = 20.0
_POLL_SECONDS = 0.05
_RENEW_EARLY_SECONDS = 60.0
_ASSUMED_LIFETIME = 3600.0


class TokenOutage(Exception):
    """The token endpoint is down, so the API's request has not been sent."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class _Answer(Model):
    access_token: str = Field(pattern=r"^[ -~]+$", repr=False)
    refresh_token: str | None = Field(None, repr=False)
    expires_in: float | None = Field(None, allow_inf_nan=False)


class _Grant(Model):
    access_token: str = Field("", repr=False)
    refresh_token: str | None = Field(None, repr=False)
    renew_at: float = 0

    def usable(self, rejected: str | None) -> bool:
        return self.access_token != rejected and time.time() < self.renew_at


class _Client:
    def __init__(self, credential: Credential) -> None:
        self.credential = credential
        self.secret = credential.secret.read()
        self.seed = credential.refresh_token.read() if credential.refresh_token else None
        # A chain of rotated refresh tokens belongs to its first one, and outlives a new secret.
        origin = [self.seed] if self.seed else [self.secret, *credential.scopes]
        self._identity = digest([credential.token_url, credential.client_id, *origin]).encode()
        self.key = hashlib.sha256(b"row " + self._identity).hexdigest()

    def seal(self, grant: _Grant) -> str:
        return self._cipher().encrypt(grant.model_dump_json().encode()).decode()

    def unseal(self, sealed: str) -> _Grant:
        return _Grant.model_validate_json(self._cipher().decrypt(sealed)) if sealed else _Grant()

    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"key " + self._identity).digest()))

    def request(self, refresh_token: str | None) -> tuple[HttpRequest, Redactor]:
        credential = self.credential
        if refresh_token:
            form = {"grant_type": "refresh_token", "refresh_token": refresh_token}
        else:
            form = {"grant_type": "client_credentials", "scope": " ".join(credential.scopes)}
        # RFC 6749, 2.3.1: both halves are form-encoded before they are joined.
        pair = f"{quote_plus(credential.client_id or '')}:{quote_plus(self.secret)}"
        basic = base64.b64encode(pair.encode()).decode()
        headers = [("Content-Type", FORM), ("Accept", JSON)]
        if credential.client_auth == "basic":
            headers.append(("Authorization", f"Basic {basic}"))
        else:
            form |= {"client_id": credential.client_id or "", "client_secret": self.secret}
        content = urlencode({name: value for name, value in form.items() if value}).encode()
        redactor = Redactor([self.secret, basic, refresh_token or ""])
        return HttpRequest("POST", "", headers=tuple(headers), content=content), redactor


class Tokens:
    def __init__(
        self, database: Database, send: Send, uncancellable: Uncancellable, margin: float
    ) -> None:
        self._database = database
        self._send = send
        self._uncancellable = uncancellable
        self._lease = _TIMEOUT + margin
        self._grants: dict[str, _Grant] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def access_token(self, credential: Credential, rejected: str | None = None) -> str:
        """Return a valid token other than `rejected`. Raises `TokenOutage` or `Refused`."""
        client = _Client(credential)
        async with self._locks[client.key]:
            if not self._grants.get(client.key, _Grant()).usable(rejected):
                self._grants[client.key] = await self._stored_or_new(client, rejected)
            return self._grants[client.key].access_token

    async def _stored_or_new(self, client: _Client, rejected: str | None) -> _Grant:
        stored = select(oauth_tokens.c.sealed).where(oauth_tokens.c.key == client.key)
        while True:
            sealed = next((row.sealed for row in await self._database.fetch(stored)), "")
            if (grant := client.unseal(sealed)).usable(rejected):
                return grant
            # Shielded, because the answer may hold the only copy of a rotated refresh token.
            if renewed := await self._uncancellable.run(self._renew(client, sealed), self._lease):
                return renewed
            await asyncio.sleep(_POLL_SECONDS)

    async def _renew(self, client: _Client, sealed: str) -> _Grant | None:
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
            grant = await self._ask(client, client.unseal(sealed).refresh_token or client.seed)
        except (Refused, TokenOutage):
            await self._database.execute(done)
            raise
        await retry_forever(lambda: self._database.execute(done.values(sealed=client.seal(grant))))
        return grant

    async def _ask(self, client: _Client, refresh_token: str | None) -> _Grant:
        request, redactor = client.request(refresh_token)
        asked_at = time.time()
        exchange = await self._send(request, client.credential.token_url or "", _TIMEOUT)
        verdict = classify(exchange, Expectation(write=False), redactor)
        if verdict.error:
            message = f"No OAuth2 token was issued. {verdict.error.message}"
            if verdict.kind in FINAL:
                raise Refused("oauth_refused", message)
            wait = verdict.retry_after
            raise TokenOutage(
                Verdict.of(Kind.UNREACHABLE, "oauth_unavailable", message, None, wait)
            )
        try:
            answer = _Answer.model_validate_json(exchange.content)
        except ValidationError:
            raise Refused("oauth_refused", "The token endpoint sent no access_token.") from None
        lifetime = answer.expires_in or _ASSUMED_LIFETIME
        return _Grant(
            access_token=answer.access_token,
            refresh_token=refresh_token and (answer.refresh_token or refresh_token),
            renew_at=asked_at + lifetime - min(_RENEW_EARLY_SECONDS, lifetime / 2),
        )
