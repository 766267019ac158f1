"""Checks a value that the caller stated whole. Only pins change it."""

from collections.abc import Iterator

from alfred_mapper.build.decision_log import DecisionLog
from alfred_mapper.convert.casts import Caster, CastError
from alfred_mapper.doctypes.trade.derivations import Header
from alfred_mapper.doctypes.trade.properties import holds_lines
from alfred_mapper.inputs.input_values import Fact, Facts
from alfred_mapper.inputs.target_fields import Property, properties_of
from alfred_mapper.inputs.target_types import value_type_of
from alfred_mapper.matching.plan import Plan
from alfred_shared import values
from alfred_shared.concepts import Meaning, is_party_fact
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.mapping import MappingDecision, Origin, Target
from alfred_shared.doctypes.trade.sent import CELL
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView

MAX_DEPTH = 64
_NO_MEANING = Meaning(frozenset())


def given_body(
    shape: SchemaView, properties: list[Property], facts: Facts, target: Target, log: DecisionLog
) -> Json:
    assert target.given is not None
    body, origins = target.given.value, dict[str, Origin]()
    if target.given.later:
        log.excused.append(("", None))
    if target.required_only:
        body = _as_parameters(body, shape)
    caster = Caster(Header(facts, Plan(), {}), None)
    for key, pin in sorted(target.pins.items()):
        for pointer in _expanded(body, pointers.split(key), ""):
            fact = Fact(pin.value, pin.origin, exact=pin.origin != "person")
            value, form = pin.value, value_type_of(shape.at(pointer), _NO_MEANING)
            try:
                if pin.later:
                    log.excused.append((pointer, None))
                elif value is not None:
                    value = caster.cast(fact, form, literal=True).value
                body, origins[pointer] = pointers.replaced(body, pointer, value), pin.origin
            except CastError as error:
                log.ask_invalid(pointer, form, fact, error)
            except KeyError:
                log.ask_invalid(pointer, form, fact, CastError("invalid", "there is no such row"))
    _record(body, properties, origins, target.given.origin, log)
    return body


def _expanded(value: Json, tokens: list[str], pointer: str) -> Iterator[str]:
    if EVERY_ROW not in tokens:
        yield pointer + pointers.join(tokens)
        return
    star = tokens.index(EVERY_ROW)
    path = pointers.join(tokens[:star])
    rows = pointers.find(value, path)
    for index, row in enumerate(rows if isinstance(rows, list) else ()):
        yield from _expanded(row, tokens[star + 1 :], f"{pointer}{path}/{index}")


def _as_parameters(value: Json, shape: SchemaView, depth: int = 0) -> Json:
    """Return parameters in their schema's types. On the wire, `5` and `"5"` are the same."""
    if depth > MAX_DEPTH:
        return value
    if isinstance(value, dict):
        members = shape.members
        return {
            k: _as_parameters(v, members.get(k) or SchemaView(), depth + 1)
            for k, v in value.items()
        }
    if shape.types == {"array"} and value is not None:
        items = value if isinstance(value, list) else [value]
        return [_as_parameters(item, shape.items, depth + 1) for item in items]
    types = shape.types.union(*(branch.types for branch in shape.branches))
    number = values.to_decimal(value)
    if isinstance(value, str) and "string" not in types:
        if number is not None and types & {"integer", "number"}:
            is_exact = values.to_decimal(float(number)) == number
            return int(number) if "." not in value else float(number) if is_exact else value
        if "boolean" in types and value in ("true", "false"):
            return value == "true"
    if types == {"string"} and (number is not None or isinstance(value, bool)):
        return value if isinstance(value, str) else str(value).lower()
    return value


def _is_line_table(prop: Property) -> bool:
    return prop.shape.is_table and holds_lines(prop.name, prop.shape)


def _record(
    body: Json,
    properties: list[Property],
    origins: dict[str, Origin],
    origin: Origin,
    log: DecisionLog,
) -> None:
    """Log one decision for each single value, with its concept, so that amount limits apply."""
    by_path = {prop.path: prop for prop in properties}
    rows = [(*prop.path, EVERY_ROW) for prop in properties if _is_line_table(prop)]
    for row in rows:
        cells = properties_of(by_path[row[:-1]].shape.items, column=True)
        by_path |= {row + cell.path: cell for cell in cells}
    pending: list[tuple[str, tuple[str, ...], Json, Origin]] = [("", (), body, origin)]
    currency = None
    minor = []
    while pending:
        pointer, path, value, source = pending.pop()
        source = origins.get(pointer, source)
        if len(path) > MAX_DEPTH:
            raise Refused("too_deep", f"A value may be nested {MAX_DEPTH} levels deep.")
        if isinstance(value, dict | list) and (value or not path):
            members = list(value.items() if isinstance(value, dict) else enumerate(value))
            pending += [
                (
                    pointer + pointers.join([k]),
                    (*path, k if isinstance(k, str) else EVERY_ROW),
                    v,
                    source,
                )
                for k, v in reversed(members)
            ]
            continue
        prop = None if isinstance(value, dict | list) else by_path.get(path)
        concept = prop.meaning.concept if prop and not is_party_fact(prop.meaning.concept) else None
        currency = str(value).upper() if concept == "currency" else currency
        if prop and concept and value_type_of(prop.shape, prop.meaning).minor:
            minor.append(len(log.decisions))
        if concept != "currency" and any(path[: len(row)] == row for row in rows):
            concept = CELL + (concept or "other")  # Every row counts, whatever it holds.
        log.decisions.append(
            MappingDecision(
                pointer=pointer,
                value=value,
                source=source,
                rule="given",
                confidence=1,
                concept=concept,
            )
        )
    for index in minor:
        log.decisions[index] = log.decisions[index].but(scale=values.minor_digits(currency))
