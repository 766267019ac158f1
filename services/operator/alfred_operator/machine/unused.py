"""Decides whether a part of a request may stay unused, by the profile, an answer or a memory."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from alfred_operator.machine.transition import Memory, Move
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.reserved_pointers import UNUSED
from alfred_shared.schema import pointers
from alfred_shared.storage.memories import wording_key

_LASTING = (f"{UNUSED}/facts/", f"{UNUSED}/data/", f"{UNUSED}/words/")


def still_open(move: Move, questions: Iterable[Question]) -> tuple[Question, ...]:
    """Return the `unused` questions that neither the profile nor an answer has settled."""
    return tuple(question for question in questions if not _is_ignored(move, question.pointer))


def is_lasting(pointer: str) -> bool:
    """Return whether an answer at this pointer holds for later runs of the operation."""
    return pointer.startswith(_LASTING)


def remember_ignored(move: Move, pointer: str, by: str) -> None:
    move.memories.append(Memory("ignored", move.route.api, _key(move, pointer), True, by))


def _is_ignored(move: Move, pointer: str) -> bool:
    name = pointers.split(pointer)[-1].casefold()
    patterns = move.profile.ignore.get(move.route.name, ())
    if pointer.startswith(f"{UNUSED}/files/"):  # A key's `invoice*` must not drop `invoice.pdf`.
        patterns = tuple(pattern for pattern in patterns if "." in pattern)
    if pointer in move.step.ignored or any(fnmatchcase(name, p.casefold()) for p in patterns):
        return True
    return is_lasting(pointer) and move.recall("ignored", _key(move, pointer)) is not None


def _key(move: Move, pointer: str) -> str:
    _, part, name = pointers.split(pointer)
    if part == "words":  # "Not" may be idle in one wording, and forbid the call in the next.
        name = f"{name[:200]} in {wording_key(move.run.start.intent)}"
    return f"{part}:{move.route.name}:{name[:400]}"
