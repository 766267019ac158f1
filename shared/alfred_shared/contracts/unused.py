"""The one question for a part of a request that the call does not use: words, key, file or fact."""

from collections.abc import Sequence
from typing import Literal

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.reserved_pointers import IGNORE, UNUSED
from alfred_shared.schema import pointers

RequestPart = Literal["words", "data", "files", "facts"]


def unused_pointer(part: RequestPart, name: str = "") -> str:
    """Return a pointer such as `/@unused/words` or `/@unused/data/amout`."""
    return UNUSED + pointers.join([part, name] if name else [part])


def unused_question(
    pointer: str, label: str, message: str, value: Json, uses: Sequence[Candidate] = ()
) -> Question:
    """Return the question, which offers the other `uses` first and `IGNORE` last."""
    candidates = (*uses, Candidate(value=IGNORE, label="Go on without it"))
    return Question(
        pointer=pointer,
        reason="unused",
        message=message,
        label=label,
        type="choice",
        value=value,
        candidates=candidates,
    )
