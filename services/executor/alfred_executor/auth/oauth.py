"""OAuth2's token endpoint: the client credentials, refresh token and authorization code grants."""

import base64
import time
from urllib.parse import quote_plus, urlencode

from pydantic import Field, ValidationError

from alfred_executor.auth.issuer import TIMEOUT, TOKEN_PATTERN, Grant, Issuer, Send
from alfred_executor.auth.redaction import Redactor
from alfred_executor.request.bodies import FORM, JSON
from alfred_executor.request.encoding import HttpRequest
from alfred_shared.config.credentials import Credential
from alfred_shared.contracts.base_model import Model, digest


class _Answer(Model):
    access_token: str = Field(pattern=TOKEN_PATTERN, repr=False)
    refresh_token: str | None = Field(None, repr=False)
    expires_in: float | None = Field(None, allow_inf_nan=False)


class OAuthClient(Issuer):
    code = "oauth"
    failure = "No OAuth2 token was issued."

    def __init__(self, credential: Credential) -> None:
        self._credential = credential
        self._secret = credential.read_secret()
        self._seed = credential.refresh_token.read() if credential.refresh_token else None
        # A chain of rotated refresh tokens belongs to its first one, and outlives a new secret.
        origin = [self._seed]
        if not self._seed:
            origin = [self._secret, *credential.scopes, *map("=".join, credential.target.items())]
        self.identity = digest([credential.token_url, credential.client_id, *origin]).encode()

    async def renew(self, send: Send, refresh_token: str | None) -> Grant:
        if refresh_token := refresh_token or self._seed:
            grant = await self.ask(send, grant_type="refresh_token", refresh_token=refresh_token)
            return grant.but(refresh_token=grant.refresh_token or refresh_token)
        scope = " ".join(self._credential.scopes)
        grant = await self.ask(send, grant_type="client_credentials", scope=scope)
        return grant.but(refresh_token=None)

    async def ask(self, send: Send, **form: str) -> Grant:
        """Send one token request with this form, as the client."""
        credential = self._credential
        form |= credential.target
        # RFC 6749, 2.3.1: both halves are form-encoded before they are joined.
        pair = f"{quote_plus(credential.client_id or '')}:{quote_plus(self._secret)}"
        basic = base64.b64encode(pair.encode()).decode()
        headers = [("Content-Type", FORM), ("Accept", JSON)]
        if self._secret and credential.client_auth == "basic":
            headers.append(("Authorization", f"Basic {basic}"))
        else:
            form |= {"client_id": credential.client_id or "", "client_secret": self._secret}
        content = urlencode({name: value for name, value in form.items() if value}).encode()
        request = HttpRequest("POST", "", headers=tuple(headers), content=content)
        asked_at = time.time()
        exchange = await send(request, credential.token_url or "", TIMEOUT)
        proofs = (form.get(name, "") for name in ("refresh_token", "code", "code_verifier"))
        self.check(exchange, Redactor([self._secret, basic, *proofs]))
        try:
            answer = _Answer.model_validate_json(exchange.content)
        except ValidationError:
            raise self.refusal("The token endpoint sent no access_token.") from None
        return Grant.issued(answer.access_token, answer.refresh_token, asked_at, answer.expires_in)
