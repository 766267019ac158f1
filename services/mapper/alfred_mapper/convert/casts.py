"""Casts a fact to a property's type. What is unclear or impossible raises `CastError`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from typing import Literal

from alfred_mapper.convert import date_formats, enums
from alfred_mapper.doctypes.trade.derivations import Header
from alfred_mapper.inputs.input_values import Fact
from alfred_mapper.inputs.target_types import ValueType, value_type_of
from alfred_shared import values
from alfred_shared.contracts.base_model import Json
from alfred_shared.doctypes.trade.fields import MONEY
from alfred_shared.schema.validation import fits_pattern
from alfred_shared.text.normalise import compact
from alfred_shared.values import units
from alfred_shared.values.locales import language_code

MAX_CANDIDATES = 30
_SAFE_DIGITS = 15
"""A double keeps any decimal of this many digits."""
_MEASURED = Context(prec=10)
_INTEGER = frozenset({"integer"})
_DATE_LIKE = re.compile(r"\d+[./-]\d+[./-]\d+")


class CastError(Exception):
    def __init__(
        self, reason: Literal["invalid", "ambiguous"], why: str, candidates: tuple[Json, ...] = ()
    ) -> None:
        self.reason = reason
        self.why = why
        self.candidates = candidates[:MAX_CANDIDATES]


@dataclass(slots=True)
class Cast:
    value: Json
    note: str = ""
    """What was done beyond a change of type."""
    scale: int = 0
    translated: bool = False


@dataclass(slots=True)
class Caster:
    header: Header
    party: str | None

    def cast(self, fact: Fact, expected: ValueType, *, literal: bool = False) -> Cast:
        """`literal` says that the value is in the API's own units and spelling already."""
        kind, shape = expected.kind, expected.shape
        if fact.doubt:
            raise CastError("ambiguous" if fact.derivation else "invalid", fact.doubt)
        if kind == "any_of":
            return self._any_of(fact, expected, literal)
        if kind == "list":
            return self._list(fact, expected, literal)
        if kind == "object" and literal and isinstance(fact.value, str) and shape.may_be_text:
            return Cast(_parsed(fact.value, "{"))
        if kind == "object" or isinstance(fact.value, dict | list):
            return _structure(fact.value, expected)
        if shape.choices:
            return self._choice(fact, expected, literal)
        if kind == "number":
            return self._number(fact, expected, literal)
        if kind == "date":
            return self._date(fact, expected)
        if kind == "boolean":
            return Cast(_boolean(fact.value, expected))
        if not isinstance(fact.value, str) and (not shape.types or len(shape.types) > 1):
            return Cast(fact.value)
        return Cast(self._text(fact, expected, literal))

    def _any_of(self, fact: Fact, expected: ValueType, literal: bool) -> Cast:
        options = [
            value_type_of(branch, expected.meaning, expected.rule)
            for branch in expected.shape.branches
        ]
        as_text = isinstance(fact.value, str) and all(
            f.kind != "number" or "string" not in f.shape.types for f in options
        )
        options.sort(key=lambda f: (not f.shape.choices, ("string" in f.shape.types) != as_text))
        faults = []
        for option in options:
            try:
                return self.cast(fact, option, literal=literal)
            except CastError as error:
                if error.reason == "ambiguous":
                    raise
                faults.append(error)
        raise faults[0]

    def _list(self, fact: Fact, expected: ValueType, literal: bool) -> Cast:
        each = value_type_of(expected.shape.items, expected.meaning, expected.rule)
        items = _parsed(fact.value, "[")
        if isinstance(items, str):
            is_listing = each.shape.choices or expected.meaning.terms & {"label", "email", "id"}
            items = re.split(r"\s*[,;\n]\s*", items) if is_listing or literal else [items]
        items = items if isinstance(items, list) else [items]
        parts = [replace(fact, value=item) for item in items if item not in (None, "")]
        return Cast([self.cast(part, each, literal=literal).value for part in parts])

    def _choice(self, fact: Fact, expected: ValueType, literal: bool) -> Cast:
        shape, text = expected.shape, _spelled(fact.value)
        for choice in shape.choices:
            if _spelled(choice) == text:
                return Cast(choice)
        if (number := self.header.facts.number(fact)) is not None:
            number = number if literal else number.scaleb(expected.percent_scale)
            for choice in shape.choices:
                if values.to_decimal(choice) == number:
                    return Cast(choice)
            raise CastError("invalid", "it is not one of the allowed values", shape.choices)
        found = enums.allowed_value(text, shape)
        is_respelled = found is None or compact(str(found)) == compact(text)
        if found is None and expected.kind in ("currency", "country", "language"):
            found = enums.allowed_value(self._text(fact, expected, literal), shape)
        if (
            found is None
            and expected.kind == "boolean"
            and _boolean(text, expected) in shape.choices
        ):
            found = _boolean(text, expected)
        if found is not None and is_respelled:
            return Cast(found)
        if found is None and expected.meaning.is_kind:
            found = enums.document_kind(text, shape, self.party)
        if found is None:
            raise CastError("invalid", "it is not one of the allowed values", shape.choices)
        return Cast(found, "in the schema's words", translated=True)

    def _number(self, fact: Fact, expected: ValueType, literal: bool) -> Cast:
        number = self.header.facts.read_number(fact)
        if number is None:
            if (
                "period" in expected.meaning.terms
                and (days := values.payment_days(str(fact.value))) is not None
            ):
                return Cast(days, "as days", translated=True)
            is_code = literal and fact.origin != "person" and "string" in expected.shape.types
            if is_code or not expected.strict:
                return Cast(_spelled(fact.value))
            raise CastError("invalid", "it is not a number")
        if number.other is not None:
            readings = tuple(
                values.plain_decimal(n.normalize()) for n in (number.value, number.other)
            )
            raise CastError("ambiguous", f"it could be {' or '.join(readings)}", readings)
        if (
            expected.currency
            and not literal
            and self.header.currency not in (None, expected.currency)
        ):
            raise CastError(
                "invalid", f"it is in {self.header.currency}, not in {expected.currency}"
            )
        if expected.unit and (converted := _in_unit(number.value, str(fact.value), expected.unit)):
            return Cast(
                _json_number(converted, expected), f"in {expected.unit.name}s", translated=True
            )
        lacks_unit = not expected.unit and "duration" in expected.meaning.terms
        if lacks_unit and units.unit_of(str(fact.value)):
            raise CastError("ambiguous", "the API does not say which unit it takes")
        amount, scale, note = number.value, 0, ""
        if expected.fixed_scale:
            scale, note = expected.fixed_scale, "in the API's fractions of a unit"
        elif expected.minor:
            scale, note = values.minor_digits(self.header.currency), "in minor units"
        elif expected.percent_scale and (abs(amount) >= 1 or fact.exact or "%" in str(fact.value)):
            scale, note = expected.percent_scale, "not in percent"
        elif expected.shape.types == _INTEGER and expected.meaning.concept in MONEY and not literal:
            self._check_unit(fact, expected)
        if scale and not literal:
            amount = amount.scaleb(scale)
        value = _json_number(amount, expected)
        return Cast(value, "" if literal else note, scale, translated=bool(scale and not literal))

    def _check_unit(self, fact: Fact, expected: ValueType) -> None:
        """Raise if a document's amount goes to a whole number that may or may not be cents."""
        if not fact.exact or (expected.rule and expected.rule.unit):
            return
        if values.minor_digits(self.header.currency):
            why = "the API takes a whole number and does not say if that is in cents"
            raise CastError("ambiguous", f"{why}; set `unit` in the profile")

    def _date(self, fact: Fact, expected: ValueType) -> Cast:
        facts, text = self.header.facts, _spelled(fact.value)
        day = facts.read_date(fact)
        if day is None:
            if expected.shape.types & {"integer", "number"} and text.isdecimal():
                return Cast(int(text))
            if not expected.strict and not _DATE_LIKE.fullmatch(text):
                return Cast(text)
            raise CastError("invalid", "it is not a date")
        if day.other is not None:
            readings = day.value.isoformat(), day.other.isoformat()
            raise CastError("ambiguous", f"it could be {' or '.join(readings)}", readings)
        moment = values.parse_moment(text, facts.order) if ":" in text else None
        # A day's pattern in the description does not cut the time off a declared `date-time`.
        keeps_time = moment and moment.tzinfo and expected.shape.format == "date-time"
        is_ruled = expected.rule and expected.rule.format
        is_day = "H" not in (expected.pattern or "")
        pattern = None if keeps_time and is_day and not is_ruled else expected.pattern
        try:
            value = date_formats.written(day.value, moment, expected.shape, pattern)
        except (ValueError, KeyError) as error:
            raise CastError("ambiguous", str(error)) from error
        is_ordered = not fact.exact and (bare := values.parse_date(text)) and bare.ambiguous
        return Cast(value, f"in the order {facts.order}" if is_ordered else "")

    def _text(self, fact: Fact, expected: ValueType, literal: bool) -> str:
        text, shape, locale = _spelled(fact.value), expected.shape, self.header.facts.locale
        if expected.kind == "currency" and (expected.strict or not literal):
            if (code := values.parse_currency(text, locale)) is None and expected.strict:
                if possible := values.currency_in(text, locale):
                    raise CastError("ambiguous", "several currencies are written so", possible)
                raise CastError("invalid", "it is not a currency")
            is_lower = "lower" in shape.description.lower()
            text = (code.lower() if is_lower else code) if code else text
        elif expected.kind == "country":
            code = values.parse_country(text, locale, letters=3 if _wants_three(expected) else 2)
            if code is None:
                raise CastError("invalid", "it is not a known country")
            text = code
        elif expected.kind == "language":
            text = language_code(text) or text
        elif expected.kind == "id":
            text = _identifier(text, fact, expected)
        if isinstance(pattern := shape.keywords.get("pattern"), str):
            tight = "".join(text.split())
            spellings = [text, tight, tight.upper(), tight.lower()]
            if expected.meaning.terms & {"phone", "mobile", "fax"}:
                spellings.append(re.sub(r"^00", "+", re.sub(r"\(0\)|[-()/.]", "", tight)))
            return next((s for s in spellings if fits_pattern(pattern, s)), text)
        return text


