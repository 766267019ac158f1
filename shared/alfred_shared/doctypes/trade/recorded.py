"""Reads a document's facts from an API's records and replies, and compares them with its own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

from alfred_shared.concepts import concept_of
from alfred_shared.config.book_checks import BookChecks
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.book_records import BookRecord
from alfred_shared.contracts.fields import MISSING, Field, WantedField, stated
from alfred_shared.contracts.mapping import Finding, MappingDecision
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.schema import pointers
from alfred_shared.values.dates import parse_date, parse_moment
from alfred_shared.values.numbers import machine_decimal

ORDER = "order_number"
ACCOUNTS = ("iban", "bank_accounts")
REPLY = "reply"
"""The check that compares a reply with what was meant."""

_EPOCH = re.compile(r"/Date\((\d{12,13})[-+\d]*\)/|(\d{12,13})|(\d{9,10})")
_FARTHEST_ZONE = timedelta(hours=14)
_ENVELOPES = 3
_OF_A_RECORD = ("total_amount", "invoice_date", "invoice_number", "currency", "line_items")


def fields_to_check(checks: BookChecks, doctype: DocumentType) -> list[WantedField]:
    """Return the fields that these checks compare, even if no call takes them."""
    names = [doctype.number, doctype.date, doctype.amount, "currency"] if checks.booked else []
    names += ACCOUNTS if checks.iban else ()
    names += (ORDER, doctype.amount, "net_amount", "currency") if checks.order else ()
    known = FACTS | {field.name: field for field in doctype.fields}
    return [known.get(name, WantedField(name=name)).but(incidental=True) for name in names]


def record_of(held: Mapping[str, Json]) -> BookRecord:
    """Return a record from its facts as the API writes them."""
    facts: dict[str, Json] = {f: str(v).strip() for f, v in held.items() if v is not None}
    amounts = {fact: machine_decimal(held.get(fact)) for fact in ("total", "net")}
    days = days_in(held.get("date"))
    read = {"date": days[0].isoformat() if days else "", "iban": tuple(_texts(held.get("iban")))}
    return BookRecord(**facts | amounts | read)


def fields_of_record(record: BookRecord, doctype: DocumentType) -> dict[str, Field]:
    """Return a booked document as the fields that a fingerprint is made of."""
    values = {
        doctype.issuer_name: record.supplier,
        doctype.number: record.name,
        doctype.date: record.date,
        doctype.amount: "" if record.total is None else f"{record.total:f}",
        "currency": record.currency,
    }
    return {name: stated(value, "request") for name, value in values.items() if value}


def days_in(value: Json) -> list[date]:
    """Return the days that a value of an API may mean, the likeliest first."""
    text = str(value)
    moment = parse_moment(text)
    if epoch := _EPOCH.fullmatch(text):
        seconds = int(epoch[3]) if epoch[3] else int(epoch[1] or epoch[2]) // 1000
        moment = datetime.fromtimestamp(seconds, UTC)
    if moment and moment.utcoffset() == timedelta(0) and moment.time() != time.min:
        # An API may store the local midnight of a day in UTC.
        following = moment.date() + timedelta(days=1)
        gap = datetime.combine(following, time.min, UTC) - moment
        if gap <= _FARTHEST_ZONE and not gap % timedelta(minutes=15):
            return [following, moment.date()]
    if moment:
        return [moment.date()]
    days = (parse_date(text, order) for order in ("dmy", "mdy"))
    return list(dict.fromkeys(day.value for day in days if day))


def reply_findings(
    reply: Json,
    fields: Mapping[str, Field],
    doctype: DocumentType,
    sent: Sequence[MappingDecision],
) -> Iterator[Finding]:
    """Yield a finding for each of total, date and currency that the reply shows otherwise."""
    labels = {doctype.amount: "total", doctype.date: "date", "currency": "currency"}
    for name, label in labels.items():
        meant = fields.get(name, MISSING).value
        echoes = {pointers.split(d.pointer)[-1]: d.value for d in sent if d.concept == name}
        shown = _shown(reply, name, echoes) if meant is not None else {}
        if any(value == echoes.get(key) for key, value in shown.items()):
            continue
        verdicts = [_agrees(label, value, str(meant)) for value in shown.values()]
        if False in verdicts and True not in verdicts:
            value = str([*shown.values()][verdicts.index(False)])[:60]
            message = f"The API shows the {label} {value}, but the document has {meant}."
            yield Finding(check=REPLY, message=message, fields=(name,))


def _shown(reply: Json, name: str, echoes: Mapping[str, Json]) -> dict[str, Json]:
    """Return the members that hold the field: those that it was sent as, else those so named."""
    for record in _records(reply, _ENVELOPES):
        plain = {k: v for k, v in record.items() if isinstance(v, str | int | float) and v != ""}
        echoed = {key: value for key, value in plain.items() if key in echoes}
        if found := echoed or {k: v for k, v in plain.items() if concept_of(k) == name}:
            return found
    return {}


def _records(reply: Json, depth: int) -> Iterator[dict[str, Json]]:
    """Yield the record inside its envelopes, but none of its lines or other parts."""
    if isinstance(reply, list) and len(reply) == 1:
        reply = reply[0]
    if not isinstance(reply, dict):
        return
    if any(concept_of(key, invoice=True) in _OF_A_RECORD for key in reply):
        yield reply
    elif depth:
        for value in reply.values():
            yield from _records(value, depth - 1)


def _agrees(label: str, shown: Json, meant: str) -> bool | None:
    """Return None where the value cannot be read as such a fact."""
    if label == "date":
        days = days_in(shown)
        return meant in [day.isoformat() for day in days] if days else None
    if label == "currency":
        code = str(shown).upper()
        return code == meant.upper() if re.fullmatch("[A-Z]{3}", code) else None
    number, own = machine_decimal(shown), machine_decimal(meant)
    if number is None or own is None:
        return None
    # APIs differ in the sign of a credit, and some count in cents.
    return abs(own) in (round(abs(number), 4), abs(number) / Decimal(100))


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
    elif isinstance(value, str) and value.strip():
        yield value.strip()
