"""Fits the mapper's weights on the development cases: `python -m evals mapping --fit`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from alfred_mapper.inputs.field_names import FieldName
from alfred_mapper.inputs.input_values import Facts
from alfred_mapper.inputs.target_fields import Property, properties_of
from alfred_mapper.mapper import Mapper, MappingTask
from alfred_mapper.matching.candidates import MatchContext
from alfred_mapper.matching.features import Features
from alfred_mapper.matching.scorer import WEIGHTS_FILE, candidates
from alfred_shared.contracts.fields import Field, stated
from alfred_shared.contracts.mapping import Target
from alfred_shared.doctypes import default_type, fields_of
from alfred_shared.schema import pointers
from alfred_shared.schema.pointers import for_every_row
from alfred_shared.schema.view import SchemaView
from evals.apis import DATA
from evals.command import Json
from evals.mapping import cases
from evals.report import Split
from tools.softmax import Example, fit_softmax

SHRINKAGE = 0.3
_NEAR_RULES = ("any_property", "read_and_alike", "stands_in", "same_columns")
"""The features that are hardly shrunk: the intercept, and those that are seldom wrong."""
_CELL = re.compile(r'([\w.]+)(\*?)(?::(\w+))?(?: "(.*)")?(?: > (\w+))?')
_ROW = {"description": {"type": "string"}, "quantity": {"type": "number"}}
_TYPES: dict[str | None, Json] = {
    None: {"type": "string"},
    "date": {"type": "string", "format": "date"},
    "table": {"type": "array", "items": {"type": "object", "properties": _ROW}},
}


@dataclass(frozen=True)
class Labelled:
    names: list[FieldName]
    properties: list[Property]
    context: MatchContext
    right: dict[str, list[str]]
    """The pointers of each field's right properties."""


def forms() -> Iterator[Labelled]:
    for case in (case for case in cases() if case.split is Split.DEVELOPMENT):
        facts = Facts({value.name: Field(value=value.text) for value in case.values}, None)
        mapper = Mapper(case.schema)
        context = mapper.context(MappingTask(facts, Target(schema_hash=""), case.purpose))
        names = [FieldName(key) for key in facts.keys if not key.sources]
        right = {value.name: list(map(for_every_row, value.pointers)) for value in case.values}
        yield Labelled(names, mapper.properties, context, right)


def invoices() -> Iterator[Labelled]:
    """Yield each sketch of `invoice_bodies.txt` with read fields, and with callers' wordings."""
    lines = (DATA / "invoice_bodies.txt").read_text("utf-8").splitlines()
    wordings = [line[2:].split(" | ") for line in lines if line.startswith("= ")]
    examples = {field: json.loads(value) for field, value, *_ in wordings}
    wanted = fields_of(default_type())
    columns = {column.name for field in wanted for column in field.fields}
    for number, line in enumerate(line for line in lines if not line.startswith(("#", "= "))):
        is_row = line.startswith("row ")
        schema, right = _sketched(line.removeprefix("row "))
        properties = properties_of(SchemaView(schema), column=is_row)
        present = {*(columns if is_row else (field.name for field in wanted)), *right}
        fields = {name: stated(examples[name], "layout") for name in sorted(present)}
        yield Labelled(_names(fields, is_row), properties, MatchContext("seller"), right)
        for turn in (number, number + 1):
            said = {f: names[turn % len(names)] for f, _, *names in wordings if f in present}
            fields = {name: Field(value=examples[field]) for field, name in said.items()}
            renamed = {said[field]: at for field, at in right.items()}
            yield Labelled(_names(fields, is_row), properties, MatchContext("seller"), renamed)


def _names(fields: dict[str, Field], is_row: bool) -> list[FieldName]:
    return [FieldName(key, is_row) for key in Facts(fields, None).keys if not key.sources]


def _sketched(line: str) -> tuple[Json, dict[str, list[str]]]:
    schema: Json = {}
    right = {}
    for cell in line.split(" | "):
        match = _CELL.fullmatch(cell)
        assert match, cell
        path, required, kind, description, field = match.groups()
        node = schema
        for name in path.split("."):
            node.setdefault("required", []).extend([name] if required else [])
            node = node.setdefault("properties", {}).setdefault(name, {})
        node |= _TYPES.get(kind, {"type": kind}) | {"description": description or ""}
        if field:
            right[field] = [pointers.join(path.split("."))]
    return schema, right


def fitted(labelled_bodies: Iterable[Labelled]) -> dict[str, float]:
    """Return the weights of a softmax regression over each field's properties and "none".

    The mapper gives a property to its best field first, and the others never see it. So a second
    fit leaves out the candidates that, by the first, a better field has rightly taken.
    """
    bodies = [rows_of(labelled) for labelled in labelled_bodies]
    penalty = np.array([SHRINKAGE / (30 if n in _NEAR_RULES else 1) for n in Features._fields])
    weights = np.zeros(len(penalty))
    for _ in range(2):
        examples = []
        for fields in bodies:
            holder = {at: row @ weights for rows in fields for at, row, right in rows if right}
            for rows in fields:
                kept = [(r, ok) for at, r, ok in rows if ok or r @ weights >= holder.get(at, -99)]
                right = [ok for _, ok in kept]
                features = np.array([*(row for row, _ in kept), np.zeros(len(penalty))])
                examples.append(Example(features, np.array([*right, not any(right)])))
        weights = fit_softmax(examples, penalty)
    return {name: round(float(w), 2) for name, w in zip(Features._fields, weights, strict=True)}


def rows_of(labelled: Labelled) -> list[list[tuple[str, np.ndarray, bool]]]:
    """Return, for each field, its candidates' pointers and features, and which are right."""
    return [
        [
            (pointer, np.array(features, dtype=float), pointer in labelled.right.get(name.id, ()))
            for pair, _, features in candidates(
                name, labelled.properties, labelled.context, related_only=name.is_read
            )
            for pointer in [pointers.join(pair.prop.path)]
        ]
        for name in labelled.names
    ]


def fit() -> None:
    WEIGHTS_FILE.write_text(json.dumps(fitted([*forms(), *invoices()]), indent=2) + "\n")