def table_entry(table: Mapping[str, Json], fact: Fact, header: Header) -> Json:
    """Return the value that a profile's table gives for the fact."""
    text = str(fact.value).lower() if isinstance(fact.value, bool) else str(fact.value)
    number = header.facts.number(fact)
    if text in table:
        return table[text]
    for key, value in table.items():
        if (
            values.to_decimal(key) == number
            if number is not None
            else compact(key) == compact(text) != ""
        ):
            return value
    raise CastError("invalid", "the profile's table has no entry for it", tuple(table.values()))


def _spelled(value: Json) -> str:
    if isinstance(value, str):
        return value
    number = values.to_decimal(value)
    return json.dumps(value) if number is None else values.plain_decimal(number)


def _in_unit(amount: Decimal, text: str, wanted: units.Unit) -> Decimal | None:
    """Return the amount in the wanted unit, or None if there is nothing to convert."""
    written = units.unit_of(text)
    if written is None or written == wanted:
        return None
    if written.dimension != wanted.dimension:
        raise CastError("ambiguous", f"the API takes {wanted.name}s")
    return Decimal(values.plain_decimal((amount * written.size / wanted.size).normalize(_MEASURED)))


def _boolean(value: Json, expected: ValueType) -> bool:
    answer = values.parse_boolean(text := _spelled(value))
    if answer is None and (answer := enums.as_switch(text, expected.meaning.terms)) is None:
        raise CastError("invalid", "it is neither yes nor no", (True, False))
    return answer


