"""What the token store needs from a kind of credential whose tokens expire."""

import base64
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

from pydantic import Field

from alfred_executor.auth.redaction import Redactor
from alfred_executor.request.encoding import HttpRequest
from alfred_executor.transport.classify_response import FINAL, Expectation, Kind, Verdict, classify
from alfred_executor.transport.exchange import HttpExchange
from alfred_shared.contracts.base_model import Model
from alfred_shared.errors import Refused

Send = Callable[[HttpRequest, str, float], Awaitable[HttpExchange]]

TIMEOUT = 20.0
TOKEN_PATTERN = r"^[ -~]+$"
_RENEW_EARLY_SECONDS = 60.0
_ASSUMED_LIFETIME = 3600.0


class TokenOutage(Exception):
    """The token endpoint is down, so the API's request has not been sent."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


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


class Issuer(ABC):
    identity: bytes
    """A digest that only a holder of the secret can compute. It names and encrypts the grant."""
    code: str
    """The start of its error codes."""
    failure: str
    """The first sentence of its errors."""

    @abstractmethod
    async def renew(self, send: Send, refresh_token: str | None) -> Grant:
        """Return a new grant after at most two requests. Raises `TokenOutage` or `Refused`."""

    def check(self, exchange: HttpExchange, redactor: Redactor) -> None:
        """Raise `TokenOutage` or `Refused` unless the token endpoint accepted the request."""
        verdict = classify(exchange, Expectation(write=False), redactor)
        if verdict.error is None:
            return
        if verdict.kind in FINAL:
            raise self.refusal(verdict.error.message)
        code, message = f"{self.code}_unavailable", f"{self.failure} {verdict.error.message}"
        raise TokenOutage(Verdict.of(Kind.UNREACHABLE, code, message, None, verdict.retry_after))

    def refusal(self, cause: str) -> Refused:
        return Refused(f"{self.code}_refused", f"{self.failure} {cause}")


def _jwt_lifetime(token: str, now: float) -> float | None:
    """Return the seconds until a JWT's `exp`. It only times the renewal, so it is not verified."""
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        seconds = float(claims["exp"]) - now
    except (IndexError, KeyError, TypeError, ValueError, OverflowError):
        return None
    return min(seconds, _ASSUMED_LIFETIME) if seconds > 0 else None
