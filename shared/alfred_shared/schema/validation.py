"""JSON Schema validation that is exact for decimals and follows no external reference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.composition import NOT_CONSTRAINTS, or_null

if TYPE_CHECKING:
    from jsonschema import FormatChecker, ValidationError

MAX_FAULTS = 50
MAX_MESSAGE_CHARACTERS = 200

_ONE_SCHEMA = ("items", "additionalProperties", "not", "if", "then", "else", "contains")
_SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SCHEMA_MAPS = ("properties", "patternProperties", "$defs", "definitions", "schemas")
_INERT = frozenset(NOT_CONSTRAINTS)
_INERT_OR_TYPE = _INERT | {"type", "format"}
_INERT_OR_ANY_OF = _INERT | {"anyOf"}
_STOCK_FORMATS = ("email", "uuid", "ipv4", "ipv6")
_CHECKED_FORMATS = (*_STOCK_FORMATS, "date", "date-time")
_TYPE_NAMES = {
    str: ("string",),
    int: ("integer", "number"),
    float: ("number",),
    bool: ("boolean",),
    type(None): ("null",),
}
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)")


@dataclass(frozen=True, slots=True)
class SchemaViolation:
    pointer: str
    """Points to the invalid value or, for `required`, to the missing one."""
    keyword: str
    message: str
    limit: str = ""
    """What the keyword allows: a bound, a pattern, or the values of an enumeration."""


def modernised(schema: Json) -> Json:
    """Return a copy with OpenAPI 3.0's `nullable` and boolean bounds converted to 2020-12."""
    if not isinstance(schema, dict):
        return schema
    new = {key: value for key, value in schema.items() if key != "$schema"}
    if isinstance(new.get("items"), list):
        new["prefixItems"] = new.pop("items")
    for key, value in new.items():
        if key in _ONE_SCHEMA or key == "components":
            new[key] = modernised(value)
        elif key in _SCHEMA_LISTS and isinstance(value, list):
            new[key] = [modernised(member) for member in value]
        elif key in _SCHEMA_MAPS and isinstance(value, dict):
            new[key] = {name: modernised(member) for name, member in value.items()}
    for strict, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(new.get(strict), bool) and new.pop(strict) and bound in new:
            new[strict] = new.pop(bound)
    if isinstance(new.get("required"), bool):
        del new["required"]
    return or_null(new) if new.pop("nullable", False) is True else new


def _multiple_of(_: Any, step: Json, value: Json, __: Json) -> Iterator["ValidationError"]:
    from jsonschema import ValidationError

    if type(value) in (int, float) and step and Fraction(repr(value)) % Fraction(repr(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _properties(validator: Any, members: Json, value: Json, _: Json) -> Iterator["ValidationError"]:
    """Validate `properties`, with a fast path for those that state only a type."""
    for name, member in value.items() if isinstance(value, dict) else ():
        if name in members and not _plainly_fits(member, members[name]):
            yield from validator.descend(member, members[name], path=name, schema_path=name)


def _plainly_fits(value: Json, schema: Json) -> bool:
    if not isinstance(schema, dict):
        return False
    if "anyOf" in schema:
        return _INERT_OR_ANY_OF.issuperset(schema) and _plainly_fits(value, schema["anyOf"][0])
    kinds = schema.get("type")
    if not _INERT_OR_TYPE.issuperset(schema) or schema.get("format") in _CHECKED_FORMATS:
        return False
    names = _TYPE_NAMES.get(type(value), ())
    return any(kind in names for kind in kinds) if isinstance(kinds, list) else kinds in names


def _pattern(_: Any, pattern: Json, value: Json, __: Json) -> Iterator["ValidationError"]:
    from jsonschema import ValidationError

    if isinstance(value, str) and not fits_pattern(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def fits_pattern(pattern: str, text: str) -> bool:
    """Return whether the text matches. A pattern that Python cannot compile accepts any text."""
    try:
        return re.search(pattern, text) is not None
    except re.error:
        return True


@cache
def _formats() -> "FormatChecker":
    from jsonschema import FormatChecker

    checker = FormatChecker(_STOCK_FORMATS)

    @checker.checks("date", ValueError)
    def is_date(value: object) -> bool:
        return not isinstance(value, str) or date.fromisoformat(value).isoformat() == value

    @checker.checks("date-time", ValueError)
    def is_moment(value: object) -> bool:
        if not isinstance(value, str):
            return True
        return bool(_MOMENT.fullmatch(value) and datetime.fromisoformat(value.upper()))

    return checker


@cache
def _dialect() -> Any:
    from jsonschema import Draft202012Validator, validators

    keywords = {"multipleOf": _multiple_of, "pattern": _pattern, "properties": _properties}
    return validators.extend(Draft202012Validator, keywords)  # type: ignore[no-untyped-call]


class Validator:
    """Build one per schema and keep it. A `$ref` to another file or host is refused."""

    def __init__(self, schema: Json) -> None:
        from referencing import Registry

        self.schema = modernised(schema)
        self._compiled = _dialect()(self.schema, registry=Registry(), format_checker=_formats())

    def faults(self, value: Json) -> list[SchemaViolation]:
        """Return the validation errors of `value`; none if it is valid."""
        from jsonschema.exceptions import UnknownType
        from referencing.exceptions import Unresolvable

        found: dict[SchemaViolation, None] = {}
        try:
            for error in self._compiled.iter_errors(value):
                found.update(dict.fromkeys(_faults(error)))
                if len(found) >= MAX_FAULTS:
                    break
        except Unresolvable as error:
            message = f"The schema refers to {error.ref!r}, which is not part of it."
            raise Refused("bad_schema", message) from error
        except RecursionError as error:
            raise Refused("too_deep", "The value or its schema is nested too deeply.") from error
        except (UnknownType, LookupError, TypeError, AttributeError, re.error) as error:
            raise Refused("bad_schema", "The schema is not valid JSON Schema.") from error
        return list(found)


def _faults(error: "ValidationError") -> Iterator[SchemaViolation]:
    pointer, keyword = pointers.join(error.absolute_path), str(error.validator)
    if keyword == "required":
        required: Json = error.validator_value
        present: Json = error.instance
        for name in required:
            if name not in present:
                yield SchemaViolation(
                    pointer + pointers.join([name]), keyword, "a value is required"
                )
    elif closest := _closest_branch(error):
        for inner in closest:
            yield from _faults(inner)
    else:
        allowed = error.validator_value
        limit = ", ".join(map(str, allowed)) if isinstance(allowed, list) else str(allowed)
        yield SchemaViolation(pointer, keyword, _shortened(error.message), _shortened(limit))


def _closest_branch(error: "ValidationError") -> list["ValidationError"]:
    """Return the errors of the failed alternative that was most likely meant."""
    branches: dict[object, list[ValidationError]] = {}
    for inner in error.context or ():
        branches.setdefault(inner.relative_schema_path[0], []).append(inner)

    def distance(faults: list["ValidationError"]) -> tuple[bool, bool, int]:
        other_type = any(f.validator == "type" and not f.relative_path for f in faults)
        return other_type, any(f.validator in ("const", "enum") for f in faults), len(faults)

    return min(branches.values(), key=distance, default=[])


def _shortened(message: str) -> str:
    half = MAX_MESSAGE_CHARACTERS // 2
    return message if len(message) <= 2 * half else f"{message[:half]} … {message[-half:]}"
