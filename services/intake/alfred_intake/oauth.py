"""Gets a mailbox's OAuth2 tokens. Replicas share them, and a rotated refresh token is kept."""

import re
import time

import httpx

from alfred_shared.auth.grants import TIMEOUT, Grant
from alfred_shared.auth.oauth import OAuthProtocol, grant_in
from alfred_shared.auth.token_store import TokenStore
from alfred_shared.config.credentials import Credential
from alfred_shared.errors import Unavailable

_ERROR_CODE = re.compile(r'"error"\s*:\s*"([a-z_]{1,40})"')


class MailTokens:
    def __init__(self, store: TokenStore) -> None:
        self._store = store

    async def token(self, credential: Credential, rejected: str | None) -> str:
        """Return a valid access token other than `rejected`."""
        protocol = OAuthProtocol(credential)

        async def renew(refresh_token: str | None) -> Grant:
            form, asked_at = protocol.renewal(refresh_token), time.time()
            request = protocol.request(form)
            try:
                async with httpx.AsyncClient(timeout=TIMEOUT) as client:
                    reply = await client.post(
                        credential.token_url or "", headers=request.headers, content=request.content
                    )
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise _no_token(type(error).__name__) from None
            if grant := grant_in(reply.content, form, asked_at):
                return grant
            # Only the code, since a description may quote the secret.
            raise _no_token(
                " ".join([str(reply.status_code), *_ERROR_CODE.findall(reply.text)[:1]])
            )

        return (await self._store.grant(protocol.identity, renew, rejected)).access_token


def _no_token(cause: str) -> Unavailable:
    return Unavailable("oauth_unavailable", f"No OAuth2 token was issued ({cause}).")
