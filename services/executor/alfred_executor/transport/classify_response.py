"""Classifies an attempt as succeeded, failed, in doubt or worth a retry. No I/O."""

import time
from dataclasses import dataclass, replace
from enum import Enum, auto
from http import HTTPStatus

from alfred_executor.auth.redaction import Redactor
from alfred_executor.transport.error_bodies import reported_error
from alfred_executor.transport.exchange import HttpExchange
from alfred_executor.transport.response_body import ResponseBody, brief, complaint, read_body
from alfred_shared.config.profiles import Success
from alfred_shared.contracts.base_model import Error, Json
from alfred_shared.contracts.calls import REFUSAL_UNCONFIRMED
from alfred_shared.schema import pointers

_GATEWAY_FAULTS = (502, 503, 504)
_NOT_ADMITTED = (401, 403)
_PLAIN_REFUSALS = (400, 401, 403, 404, 422)
_MAX_RETRY_AFTER = 86_400.0


class Kind(Enum):
    SUCCEEDED = auto()
    REFUSED = auto()
    """Not carried out, and a retry would not help."""
    UNREACHABLE = auto()
    """No connection, so nothing was sent."""
    STALE = auto()
    """Not sent, because more than half of the write's lease had passed."""
    THROTTLED = auto()
    """Not carried out, but it may be later."""
    EXPIRED_TOKEN = auto()
    """Not carried out, but it may be with a fresh token."""
    INTERRUPTED = auto()
    """Perhaps carried out: no reply, or a 502, 503 or 504."""
    BROKE = auto()
    """Perhaps carried out: the API itself failed."""
    UNCLEAR = auto()
    """Perhaps carried out, and a retry would not tell."""


UNSENT = frozenset({Kind.UNREACHABLE, Kind.STALE})
IN_DOUBT = frozenset({Kind.INTERRUPTED, Kind.BROKE, Kind.UNCLEAR})
FINAL = frozenset({Kind.SUCCEEDED, Kind.REFUSED, Kind.UNCLEAR})


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    error: Error | None = None
    body: ResponseBody | None = None
    retry_after: float = 0

    @classmethod
    def of(
        cls,
        kind: Kind,
        code: str,
        message: str,
        body: ResponseBody | None = None,
        retry_after: float = 0,
    ) -> "Verdict":
        return cls(kind, Error(code=code, message=message), body, retry_after)


STALLED = Verdict.of(Kind.STALE, "not_sent", "The executor stalled before it could send.")


@dataclass(frozen=True)
class Expectation:
    write: bool
    keyed: bool = False
    """The API honours the request's idempotency key."""
    doubt: bool = False
    """An earlier attempt may have been carried out, or may still be running."""
    success: Success | None = None
    confirm_refusals: bool = False
    """The API may carry out a write that it refuses."""
    sent: Json = None
    """The call's arguments."""


def classify(exchange: HttpExchange, expected: Expectation, redactor: Redactor) -> Verdict:
    verdict = _classify(exchange, expected, redactor)
    distrusted = expected.write and expected.confirm_refusals and not expected.doubt
    refusal = verdict.error if verdict.kind is Kind.REFUSED else None
    if distrusted and refusal and exchange.status not in _NOT_ADMITTED:
        return replace(verdict, kind=Kind.UNCLEAR, error=refusal.but(code=REFUSAL_UNCONFIRMED))
    return verdict


def _classify(exchange: HttpExchange, expected: Expectation, redactor: Redactor) -> Verdict:
    if exchange.stale:
        return STALLED
    if not exchange.sent:
        message = f"The API could not be reached: {exchange.fault}."
        return Verdict.of(Kind.UNREACHABLE, "api_unreachable", message)
    if (status := exchange.status) is None:
        message = f"The request was sent, but the API did not answer: {exchange.fault}."
        return Verdict.of(Kind.INTERRUPTED, "no_reply", message)
    body = read_body(status, exchange, redactor)
    if 200 <= status < 300:
        return _accepted(exchange, body, expected)
    if 300 <= status < 400:
        target = brief(redactor.text(exchange.headers.get("location", "")).partition("?")[0])
        message = _answered(status, f"a redirect to {target or 'nowhere'}, which is not followed.")
        return Verdict.of(Kind.UNCLEAR, "api_redirected", message, body)
    kind = _kind(status, expected)
    code = {Kind.REFUSED: "api_refused", Kind.THROTTLED: "api_rate_limited"}.get(kind, "api_error")
    wait = 0 if kind is Kind.REFUSED else retry_after(exchange.headers.get("retry-after", ""))
    return Verdict.of(kind, code, _answered(status, complaint(body)), body, wait)


