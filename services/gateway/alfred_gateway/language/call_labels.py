"""Plain English names for a call and for the values that it sends."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.public import CallRecord
from alfred_shared.contracts.reserved_pointers import part_prefix
from alfred_shared.schema import pointers
from alfred_shared.text.labels import label_of

MAX_LABELS = 200


def call_label(name: str) -> str:
    """Return "Create bill" for `createBill`. A name such as `GET /bills` stays as it is."""
    return label_of(f"/{name}") if re.fullmatch(r"[\w -]+(/\d+)?", name) else name


def value_labels(call: CallRecord) -> dict[str, str]:
    """Return the labels by pointer, except any that would name two values."""
    concepts = {d.pointer: d.concept for d in call.decisions if d.verbatim and d.concept}
    parts = {part_prefix(location): values for location, values in call.parameters.items()}
    leaves = (
        (part, at) for part, value in (parts | {"": call.body}).items() for at in _leaves(value)
    )
    labels = {
        part + at: label_of(at, concepts.get(part + at, "").rpartition(".")[2])
        for part, at in islice(leaves, MAX_LABELS)
        if at
    }
    uses = Counter(labels.values())
    return {pointer: label for pointer, label in labels.items() if uses[label] == 1}


def _leaves(value: Json, pointer: str = "") -> Iterator[str]:
    if not (value and isinstance(value, dict | list)):
        yield pointer
        return
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(member, pointer + pointers.join([key]))
