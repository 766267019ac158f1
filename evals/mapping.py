"""Scores `alfred map` on the request bodies of public APIs."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals.apis import labelled_files, operations, spec_path
from evals.command import Json, alfred
from evals.report import Count, Percentage, Split, Table

COLUMNS: dict[str, Percentage | Count] = {
    "Cases": Count("cases"),
    "Cases right": Percentage("whole", "cases"),
    "Values": Count("values"),
    "Values right": Percentage("right", "values"),
    "Wrong placements": Count("wrong", is_fault=True),
}


@dataclass(frozen=True)
class Value:
    name: str
    text: str
    pointers: list[str]
    """Any of these properties is right. Empty if the body has none for it."""
    expected: Any


@dataclass(frozen=True)
class Case:
    name: str
    split: Split
    schema: Json
    purpose: str
    values: list[Value]


def cases() -> Iterator[Case]:
    """Yield the labelled cases. A line has an operation, then its values."""
    for api, split, lines in labelled_files("mapping"):
        spec = json.loads(spec_path(api).read_bytes())
        known = operations(spec)
        for number, (name, *cells) in enumerate(lines, 1):
            operation = known[name][1]
            schema = _inlined(operation["requestBody"], spec)["content"]["application/json"][
                "schema"
            ]
            purpose = f"{name} {operation.get('summary', '')}"
            yield Case(f"{api}.txt:{number}", split, schema, purpose, list(map(parse_value, cells)))


def parse_value(cell: str) -> Value:
    """Parse `NAME: TEXT > POINTER,POINTER = JSON`. Without JSON, the text itself is expected."""
    field, _, target = cell.partition(" > ")
    name, _, text = field.partition(": ")
    pointers, _, expected = target.partition(" = ")
    listed = [f"/{pointer}" for pointer in pointers.split(",") if pointer]
    return Value(name, text, listed, json.loads(expected) if expected else text)


def evaluate(folder: Path) -> Table:
    """Return the figures for all labelled cases."""
    table, labelled, stdin = Table("mapping", COLUMNS), list(cases()), ""
    for case in labelled:
        extracted = {value.name: {"value": value.text, "confidence": 0.95} for value in case.values}
        line = {"extracted": extracted, "schema": case.schema, "purpose": case.purpose}
        stdin += json.dumps(line) + "\n"
    results = alfred(folder, "map", stdin=stdin, results=len(labelled))
    for case, result in zip(labelled, results, strict=True):
        table.add(case.split, "Business names", *score(case, result["body"]))
    return table


def score(case: Case, body: Any) -> tuple[Counter[str], list[str]]:
    """Return the counts and misses of one body.

    A placement is wrong if a labelled property holds another value, or another property holds a
    field's value. What Alfred derives, such as a first name from a name, counts neither way.
    """
    placed = dict(_leaves(body))
    wanted = {pointer: value for value in case.values for pointer in value.pointers}
    right = {at for at, value in wanted.items() if _same(placed.get(at), value.expected)}
    wrong = [
        f"{at} holds {leaf!r}"
        for at, leaf in placed.items()
        if at not in right
        and (at in wanted or any(_same(leaf, value.expected) for value in case.values))
    ]
    with_property = [value for value in case.values if value.pointers]
    left = [
        f"{it.name} is not at {it.pointers[0]}"
        for it in with_property
        if not right & {*it.pointers}
    ]
    counts = Counter(
        cases=1,
        whole=not wrong and not left,
        values=len(with_property),
        right=len(with_property) - len(left),
        wrong=len(wrong),
    )
    return counts, [f"{case.name}: {miss}" for miss in (*wrong, *left)]


def _same(value: Any, expected: Any) -> bool:
    return bool(value == expected) and isinstance(value, bool) == isinstance(expected, bool)


def _leaves(value: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(child, f"{pointer}/{key}")
    elif value is not None:
        yield pointer, value


def _inlined(node: Any, spec: Json, within: tuple[str, ...] = ()) -> Any:
    """Return the node with each reference replaced by its target, and a circular one by `{}`."""
    if isinstance(node, list):
        return [_inlined(child, spec, within) for child in node]
    if not isinstance(node, dict):
        return node
    if not isinstance(reference := node.get("$ref"), str):
        return {key: _inlined(child, spec, within) for key, child in node.items()}
    target: Any = spec
    for key in reference.split("/")[1:]:
        target = target[int(key) if isinstance(target, list) else key]
    return {} if reference in within else _inlined(target, spec, (*within, reference))
