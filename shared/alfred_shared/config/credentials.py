"""How a profile names its credentials. Only the executor reads the secrets themselves."""

import os
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from alfred_shared.contracts.base_model import Json, Strict
from alfred_shared.contracts.calls import Location
from alfred_shared.errors import Refused


class Secret(Strict):
    env: str | None = None
    file: str | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.env is None) == (self.file is None):
            raise ValueError("give either env or file")
        return self

    def read(self) -> str:
        """Read the secret afresh, so that a rotated file takes effect without a restart."""
        place = f"variable {self.env}" if self.file is None else f"file {self.file}"
        try:
            if self.file is None:
                text = os.environ.get(self.env or "", "")
            else:
                text = Path(self.file).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "it is not UTF-8")
            raise Refused("secret_missing", f"The secret {place} is unreadable: {cause}.") from None
        if not (secret := text.strip()):
            raise Refused("secret_missing", f"The {place} should hold a secret, but has none.")
        if not secret.isprintable():
            raise Refused("secret_invalid", f"The secret in the {place} must be one line of text.")
        return secret


class TokenCall(Strict):
    """A POST. In `body` and `header`, `{secret}` and `{refresh_token}` stand for those."""

    url: str
    """A whole URL, or a path under the profile's `base_url`."""
    body: dict[str, Json] = {}
    header: dict[str, str] = {}
    form: bool = False
    """Send the body as a form, not as JSON."""


class LoginCall(TokenCall):
    """The call that trades the secret for a token, with pointers into its reply."""

    token: str = "/access_token"
    refresh_token: str = "/refresh_token"
    expires_in: str = "/expires_in"
    lifetime: float | None = Field(None, gt=0)
    """Seconds for which a token lasts, where neither the reply nor the token says."""
    refresh: TokenCall | None = None
    """Renews the token without a new login. Its reply has the same form."""


class Credential(Strict):
    type: Literal["bearer", "api_key", "basic", "oauth2", "login"]
    secret: Secret | None = None
    """The token, key, password or client secret. Only a public OAuth2 client has none."""
    scheme: str | None = None
    """The spec's name for the scheme, where it has several of this type."""
    location: Location | None = None
    parameter: str | None = None
    """Where an API key goes, if the spec does not say."""
    prefix: str | None = None
    """A word before an API key, as in `Authorization: Token KEY`."""
    username: str | None = None
    """Without it, a basic secret is `user:password`, or a key that stands for the user."""
    client_id: str | None = None
    client_auth: Literal["basic", "body"] = "basic"
    """How the token endpoint takes the client's id and secret."""
    token_url: str | None = None
    scopes: tuple[str, ...] = ()
    audience: str | None = None
    resource: str | None = None
    refresh_token: Secret | None = None
    authorize_url: str | None = None
    redirect_uri: str | None = None
    """Where `alfred login` listens, if the provider takes only a registered address."""
    login: LoginCall | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type == "oauth2" and not (self.client_id and self.token_url):
            raise ValueError("oauth2 needs client_id and token_url")
        if self.secret is None and not (self.type == "oauth2" and self.refresh_token):
            raise ValueError("needs a secret")
        if (self.type == "login") != (self.login is not None):
            raise ValueError("type: login and the key login go together")
        if self.location == "path":
            raise ValueError("a key goes in a header, query or cookie")
        return self

    @property
    def renewable(self) -> bool:
        """Whether it is traded for tokens that expire."""
        return self.type in ("oauth2", "login")

    @property
    def target(self) -> dict[str, str]:
        """The parameters that tell an identity provider which API a token is for."""
        named = {"audience": self.audience, "resource": self.resource}
        return {name: value for name, value in named.items() if value}

    def read_secret(self) -> str:
        return self.secret.read() if self.secret else ""
