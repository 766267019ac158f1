"""The form in which a schema wants a date."""

import re
from datetime import UTC, date, datetime, time

from alfred_shared.contracts.base_model import Json
from alfred_shared.schema.validation import fits_pattern
from alfred_shared.schema.view import SchemaView

_SPELLED = re.compile(
    r"(?<![a-z])(?:(?:dd|tt)([./-]?)mm\1(?:yyyy|jjjj)|mm([./-]?)dd\2yyyy|yyyy([./-]?)mm\3dd)(?![a-z])",
    re.IGNORECASE,
)
_DOTTED = re.compile(r"\d\d\.\d\d\.\d{4}")
_ISO = "yyyy-MM-dd"
_SAMPLES = {"2001-12-31": _ISO, "31.12.2001": "dd.MM.yyyy", "20011231": "yyyyMMdd"}
UNIX = re.compile(r"unix|epoch|timestamp", re.IGNORECASE)


def described_pattern(shape: SchemaView) -> str | None:
    """The CLDR pattern that the description, example or regular expression asks for."""
    spelled = [m[0].lower() for m in _SPELLED.finditer(f"{shape.format} {shape.description}")]
    patterns = [text.translate(str.maketrans("mtj", "Mdy")) for text in spelled]
    if patterns:
        return _ISO if _ISO in patterns else patterns[0]
    if _DOTTED.fullmatch(str(shape.keywords.get("example"))):
        return "dd.MM.yyyy"
    if isinstance(regex := shape.keywords.get("pattern"), str):
        return next((p for sample, p in _SAMPLES.items() if fits_pattern(regex, sample)), None)
    return None


def written(day: date, moment: datetime | None, shape: SchemaView, pattern: str | None) -> Json:
    """A day alone stands for its start in UTC. Raises ValueError where a time zone is needed."""
    if pattern and pattern != _ISO:
        from babel.dates import format_datetime

        return format_datetime(moment or datetime.combine(day, time()), pattern, locale="en")
    is_number = bool(shape.types & {"integer", "number"}) and "string" not in shape.types
    if not is_number and not shape.is_moment:
        wants_time = moment and not pattern and shape.format != "date"
        return moment.isoformat() if moment and wants_time else day.isoformat()
    if moment and moment.tzinfo is None:
        raise ValueError("it has no time zone")
    instant = moment or datetime.combine(day, time(), UTC)
    if not is_number:
        return instant.isoformat().replace("+00:00", "Z")
    in_milliseconds = re.search(r"milli|\bms\b", shape.description, re.IGNORECASE)
    return round(instant.timestamp() * 1000) if in_milliseconds else int(instant.timestamp())
