"""Plain English names for a call and for the values that it sends and gets."""

import re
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
    """Return the labels of the first values by their pointers."""
    concepts = {d.pointer: d.concept for d in call.decisions if d.verbatim and d.concept}
    parts = {part_prefix(location): values for location, values in call.parameters.items()}
    leaves = (
        (part, at) for part, value in (parts | {"": call.body}).items() for at in _leaves(value)
    )
    return {
        part + at: label_of(at, concepts.get(part + at, "").rpartition(".")[2])
        for part, at in islice(leaves, MAX_LABELS)
        if at
    }


def column_labels(call: CallRecord) -> dict[str, str]:
    """Return the labels of the first members in a read's reply, by `/@reply/NAME`."""
    body = call.reply.body if call.reply and not call.write else None
    names = {at[at.rfind("/") :] for at in islice(_leaves(body), MAX_LABELS) if at}
    return {f"/@reply{name}": label_of(name) for name in sorted(names) if not name[1:].isdecimal()}


def _leaves(value: Json, pointer: str = "") -> Iterator[str]:
    if not (value and isinstance(value, dict | list)):
        yield pointer
        return
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(member, pointer + pointers.join([key]))
