"""The questions that several stages ask: about a document's field or type, or the operation."""

from collections.abc import Iterable
from typing import Literal

from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.fields import FieldType
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.reserved_pointers import FIELDS, OPERATION
from alfred_shared.doctypes.base import KIND, DocumentType
from alfred_shared.schema import pointers
from alfred_shared.text.labels import label_of


def ask_field(
    move: Move,
    field: str,
    message: str,
    reason: Literal["missing", "uncertain"] = "missing",
    value: Json = None,
) -> Question:
    """Return the question about `field`, a pointer such as `/line_items/0/quantity`."""
    return Question(
        pointer=FIELDS + field,
        reason=reason,
        message=message,
        label=label_of(field),
        type=_type_of(move, field),
        value=value,
        field=field,
    )


def ask_type(message: str, read: DocumentType, choices: Iterable[DocumentType]) -> Question:
    """Return the question for the document's type, which was `read` as one of the choices."""
    return Question(
        pointer=f"{FIELDS}/{KIND.name}",
        reason="choice",
        message=message,
        label="Document type",
        type="choice",
        value=read.name,
        candidates=tuple(Candidate(value=each.name, label=each.label) for each in choices),
        field=f"/{KIND.name}",
    )


def ask_operation(message: str, choices: tuple[Candidate, ...] | None = None) -> Question:
    """Return the question for the operation. Without `choices`, the chosen one has no values."""
    return Question(
        pointer=OPERATION,
        reason="missing" if choices is None else "choice",
        message=message,
        label="Operation",
        candidates=choices or (),
    )


def _type_of(move: Move, field: str) -> FieldType:
    name, *cell = pointers.split(field)
    wanted = next((each for each in move.route.wanted if each.name == name), None)
    if wanted and cell[1:]:
        wanted = next((column for column in wanted.fields if column.name == cell[1]), None)
    return wanted.type if wanted else "text"
