"""What kind of value a place takes, judged once from its type, name and description."""

import re
from dataclasses import dataclass
from typing import Literal

from alfred_mapper.convert import date_formats
from alfred_shared.concepts import CURRENCY_TERMS, Meaning, concept_type, terms_of
from alfred_shared.config.profiles import ValueRule
from alfred_shared.doctypes.trade.fields import MONEY
from alfred_shared.schema.validation import fits_pattern
from alfred_shared.schema.view import SchemaView
from alfred_shared.values import units

Kind = Literal[
    "any_of",
    "list",
    "object",
    "boolean",
    "date",
    "number",
    "currency",
    "country",
    "language",
    "id",
    "text",
]

_MEASURES = frozenset({"amount", "price", "total", "quantity", "rate", "balance", "fee", "minor"})
_FINER = {3: re.compile(r"milli-?units|thousandths", re.I), 6: re.compile(r"micros\b", re.I)}
_LABELS = frozenset({"type", "name", "code", "id", "text", "description", "note", "currency"})
_FRACTION = re.compile(r"fraction|between 0 and 1\b|0 to 1\b|\b0[.,]\d+ (for|=|means|is)\b", re.I)
_PERCENT = re.compile(r"(in )?(percent|prozent)", re.IGNORECASE)
_IN_CURRENCY = re.compile(r"^[^.,;(]*\bin (\w+)", re.IGNORECASE)
_DECIMAL_FORMATS = frozenset({"decimal", "amount", "money", "double", "float", "number"})


@dataclass(frozen=True, slots=True)
class ValueType:
    shape: SchemaView
    meaning: Meaning
    rule: ValueRule | None
    kind: Kind
    strict: bool = True
    """False where only the name suggests the kind, so that other text is acceptable."""
    minor: bool = False
    percent_scale: int = 0
    """The power of ten from percent to the place's unit: -2 for a fraction."""
    pattern: str | None = None
    currency: str | None = None
    """The only currency in which the place takes an amount."""
    is_free_text: bool = False
    unit: units.Unit | None = None
    fixed_scale: int = 0
    """The power of ten for an amount in thousandths or millionths, whatever its currency."""


def value_type_of(
    shape: SchemaView, meaning: Meaning, rule: ValueRule | None = None, name: str = ""
) -> ValueType:
    kind, strict = _kind(shape, meaning, rule)
    if kind == "date":
        pattern = (rule and rule.format) or date_formats.described_pattern(shape)
        return ValueType(shape, meaning, rule, kind, strict, pattern=pattern)
    if kind != "number":
        is_free = kind == "text" and not (rule or shape.choices or "pattern" in shape.keywords)
        return ValueType(shape, meaning, rule, kind, strict, is_free_text=is_free)
    is_rate = "rate" in meaning.terms and not meaning.terms & {"exchange", "currency"}
    minor = "minor" in meaning.terms or (shape.in_minor_units and "quantity" not in meaning.terms)
    if rule and rule.unit:
        minor = rule.unit == "minor"
    scale = _percent_scale(shape) if is_rate or meaning.concept == "discount" else 0
    said = meaning.terms | terms_of(" ".join(_IN_CURRENCY.findall(shape.description)))
    named = said & CURRENCY_TERMS if meaning.concept in MONEY else frozenset()
    currency = min(named).upper() if len(named) == 1 else None
    unit = units.wanted_unit(name, shape.description)
    about = "" if rule and rule.unit else f"{name} {shape.description}"
    finer = next((power for power, words in _FINER.items() if words.search(about)), 0)
    return ValueType(
        shape,
        meaning,
        rule,
        kind,
        strict,
        minor,
        scale,
        currency=currency,
        unit=unit,
        fixed_scale=finer,
    )


def _kind(shape: SchemaView, meaning: Meaning, rule: ValueRule | None) -> tuple[Kind, bool]:
    types, terms, concept = shape.types, meaning.terms, meaning.concept
    if shape.branches and not shape.choices and not shape.is_object:
        return "any_of", True
    if shape.is_array and len(types) <= 1:
        return "list", True
    if types == {"object"} or shape.is_object:
        return "object", True
    if types == {"boolean"}:
        return "boolean", True
    is_numeric = bool(types & {"integer", "number"}) and "string" not in types
    is_unix = date_formats.UNIX.search(f"{shape.format} {shape.description}")
    is_date = shape.format == "date" or shape.is_moment or (is_numeric and is_unix)
    if is_date or (rule and rule.format):
        return "date", True
    if is_numeric:
        return "number", True
    if concept_type(concept or "") == "date" or (
        date_formats.described_pattern(shape) and "date" in terms
    ):
        return "date", True
    if concept_type(concept or "") == "number" or shape.format in _DECIMAL_FORMATS:
        return "number", not (meaning.vague and shape.choices)
    if concept == "currency" or ("currency" in terms and not terms & {"id", "rate", "name"}):
        return "currency", concept == "currency"
    if "country" in terms and _wants_code(shape, meaning):
        return "country", True
    if "language" in terms and _wants_code(shape, meaning):
        return "language", True
    if concept in ("iban", "bic", "vat_id", "tax_number", "bank_account") or "iban" in terms:
        return "id", True
    if "date" in terms:
        return "date", False
    is_percent = _PERCENT.match(shape.description)
    is_measure = (terms & _MEASURES or is_percent) and not terms & _LABELS
    if terms & units.MEASURED and units.wanted_unit("", shape.description):
        return "number", False
    return ("number", False) if is_measure or "number" in types else ("text", True)


def _wants_code(shape: SchemaView, meaning: Meaning) -> bool:
    keywords = shape.keywords
    example = str(keywords.get("example") or keywords.get("default") or "a name")
    if shape.choices or "code" in meaning.terms or keywords.get("maxLength", 99) <= 3:
        return "phone" not in meaning.terms
    is_described = re.search(r"\biso\b|\bcode\b|alpha|letter", shape.description, re.IGNORECASE)
    return (
        bool(is_described)
        or len(example) <= 3
        or not fits_pattern(keywords.get("pattern", ""), "Chile")
    )


def _percent_scale(shape: SchemaView) -> int:
    if re.search(r"basis points|\bbps\b", shape.description, re.IGNORECASE):
        return 2
    highest = shape.keywords.get("maximum", shape.keywords.get("exclusiveMaximum"))
    example = shape.keywords.get("example")
    is_small = isinstance(example, float) and 0 < example < 1
    return -2 if highest == 1 or is_small or _FRACTION.search(shape.description) else 0
