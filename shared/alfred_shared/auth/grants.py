"""An access token, and when to renew it."""

import base64
import json
import time

from pydantic import Field

from alfred_shared.contracts.base_model import Model

TIMEOUT = 20.0
TOKEN_PATTERN = r"^[ -~]+$"
_RENEW_EARLY_SECONDS = 60.0
_ASSUMED_LIFETIME = 3600.0


class Grant(Model):
    access_token: str = Field("", repr=False)
    refresh_token: str | None = Field(None, repr=False)
    asked_at: float = 0
    renew_at: float = 0

    @classmethod
    def issued(
        cls, access_token: str, refresh_token: str | None, asked_at: float, lifetime: float | None
    ) -> "Grant":
        lifetime = lifetime or _jwt_lifetime(access_token, asked_at) or _ASSUMED_LIFETIME
        return cls(
            access_token=access_token,
            refresh_token=refresh_token,
            asked_at=asked_at,
            renew_at=asked_at + lifetime - min(_RENEW_EARLY_SECONDS, lifetime / 2),
        )

    def usable(self, rejected: str | None) -> bool:
        return self.access_token != rejected and time.time() < self.renew_at


def _jwt_lifetime(token: str, now: float) -> float | None:
    """Return the seconds until a JWT's `exp`. It only times the renewal, so it is not verified."""
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        seconds = float(claims["exp"]) - now
    except (IndexError, KeyError, TypeError, ValueError, OverflowError):
        return None
    return min(seconds, _ASSUMED_LIFETIME) if seconds > 0 else None
