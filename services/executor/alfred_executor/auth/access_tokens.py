"""Gives a credential's current token, from the issuer that its type names."""

from functools import partial

from alfred_executor.auth.issuer import Issuer, Send
from alfred_executor.auth.login import LoginClient
from alfred_executor.auth.oauth import OAuthClient
from alfred_shared.auth.grants import Grant
from alfred_shared.auth.token_store import TokenStore
from alfred_shared.config.credentials import Credential
from alfred_shared.runtime.uncancellable import Uncancellable
from alfred_shared.storage.database import Database


class Tokens:
    def __init__(
        self, database: Database, send: Send, uncancellable: Uncancellable, margin: float
    ) -> None:
        self._store = TokenStore(database, uncancellable, margin)
        self._send = send

    async def grant(self, credential: Credential, rejected: str | None = None) -> Grant:
        """Return a valid token other than `rejected`. Raises `TokenOutage` or `Refused`."""
        issuer: Issuer = (LoginClient if credential.login else OAuthClient)(credential)
        return await self._store.grant(issuer.identity, partial(issuer.renew, self._send), rejected)
