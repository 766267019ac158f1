"""Serialises parameter values in OpenAPI's styles."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from urllib.parse import quote

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Parameter

Escape = Callable[[str], str]
Pair = tuple[str, str]

_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
# Even under allowReserved, `#`, `&`, `+` and `;` are escaped: they would change the query itself.
_RESERVED = ":/?@!$'()*,="
# RFC 6265's cookie-octet, less the percent sign.
_COOKIE_SAFE = "!#$&'()*+/:<=>?@[]^`{|}"


def compact_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def text(value: Json) -> str:
    """Format a scalar as JSON does, but never with an exponent. Nested values become JSON."""
    if isinstance(value, str):
        return value
    spelled = compact_json(value)
    return format(Decimal(spelled), "f") if isinstance(value, float) else spelled


def escaped(value: str) -> str:
    return quote(value, safe="")


def cookie_escaped(value: str) -> str:
    return quote(value, safe=_COOKIE_SAFE)


def in_path(parameter: Parameter, value: Json) -> str:
    value, name = _content(parameter, value), escaped(parameter.name)
    if parameter.style == "matrix":
        pairs = named(parameter, value, escaped) or [(name, "")]
        return "".join(f";{key}={item}" if item else f";{key}" for key, item in pairs)
    if parameter.style == "label":
        return "." + _joined(value, parameter.explode, "." if parameter.explode else ",", escaped)
    return _joined(value, parameter.explode, _delimiter(parameter, escaped), escaped)


def in_header(parameter: Parameter, value: Json) -> str:
    value = _content(parameter, value)
    return _joined(value, parameter.explode, _delimiter(parameter, str), str)


def in_query(parameter: Parameter, value: Json) -> list[Pair]:
    safe = _RESERVED if parameter.allow_reserved else ""
    return named(parameter, _content(parameter, value), lambda item: quote(item, safe=safe))


def in_cookie(parameter: Parameter, value: Json) -> list[Pair]:
    return named(parameter, _content(parameter, value), cookie_escaped)


def named(parameter: Parameter, value: Json, escape: Escape, names: Escape = escaped) -> list[Pair]:
    """Return the escaped name and value pairs for the form style and its relatives."""
    if parameter.style == "deepObject":
        return [(names(key), escape(item)) for key, item in _bracketed(parameter.name, value)]
    if value is None or value == [] or value == {}:
        return []
    name = names(parameter.name)
    if parameter.explode and isinstance(value, dict):
        return [
            (names(key), escape(text(item)))
            for key, member in value.items()
            for item in _items(member)
        ]
    if parameter.explode:
        return [(name, escape(text(item))) for item in _items(value)]
    return [(name, _joined(value, False, _delimiter(parameter, escape), escape))]


def _content(parameter: Parameter, value: Json) -> Json:
    if parameter.media_type is None:
        return value
    return compact_json(value) if "json" in parameter.media_type else text(value)


def _delimiter(parameter: Parameter, escape: Escape) -> str:
    return escape(_DELIMITERS[parameter.style]) if parameter.style in _DELIMITERS else ","


def _items(value: Json) -> list[Json]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def _joined(value: Json, explode: bool, delimiter: str, escape: Escape) -> str:
    if not isinstance(value, dict):
        return delimiter.join(escape(text(item)) for item in _items(value))
    between = "=" if explode else delimiter
    return delimiter.join(
        escape(key) + between + escape(text(item))
        for key, item in value.items()
        if item is not None
    )


def _bracketed(name: str, value: Json) -> Iterator[Pair]:
    """Flatten a value for `deepObject`, at any depth, with lists indexed like objects."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item)
    elif value is not None:
        yield name, text(value)