def _parsed(value: Json, opening: str) -> Json:
    """Return what a person typed as JSON, or else the value itself."""
    if isinstance(value, str) and value.startswith(opening):
        try:
            return json.loads(value, parse_constant=str)
        except (ValueError, RecursionError):
            return value
    return value


def _structure(value: Json, expected: ValueType) -> Cast:
    if expected.kind == "object" and not isinstance(value := _parsed(value, "{"), dict):
        raise CastError("invalid", "it is not a JSON object")
    if (
        expected.kind != "object"
        and expected.shape.types
        and not expected.shape.types & {"array", "object"}
    ):
        if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
            return Cast(value[0])
        raise CastError("invalid", "it is not a single value")
    return Cast(value)


def _json_number(amount: Decimal, expected: ValueType) -> Json:
    types = expected.shape.types
    if "string" in types and not types & {"number", "integer"}:
        return _decimal_text(amount, expected)
    is_whole = amount == amount.to_integral_value()
    if expected.minor or ("number" not in types and "integer" in types):
        if is_whole:
            return int(amount)
        if "integer" in types:
            raise CastError("invalid", "it is not a whole number" + " of cents" * expected.minor)
    if is_whole and amount.same_quantum(1):
        return int(amount)
    number = float(amount)
    if len(str(amount)) > _SAFE_DIGITS and Decimal(repr(number)) != amount:
        raise CastError("invalid", "it has more digits than a JSON number keeps")
    return number + 0.0  # Adding zero clears a negative zero's sign.


def _decimal_text(amount: Decimal, expected: ValueType) -> str:
    """Return the amount as text, with as many zeros as the pattern wants. It is never rounded."""
    amount = amount.to_integral_value() if expected.minor and not amount % 1 else amount
    padded = (f"{amount:.{places}f}" for places in (2, 0, 1, 3, 4))
    spellings = [values.plain_decimal(amount), *(t for t in padded if Decimal(t) == amount)]
    spellings += [text.replace(".", ",") for text in spellings]
    pattern = str(expected.shape.keywords.get("pattern", ""))
    return next((text for text in spellings if fits_pattern(pattern, text)), spellings[0])


def _wants_three(expected: ValueType) -> bool:
    keywords = expected.shape.keywords
    if expected.shape.choices:
        return all(len(str(choice)) == 3 for choice in expected.shape.choices)
    if keywords.get("minLength") == 3 or not fits_pattern(keywords.get("pattern", ""), "DE"):
        return fits_pattern(keywords.get("pattern", ""), "DEU")
    return bool(re.search(r"alpha.?3|(three|3).letter", expected.shape.description, re.IGNORECASE))


def _identifier(text: str, fact: Fact, expected: ValueType) -> str:
    concept = expected.meaning.concept
    if concept == "tax_number":
        return values.parse_vat_id(text) or text
    if concept == "bank_account":
        return values.parse_iban(text) or text
    if concept == "vat_id":
        return values.compact_id(text) if text[:2].isalpha() else text
    # What the extractor read carries its own verdict, as its status.
    if concept == "iban" and not fact.exact and values.parse_iban(text) is None:
        raise CastError("invalid", "it is not an IBAN, or its check digits are wrong")
    return values.compact_id(text)
