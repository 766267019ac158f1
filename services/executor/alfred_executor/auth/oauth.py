"""OAuth2's token endpoint: the client credentials, refresh token and authorization code grants."""

import time

from alfred_executor.auth.issuer import Issuer, Send
from alfred_executor.auth.redaction import Redactor
from alfred_executor.request.encoding import HttpRequest
from alfred_shared.auth.grants import TIMEOUT, Grant
from alfred_shared.auth.oauth import OAuthProtocol, grant_in
from alfred_shared.config.credentials import Credential


class OAuthClient(Issuer):
    code = "oauth"
    failure = "No OAuth2 token was issued."

    def __init__(self, credential: Credential) -> None:
        self._url = credential.token_url or ""
        self._protocol = OAuthProtocol(credential)
        self.identity = self._protocol.identity

    async def renew(self, send: Send, refresh_token: str | None) -> Grant:
        return await self.ask(send, **self._protocol.renewal(refresh_token))

    async def ask(self, send: Send, **form: str) -> Grant:
        """Send one token request with this form, as the client."""
        asking, asked_at = self._protocol.request(form), time.time()
        request = HttpRequest("POST", "", headers=asking.headers, content=asking.content)
        exchange = await send(request, self._url, TIMEOUT)
        self.check(exchange, Redactor(asking.secrets))
        if grant := grant_in(exchange.content, form, asked_at):
            return grant
        raise self.refusal("The token endpoint sent no access_token.")