def _kind(status: int, expected: Expectation) -> Kind:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Kind.THROTTLED
    if status == HTTPStatus.REQUEST_TIMEOUT and (expected.keyed or not expected.write):
        return Kind.INTERRUPTED
    # The answer to a key whose first request is still running. With no such request, a conflict.
    if status == HTTPStatus.CONFLICT and expected.keyed and expected.doubt:
        return Kind.INTERRUPTED
    if 400 <= status < 500:
        return Kind.REFUSED
    return Kind.INTERRUPTED if status in _GATEWAY_FAULTS else Kind.BROKE


def _accepted(exchange: HttpExchange, body: ResponseBody, expected: Expectation) -> Verdict:
    success = expected.success
    # A write is done once the status says so, even if the body breaks off.
    if exchange.fault and (success or not expected.write):
        message = _answered(body.status, f"{exchange.fault}.")
        if exchange.too_large:
            return Verdict.of(Kind.UNCLEAR, "reply_too_large", message, body)
        return Verdict.of(Kind.BROKE, "reply_broken", message, body)
    if success is None and expected.write and _is_web_page(body):
        said = f"it is a web page, such as one for login or maintenance. {complaint(body)}"
        return Verdict.of(Kind.UNCLEAR, "reply_unreadable", _answered(body.status, said), body)
    if success is None:
        return _unless_error(body, expected)
    if pointers.find(body.value, success.pointer) == success.equals:
        return Verdict(Kind.SUCCEEDED, body=body)
    if not body.is_json:
        message = _answered(body.status, "it is not JSON, so its success cannot be checked.")
        return Verdict.of(Kind.UNCLEAR, "reply_unreadable", message, body)
    said = f"{success.pointer} does not report success. {complaint(body)}".strip()
    return Verdict.of(Kind.REFUSED, "api_refused", _answered(body.status, said), body)


def _is_web_page(body: ResponseBody) -> bool:
    """Return whether a 200 brings a whole HTML page, as from a proxy or a wrong base URL."""
    start = body.value.lstrip()[:20].lower() if isinstance(body.value, str) else ""
    return body.status == HTTPStatus.OK and start.startswith(("<!doctype html", "<html"))


def _unless_error(body: ResponseBody, expected: Expectation) -> Verdict:
    """Accept a 2xx unless its body is an error.

    Status and body then contradict each other, and the error may have followed the write. So a
    write has failed only if the body is a bare refusal with a 4xx status of its own.
    """
    error = reported_error(body.value, expected.sent, write=expected.write)
    if error is None or not (expected.write or error.alone):
        return Verdict(Kind.SUCCEEDED, body=body)
    message = _answered(body.status, f"its body reports an error. {complaint(body)}".strip())
    if not expected.write or (error.alone and error.status in _PLAIN_REFUSALS):
        return Verdict.of(Kind.REFUSED, "api_refused", message, body)
    return Verdict.of(Kind.UNCLEAR, "error_in_reply", message, body)


def _answered(status: int, said: str) -> str:
    return f"The API answered {status}: {said}" if said else f"The API answered {status}."


def retry_after(header: str) -> float:
    """Parse `Retry-After`, a number or a date, into seconds. Return 0 if absent or invalid."""
    if not header:
        return 0
    try:
        seconds = float(header)
    except ValueError:
        from email.utils import mktime_tz, parsedate_tz

        try:
            moment = parsedate_tz(header)
            seconds = mktime_tz(moment) - time.time() if moment else 0
        except (ValueError, OverflowError):
            return 0
    return min(seconds, _MAX_RETRY_AFTER) if seconds > 0 else 0
