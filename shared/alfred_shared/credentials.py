"""How a profile names its credentials. Only the executor reads the secrets themselves."""

from typing import Literal

from alfred_shared.calls import Location
from alfred_shared.model import Strict


class Secret(Strict):
    env: str | None = None
    file: str | None = None


class Credential(Strict):
    type: Literal["bearer", "api_key", "basic", "oauth2"]
    secret: Secret
    """The token, key, password or client secret."""
    scheme: str | None = None
    """The spec's name for the scheme, where it has several of this type."""
    location: Location | None = None
    parameter: str | None = None
    """Where an API key goes, if the spec does not say."""
    username: str | None = None
    client_id: str | None = None
    token_url: str | None = None
    scopes: tuple[str, ...] = ()
    refresh_token: Secret | None = None
