"""Recognises a 2xx reply whose body reports an error. No I/O."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from alfred_shared.contracts.base_model import Json

_MAX_ENVELOPES = 3
# Property names are compared in lower case and without separators.
_SUCCESS = re.compile(r"(is|was)?(ok|success(ful)?|succeeded)|erfolg(reich)?")
_ERROR = re.compile(
    r"(has|is|validation)?(err|error|exception|fault|fehler)s?"
    r"(code|message|msg|text|description|details?|meldung)?s?"
)
_STATUS = re.compile(r"(http|response|result)?(status|code|statuscode)|result|outcome|type|ack")
_MESSAGE = re.compile(r"messages?|msg|details?|title|reason|description|meldung")
_METADATA = re.compile(
    r"(request|trace|span|correlation|log|debug|error|incident)(id|uuid)|meta(data)?|jsonrpc|"
    r"time(stamp)?|(api)?version|path|instance|warnings?|extensions"
)
_OWN_ID = frozenset({"id", "uuid", "guid"})
_ANY_ID = re.compile(r"([_-](id|ID|uuid)|[a-z](Id|ID))$")
_FAILED = frozenset({"error", "err", "fail", "failed", "failure", "fault", "ko", "nok", "fehler"})
_FINE = re.compile(r"0*|2\d\d|ok|none|null|false|no( errors?)?|success(ful)?|-", re.IGNORECASE)
_ERROR_TEXT = re.compile(
    r"\A\s*(fatal |internal (server )?)?(error|fehler|exception)\s*(:|!|\d|\Z)"
    r"|\A\s*(<\?xml[^>]*>\s*)?<(\w+:)?(error|errors|errorresponse|exception)(\s[^>]*)?(?<!/)>\s*(?!</)\S"
    r"|<\w+:Fault[\s>]|<title>\s*(\d{3}\s+)?((internal )?server |application )?(error|fehler)\b",
    re.IGNORECASE,
)
_MAX_SEARCHED = 4000


@dataclass(frozen=True)
class ReportedError:
    alone: bool
    """The body holds nothing but the error."""
    status: int | None = None
    """The HTTP status that the body names."""


def reported_error(body: Json, sent: Json, *, write: bool) -> ReportedError | None:
    """Return the error that a body reports about the call, whose arguments were `sent`.

    A record's own properties say nothing about the call: a build may be `failed`, and a log entry
    may have an `error`. A record is known by its id, or by repeating what was sent.
    """
    if isinstance(body, str):
        return ReportedError(alone=True) if _ERROR_TEXT.search(body[:_MAX_SEARCHED]) else None
    # What a read lists or wraps is data, whatever it says.
    return _in_envelope(body, sent, _MAX_ENVELOPES if write else 0)


def _in_envelope(body: Json, sent: Json, depth: int) -> ReportedError | None:
    if isinstance(body, list) and depth:
        # The results of a batch, of which some may have been written.
        found = next(filter(None, (_in_envelope(item, sent, depth - 1) for item in body)), None)
        return found and ReportedError(alone=False)
    if not isinstance(body, dict):
        return None
    members = {_name(key): value for key, value in body.items()}
    if "jsonrpc" in members:
        members.pop("id", None)
    if any(members.get(name) for name in _OWN_ID) or _claims_success(members):
        return None
    signs = {name for name, value in members.items() if _is_sign(name, value, members)}
    data = {name: value for name, value in members.items() if value and not _is_framing(name)}
    if not signs:
        inner = list(data.values())
        return _in_envelope(inner[0], sent, depth - 1) if depth and len(inner) == 1 else None
    echoed = list(_pairs(sent))
    signs = {name for name in signs if (name, members[name]) not in echoed}
    given = {str(value) for _, value in echoed}
    has_new_id = any(
        value and _ANY_ID.search(key) and _name(key) in data and str(value) not in given
        for key, value in body.items()
    )
    if not signs or (has_new_id and not any(map(_SUCCESS.fullmatch, signs))):
        return None
    return ReportedError(alone=not data, status=_status_named(members))


def _name(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _is_framing(name: str) -> bool:
    return any(each.fullmatch(name) for each in (_SUCCESS, _ERROR, _MESSAGE, _METADATA)) or (
        name != "result" and bool(_STATUS.fullmatch(name))
    )


def _claims_success(members: dict[str, Json]) -> bool:
    return any(value is True and _SUCCESS.fullmatch(name) for name, value in members.items())


def _is_sign(name: str, value: Json, members: dict[str, Json]) -> bool:
    """Return whether this property says that something failed."""
    if _SUCCESS.fullmatch(name):
        return str(value).lower() in ("false", "0")
    if _ERROR.fullmatch(name):
        return _holds_error(value)
    if not _STATUS.fullmatch(name) or not isinstance(value, str | int):
        return False
    explained = any(map(_MESSAGE.fullmatch, members))
    return str(value).lower() in _FAILED or (explained and _http_error(value) is not None)


def _holds_error(value: Json) -> bool:
    if isinstance(value, dict):
        code = next((member for key, member in value.items() if _name(key) == "code"), None)
        return _holds_error(list(value.values()) if code in (None, "") else code)
    if isinstance(value, list):
        return any(map(_holds_error, value))
    return bool(value) and not _FINE.fullmatch(str(value).strip())


def _http_error(value: Json) -> int | None:
    return int(value) if re.fullmatch(r"[45][0-9]{2}", str(value)) else None


def _status_named(members: dict[str, Json]) -> int | None:
    inside = [value for name, value in members.items() if _ERROR.fullmatch(name)]
    pairs = [*members.items(), *_pairs(inside)]
    named = (_http_error(value) for name, value in pairs if _STATUS.fullmatch(name))
    return max(filter(None, named), default=None)


def _pairs(value: Json) -> Iterator[tuple[str, Json]]:
    """Yield the name and value of each property, at any depth."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield _name(key), member
            yield from _pairs(member)
    elif isinstance(value, list):
        for item in value:
            yield from _pairs(item)
