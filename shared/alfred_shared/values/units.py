"""Measures and durations: the unit that a value has, and the one that a place wants."""

import re
from decimal import Decimal
from typing import NamedTuple

from alfred_shared.values.numbers import MAX_CHARACTERS, parse_number


class Unit(NamedTuple):
    name: str
    dimension: str
    size: Decimal


MEASURED = frozenset({"weight", "length", "width", "height", "depth", "distance", "duration"})

_SIZES = {
    "mass": {
        "gram g gr gramm": "1",
        "kilogram kg kilo kilogramm": "1000",
        "tonne t tonnen": "1000000",
        "pound lb": "453.59237",
        "ounce oz": "28.349523125",
    },
    "length": {
        "millimetre mm millimeter": "1",
        "centimetre cm centimeter zentimeter": "10",
        "metre m meter": "1000",
        "kilometre km kilometer": "1000000",
        "inch inches zoll": "25.4",
        "mile mi meilen": "1609344",
    },
    "time": {
        "second s sec sek sekunden": "1",
        "minute min minuten": "60",
        "hour h hr std stunde stunden": "3600",
    },
    "calendar": {"day tag tage tagen": "1", "week woche wochen": "7"},
    "months": {"month monat monate monaten": "1", "year jahr jahre jahren": "12"},
    # An API seldom says whether its gigabyte has 1,000 or 1,024 megabytes, so none is converted.
    **{name: {name: "1"} for name in ("kilobyte kb", "megabyte mb", "gigabyte gb", "terabyte tb")},
}
_UNITS = {
    spelling: Unit(spellings.split()[0], dimension, Decimal(size))
    for dimension, sizes in _SIZES.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_WRITTEN = re.compile(r"[\d.,' ]*\d ?([^\W\d_]{1,14}\.?)")
_IN_NAME = re.compile(r"(?:^|[_\W])([a-z]{2,}|g)$|([A-Z][a-z]+)$|^([A-Za-z][a-z]{2,}s)(?=[_A-Z])")
_DESCRIBED = re.compile(
    r"\b(?:in|number of|how many) (?:decimal |whole |full )?(\w+)|\((\w+)\)|^(\w+)(?:$|[.,])",
    re.IGNORECASE,
)


def unit_named(word: str) -> Unit | None:
    word = word.lower().rstrip(".")
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def written_unit(text: str) -> str | None:
    """The `kg` of `2,5 kg`. A currency is no unit."""
    match = _WRITTEN.fullmatch(text) if len(text) <= MAX_CHARACTERS else None
    is_unit = match and (unit_named(match[1]) or parse_number(text) is None)
    return match[1] if match and is_unit else None


def unit_of(text: str) -> Unit | None:
    """The known unit that a value such as `2,5 kg` is written in."""
    return unit_named(written_unit(text) or "")


def wanted_unit(name: str, description: str) -> Unit | None:
    """The only unit that a place's name begins or ends with, or that its description gives."""
    found = (*_IN_NAME.findall(name), *_DESCRIBED.findall(description))
    units = {unit for words in found if (unit := unit_named("".join(words)))}
    return units.pop() if len(units) == 1 else None
