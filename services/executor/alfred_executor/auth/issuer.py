"""What the token store needs from a kind of credential whose tokens expire."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

from alfred_executor.auth.redaction import Redactor
from alfred_executor.request.encoding import HttpRequest
from alfred_executor.transport.classify_response import FINAL, Expectation, Kind, Verdict, classify
from alfred_executor.transport.exchange import HttpExchange
from alfred_shared.auth.grants import Grant
from alfred_shared.errors import Refused

Send = Callable[[HttpRequest, str, float], Awaitable[HttpExchange]]


class TokenOutage(Exception):
    """The token endpoint is down, so the API's request has not been sent."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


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
