"""What goes to OAuth2's token endpoint, and what comes back. It sends nothing itself."""

import base64
from dataclasses import dataclass
from urllib.parse import quote_plus, urlencode

from pydantic import Field, ValidationError

from alfred_shared.auth.grants import TOKEN_PATTERN, Grant
from alfred_shared.config.credentials import Credential
from alfred_shared.contracts.base_model import Model, digest


class _Answer(Model):
    access_token: str = Field(pattern=TOKEN_PATTERN, repr=False)
    refresh_token: str | None = Field(None, repr=False)
    expires_in: float | None = Field(None, allow_inf_nan=False)


@dataclass(frozen=True, repr=False)
class TokenRequest:
    """A POST to the credential's `token_url`."""

    headers: tuple[tuple[str, str], ...]
    content: bytes
    secrets: tuple[str, ...]
    """What no message may repeat."""


class OAuthProtocol:
    def __init__(self, credential: Credential) -> None:
        self._credential = credential
        self._secret = credential.read_secret()
        self._seed = credential.refresh_token.read() if credential.refresh_token else None
        # A chain of rotated refresh tokens belongs to its first one, and outlives a new secret.
        origin = [self._seed]
        if not self._seed:
            origin = [self._secret, *credential.scopes, *map("=".join, credential.target.items())]
        self.identity = digest([credential.token_url, credential.client_id, *origin]).encode()

    def renewal(self, refresh_token: str | None) -> dict[str, str]:
        """Return the form that asks for a new token."""
        if refresh_token := refresh_token or self._seed:
            return {"grant_type": "refresh_token", "refresh_token": refresh_token}
        return {"grant_type": "client_credentials", "scope": " ".join(self._credential.scopes)}

    def request(self, form: dict[str, str]) -> TokenRequest:
        credential = self._credential
        form = form | credential.target
        # RFC 6749, 2.3.1: both halves are form-encoded before they are joined.
        pair = f"{quote_plus(credential.client_id or '')}:{quote_plus(self._secret)}"
        basic = base64.b64encode(pair.encode()).decode()
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Accept": "application/json",
        }
        if self._secret and credential.client_auth == "basic":
            headers["Authorization"] = f"Basic {basic}"
        else:
            form |= {"client_id": credential.client_id or "", "client_secret": self._secret}
        content = urlencode({name: value for name, value in form.items() if value}).encode()
        proofs = (form.get(name, "") for name in ("refresh_token", "code", "code_verifier"))
        return TokenRequest(tuple(headers.items()), content, (self._secret, basic, *proofs))


def grant_in(reply: bytes, form: dict[str, str], asked_at: float) -> Grant | None:
    """Return the grant that answers this form, or None if the reply has no token."""
    try:
        answer = _Answer.model_validate_json(reply)
    except ValidationError:
        return None
    refresh_token = answer.refresh_token or form.get("refresh_token")
    if form["grant_type"] == "client_credentials":
        refresh_token = None
    return Grant.issued(answer.access_token, refresh_token, asked_at, answer.expires_in)
