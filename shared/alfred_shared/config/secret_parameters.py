"""Tells which of a profile's fixed parameters are credentials, and keeps their values unseen."""

import re
from collections.abc import Iterator

from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Location

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(
    r"token|secret|passw|pwd|credential|signature|session|cookie|jwt|bearer|apikey|"
    r"auth(?!or(?!i[sz]))|key$|(?<![a-z])(key|pass|sig|pin)(?![a-z])",
    re.IGNORECASE,
)
_PUBLIC_NAME = re.compile(
    r"tenant|compan|org|account|mandant|realm|workspace|project|version|region|locale|lang|id$",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"^(bearer|basic|token) +", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{(\w+)")
# A shorter value, such as `json` or `1`, also stands in replies for honest reasons.
_MIN_REDACTED = 8


def find_secret_parameters(profile: Profile) -> tuple[str, ...]:
    """Return the names of the credentials in a profile whose variables are not expanded yet."""
    found = [
        name
        for location, values in profile.parameters.items()
        for name, value in values.items()
        if location == "cookie" or _looks_secret(name, str(value))
    ]
    return tuple(dict.fromkeys([*profile.secret_parameters, *found]))


def shown_parameters(profile: Profile) -> dict[Location, dict[str, Json]]:
    """Return the fixed parameters as plans and results show them."""
    return {
        location: {
            name: REDACTED if name in profile.secret_parameters else value
            for name, value in values.items()
        }
        for location, values in profile.parameters.items()
    }


def secret_values(profile: Profile) -> Iterator[str]:
    """Yield the values to redact from an API's replies."""
    for values in profile.parameters.values():
        for name in values.keys() & profile.secret_parameters:
            secret = _SCHEME.sub("", str(values[name]))
            surely = _SECRET_NAME.search(name) and not _PUBLIC_NAME.search(name)
            if surely or len(secret) >= _MIN_REDACTED:
                yield secret


def _looks_secret(name: str, value: str) -> bool:
    variables = _VARIABLE.findall(value)
    if _SCHEME.match(value) or any(map(_SECRET_NAME.search, [name, *variables])):
        return True
    # What is kept out of the file is presumed secret, unless it names the books to write to.
    return bool(variables) and not _PUBLIC_NAME.search(name)
