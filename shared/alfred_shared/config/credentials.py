"""How a profile names its credentials. Only the executor reads the secrets themselves."""

import os
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from alfred_shared.contracts.base_model import Strict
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


class Credential(Strict):
    type: Literal["bearer", "api_key", "basic", "oauth2"]
    secret: Secret
    """The token, key, password or client secret."""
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
    refresh_token: Secret | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type == "oauth2" and not (self.client_id and self.token_url):
            raise ValueError("oauth2 needs client_id and token_url")
        if self.location == "path":
            raise ValueError("a key goes in a header, query or cookie")
        return self
