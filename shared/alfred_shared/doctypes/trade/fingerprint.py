"""Compares documents by hashes of their facts. The hashes are stored, so they must not change."""

import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Literal

from alfred_shared.contracts.base_model import Json, Model, digest
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.contracts.mapping import DocumentSummary
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.text.normalise import compact, fold
from alfred_shared.values.companies import parse_company
from alfred_shared.values.numbers import machine_decimal

Likeness = Literal["same", "suspect", "new"]

_MISREAD = str.maketrans("oil", "011")
_GROUP = re.compile(r"\d+|[^\W\d_]+")


class Fingerprint(Model):
    """What identifies a document. A fact that is not known is empty."""

    series: str = ""
    contents: tuple[str, ...] = ()
    """Of the files as they came, and of the document inside them."""
    name: str = ""
    legal_form: str = ""
    vat_id: str = ""
    record: str = ""
    """The issuer's record in the API."""
    number: str = ""
    breaks: tuple[int, ...] = ()
    """Where the number's groups end, which tells `1-11` from `11-1`."""
    spellings: tuple[str, ...] = ()
    """Of the number without what senders and readers vary: prefix, year, zeros, O for 0."""
    date: str = ""
    total: str = ""
    currency: str = ""


def short_hash(value: Json) -> str:
    """Return 80 bits of the value's digest, or the empty string for an empty value."""
    return digest(value)[:20] if value else ""


def summary_of(fields: Mapping[str, Field], doctype: DocumentType) -> DocumentSummary:
    """Return the facts by which a person knows the document."""
    names = (doctype.issuer_name, doctype.number, doctype.date, doctype.amount, "currency")
    supplier, number, date, total, currency = (_text(fields, name) or None for name in names)
    return DocumentSummary(
        supplier=supplier, number=number, date=date, total=total, currency=currency
    )


def fingerprint_of(
    fields: Mapping[str, Field],
    doctype: DocumentType,
    contents: tuple[str, ...] = (),
    record: str = "",
) -> Fingerprint:
    """Return the fingerprint of the fields, given hashes of the files and the issuer's record."""
    name, vat_id = (_text(fields, field) for field in doctype.issuer_ids)
    company = parse_company(name)
    number, date = _text(fields, doctype.number), _text(fields, doctype.date)
    total = machine_decimal(fields.get(doctype.amount, MISSING).value)
    return Fingerprint(
        series=doctype.series,
        contents=tuple(map(short_hash, dict.fromkeys(contents))),
        name=short_hash(company.core),
        legal_form=short_hash(company.form),
        vat_id=short_hash(compact(vat_id)),
        record=short_hash(record),
        number=short_hash(compact(number)),
        breaks=tuple(accumulate(map(len, _GROUP.findall(fold(number))))),
        spellings=tuple(map(short_hash, _spellings(number, date[:4]))),
        date=short_hash(date),
        total="" if total is None else short_hash(f"{abs(total).normalize():f}"),
        currency=short_hash(_text(fields, "currency").upper()),
    )


def index_keys(own: Fingerprint) -> tuple[set[str], set[str]]:
    """Return the keys to store a document under, and those to search for its likenesses by.

    Only a few documents share a key, however many are stored.
    """
    keys: list[Json] = [["content", content] for content in own.contents]
    issuers = list(filter(None, (own.name, own.vat_id, own.record)))
    if own.number:
        keys += [["number", issuer, own.number] for issuer in issuers]
        keys += [["spelling", each, own.total or own.date] for each in own.spellings]
    stored = set(map(short_hash, keys))
    if not own.total:
        return stored, stored
    # Two numbered documents do not meet by day and amount: a day may have thousands of them.
    numbered, unnumbered = (short_hash([kind, own.date, own.total]) for kind in ("day", "slip"))
    if own.number:
        return stored | {numbered}, stored | {unnumbered}
    return stored | {unnumbered}, stored | {numbered, unnumbered}


def likeness(a: Fingerprint, b: Fingerprint, *, as_read: bool = False) -> Likeness:
    """Return whether two documents are certainly the same, certainly two, or neither.

    `as_read` says that nobody gave `a` a value, so that `b` may be `a` with one fact corrected.
    """
    other_date = _differ(a.date, b.date)
    other_total = _differ(a.total, b.total) or _differ(a.currency, b.currency)
    agree = not (other_date or other_total)
    issuer = _issuer(a, b)
    if set(a.contents) & set(b.contents):
        # Equal files that name no document, such as two notes, may well be meant twice.
        named = a.number or (a.date and a.total)
        other_issuer = issuer not in ("same", "unknown")
        changes = sum((other_date, other_total, other_issuer, _differ(a.number, b.number)))
        return "same" if named and changes <= as_read else "suspect"
    if issuer == "different":
        return "new"
    if not (a.number and b.number):
        unrelated = issuer == "unknown" and _differ(a.name, b.name)
        return "suspect" if agree and a.total and not unrelated else "new"
    if a.series == b.series and _same_number(a, b):
        if issuer == "same":
            return "same" if agree and _equal(a.date, b.date) else "suspect"
        if issuer == "partly" and not (other_date and other_total):
            return "suspect"
    return "suspect" if agree and set(a.spellings) & set(b.spellings) else "new"


def equal_facts(a: Fingerprint, b: Fingerprint) -> set[str]:
    """Return the members of `DocumentSummary` in which the documents agree."""
    equal = {fact for fact in ("date", "total", "currency") if getattr(a, fact) == getattr(b, fact)}
    equal |= {"number"} if _same_number(a, b) else set()
    return equal | {"supplier"} if _issuer(a, b) == "same" else equal


def _issuer(a: Fingerprint, b: Fingerprint) -> Literal["same", "partly", "unknown", "different"]:
    other_name = _differ(a.name, b.name) or _differ(a.legal_form, b.legal_form)
    other_id = _differ(a.vat_id, b.vat_id)
    if _equal(a.record, b.record):
        return "partly" if other_id else "same"
    if other_name and other_id:
        return "different"
    if _equal(a.name, b.name) or _equal(a.vat_id, b.vat_id):
        return "partly" if other_name or other_id else "same"
    return "unknown"


def _same_number(a: Fingerprint, b: Fingerprint) -> bool:
    """Return whether the numbers are equal, but for separators that one of them leaves out."""
    first, second = set(a.breaks), set(b.breaks)
    return _equal(a.number, b.number) and (first <= second or second <= first)


def _spellings(number: str, year: str) -> list[str]:
    groups = re.findall(r"\d+", number)
    serial = [group for group in groups if group not in (year, year[2:])]
    forms = (
        compact(number).translate(_MISREAD),
        "".join(groups).lstrip("0"),
        *("-".join(group.lstrip("0") for group in each) for each in (groups, serial)),
    )
    return sorted(set(filter(None, forms)))


def _text(fields: Mapping[str, Field], name: str) -> str:
    value = fields.get(name, MISSING).value
    return "" if value is None else str(value)


def _equal(a: str, b: str) -> bool:
    return a == b != ""


def _differ(a: str, b: str) -> bool:
    return bool(a and b) and a != b
