"""Matches a profile's credentials to an endpoint's security schemes, and says where each goes."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from alfred_executor.request.encoding import HttpRequest
from alfred_shared.config.credentials import Credential
from alfred_shared.contracts.calls import Endpoint, Location, Scheme
from alfred_shared.errors import Refused

_AUTHORIZATION = "Authorization"
_TOKENS = ("bearer", "oauth2", "login")


@dataclass(frozen=True)
class Placement:
    credential: Credential
    location: Location
    parameter: str

    def spell(self, secret: str) -> tuple[str, str]:
        """Return the parameter's value, and the part of it that must be redacted."""
        kind, prefix = self.credential.type, self.credential.prefix
        if kind == "basic":
            user = self.credential.username
            pair = f"{user}:{secret}" if user else secret if ":" in secret else f"{secret}:"
            secret, prefix = base64.b64encode(pair.encode()).decode(), "Basic"
        elif kind in _TOKENS and self.parameter.lower() == _AUTHORIZATION.lower():
            prefix = prefix or "Bearer"
        return f"{prefix.strip()} {secret}" if prefix else secret, secret

    def sign(self, request: HttpRequest, value: str) -> HttpRequest:
        return request.setting(self.location, self.parameter, value)


def placements(endpoint: Endpoint, credentials: Sequence[Credential]) -> list[Placement]:
    """Place the credentials by the first alternative they satisfy, else wherever each one fits."""
    for schemes in filter(None, endpoint.security):
        if matched := _satisfy(schemes, credentials):
            # A key that names its own place is one that the spec leaves out, such as a gateway's.
            taken = {placement.parameter.lower() for placement in matched}
            extra = (c for c in credentials if c.parameter and c.parameter.lower() not in taken)
            return matched + [_placed(c, None) for c in extra if c.scheme is None]
    declared = [scheme for schemes in endpoint.security for scheme in schemes]
    by_place: dict[tuple[Location, str], Placement] = {}
    for credential in credentials:
        scheme = next((scheme for scheme in declared if _fits(credential, scheme)), None)
        if credential.type != "api_key" or credential.parameter or scheme:
            placed = _placed(credential, scheme)
            by_place.setdefault((placed.location, placed.parameter.lower()), placed)
    if credentials and declared and not by_place and all(endpoint.security):
        kinds = ", ".join(dict.fromkeys(scheme.type for scheme in declared))
        message = f"{endpoint.operation_id} takes {kinds}, but only an API key is configured."
        raise Refused("auth_mismatch", message)
    return list(by_place.values())


def _satisfy(schemes: Sequence[Scheme], credentials: Sequence[Credential]) -> list[Placement]:
    unused, matched = list(credentials), []
    for scheme in schemes:
        fitting = [credential for credential in unused if _fits(credential, scheme)]
        if not fitting:
            return []
        best = max(fitting, key=lambda c: (c.scheme == scheme.name, c.type == scheme.type))
        unused.remove(best)
        matched.append(_placed(best, scheme))
    return matched


def _fits(credential: Credential, scheme: Scheme) -> bool:
    if credential.scheme is not None:
        return credential.scheme == scheme.name
    if scheme.type != "api_key":
        return credential.type == scheme.type or {credential.type, scheme.type} <= set(_TOKENS)
    parameter = (scheme.parameter or "").lower()
    if credential.type in ("api_key", "login"):
        return (credential.parameter or parameter).lower() == parameter
    # Swagger 2.0 has no bearer scheme, so its specs declare an API key in this header.
    return parameter == _AUTHORIZATION.lower()


def _placed(credential: Credential, scheme: Scheme | None) -> Placement:
    location = credential.location or (scheme and scheme.location) or "header"
    parameter = credential.parameter or (scheme and scheme.parameter) or _AUTHORIZATION
    return Placement(credential, location, parameter)
