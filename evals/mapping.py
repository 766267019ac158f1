"""Scores `alfred map` on the request bodies of public APIs."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from alfred_mapper.jsonl import map_line
from alfred_shared.contracts.mapping import Mapped
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.llm.client import StructuredAnswer
from alfred_shared.schema.pointers import for_every_row
from alfred_shared.schema.view import SchemaView
from evals.apis import labelled_files, operations, spec_path
from evals.command import Json
from evals.report import Count, Percentage, Split, Table

COLUMNS: dict[str, Percentage | Count] = {
    "Cases": Count("cases"),
    "Values": Count("values"),
    "Placed unasked": Percentage("right", "values"),
    "Precision": Percentage("right", "placed"),
    "Wrong placements": Count("wrong", is_fault=True),
    "Rest in the first three": Percentage("offered", "unplaced"),
    "Whole after answers": Percentage("answered", "cases"),
    "Whole with a stand-in LLM": Percentage("with_llm", "cases"),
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
    locale: str | None = None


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


class LabelledLlm:
    """A stand-in that answers the mapper's real prompt from a case's labels."""

    def __init__(self, case: Case) -> None:
        self._right = {for_every_row(at): it for it in case.values for at in it.pointers[:1]}

    async def structured(self, messages: list[Json], *_: object, purpose: str) -> StructuredAnswer:
        answers = [
            {"place": at, "option": str(value.expected) if "stated" in place else value.name}
            for at, place in json.loads(messages[-1]["content"])["places"].items()
            if (value := self._right.get(at))
        ]
        return StructuredAnswer({"answers": answers}, ModelCall(purpose=purpose, model="labels"))


def evaluate(labelled: Iterable[Case]) -> Table:
    """Return the figures for the cases."""
    table = Table("mapping", COLUMNS)
    for case in labelled:
        table.add(case.split, "Business names", *asyncio.run(_measure(case)))
    return table


async def _measure(case: Case) -> tuple[Counter[str], list[str]]:
    first = await _mapped(case)
    counts, misses = score(case, first.body)
    offered = {each.name: [c.value for c in each.candidates[:3]] for each in first.unplaced}
    for value in (value for value in case.values if value.pointers and value.name in offered):
        is_offered = any(for_every_row(at) in offered[value.name] for at in value.pointers)
        counts.update(unplaced=1, offered=is_offered)
        misses += [f"{case.name}: {value.name} is offered {offered[value.name]}"] * (not is_offered)
    other = replace(case, values=[_varied(value) for value in case.values])
    answered = await _mapped(other, pairings=_answers(case, first))
    with_llm = await _mapped(case, llm=LabelledLlm(case))
    for name, again, mapped in (("answered", other, answered), ("with_llm", case, with_llm)):
        figures, left = score(again, mapped.body)
        asked = [q.message for q in mapped.questions if q.reason != "missing"]
        counts[name] = figures["whole"] and not asked
        misses += [f"{name}, {miss}" for miss in (*left, *asked)]
    return counts, misses


async def _mapped(case: Case, llm: Any = None, pairings: Json | None = None) -> Mapped:
    extracted = {value.name: {"value": value.text, "confidence": 0.95} for value in case.values}
    line: Json = {"extracted": extracted, "schema": case.schema, "purpose": case.purpose}
    line |= {"locale": case.locale, "pairings": pairings or {}}
    return await map_line(json.dumps(line).encode(), llm)


def _answers(case: Case, first: Mapped) -> Json:
    """Return what one round of right answers teaches. A wrong placement is never asked about."""
    names = {each.name for each in first.unplaced}
    known = {for_every_row(it.pointers[0]): it for it in case.values if it.pointers}
    asked = {for_every_row(question.pointer) for question in first.questions}
    answered = {at: it for at, it in known.items() if it.name in names or at in asked}
    shape = SchemaView(case.schema)
    listed = {at for at in answered if shape.at(at).choices or shape.at(at).types == {"boolean"}}
    return {
        "fields": {it.name: at for at, it in answered.items()},
        "words": {at: {str(answered[at].text): answered[at].expected} for at in listed},
    }


def _varied(value: Value) -> Value:
    """Return another value, where the text has several words and is sent as it is."""
    is_free = value.text == value.expected and re.search(r"[a-z] \w", str(value.text))
    return replace(value, text=f"{value.text}x", expected=f"{value.text}x") if is_free else value


def score(case: Case, body: Any) -> tuple[Counter[str], list[str]]:
    """Return the counts and misses of one body.

    A placement is wrong if a labelled property holds another value, or another property holds a
    field's value. A schema's default, and what Alfred derives, count neither way.
    """
    shape = SchemaView(case.schema)
    placed = dict(_leaves(body))
    defaults = {at for at, leaf in placed.items() if leaf == shape.at(at).keywords.get("default")}
    wanted = {pointer: value for value in case.values for pointer in value.pointers}
    right = {at for at, value in wanted.items() if _same(placed.get(at), value.expected)}
    wrong = [
        f"{at} holds {leaf!r}"
        for at, leaf in placed.items()
        if at not in right and at not in defaults
        if at in wanted or any(_same(leaf, value.expected) for value in case.values)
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
        placed=len(with_property) - len(left) + len(wrong),
        wrong=len(wrong),
    )
    return counts, [f"{case.name}: {miss}" for miss in (*wrong, *left)]


def _same(value: Any, expected: Any) -> bool:
    return bool(value == expected) and isinstance(value, bool) == isinstance(expected, bool)


def _leaves(value: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) or (
        isinstance(value, list) and value and isinstance(value[0], dict)
    ):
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
