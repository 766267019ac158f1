"""Collects the decisions, warnings and questions of one mapping."""

import reprlib
from dataclasses import dataclass, field
from typing import Any

from alfred_mapper.convert.casts import CastError
from alfred_mapper.inputs.input_values import Fact
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import MappingDecision, Origin, Question

BODY = "The body"
"""How a question begins that is about the whole value."""

Mark = tuple[int, ...]

_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


def quoted(value: Json) -> str:
    return _SHORT.repr(value)


@dataclass(slots=True)
class DecisionLog:
    decisions: list[MappingDecision] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    excused: list[tuple[str, str | None]] = field(default_factory=list)
    """Pointers with the keyword that validation may ignore there. None is any, and all below."""
    used: list[str] = field(default_factory=list)
    """The pointers of the fields that were sent, asked about, or overruled by a person."""

    @property
    def _lists(self) -> tuple[list[Any], ...]:
        return self.decisions, self.warnings, self.questions, self.excused, self.used

    def mark(self) -> Mark:
        return tuple(map(len, self._lists))

    def take_back(self, mark: Mark) -> "DecisionLog":
        """Remove and return what came after `mark`."""
        taken = DecisionLog(*(each[start:] for each, start in zip(self._lists, mark, strict=True)))
        for each, start in zip(self._lists, mark, strict=True):
            del each[start:]
        return taken

    def add(self, other: "DecisionLog") -> None:
        for ours, theirs in zip(self._lists, other._lists, strict=True):
            ours += theirs

    def settle(self, pointer: str, value: Json, source: Origin, rule: str) -> Json:
        """Note a value that no field gave, and return it."""
        self.decisions.append(
            MappingDecision(pointer=pointer, value=value, source=source, rule=rule, confidence=1)
        )
        return value

    def ask_missing(self, pointer: str, choices: tuple[Json, ...], source: str | None) -> None:
        self.questions.append(
            Question(
                pointer=pointer,
                reason="missing",
                message=f"{pointer or BODY} is required, and nothing supplies it.",
                candidates=candidates(choices),
                field=source,
            )
        )

    def ask_invalid(self, pointer: str, fact: Fact, error: CastError, used: bool = True) -> None:
        """Ask about a value. Unless it is `used`, its field still counts as unplaced."""
        self.used += fact.carries if used else ()
        trouble = "is unclear" if fact.value is None else f"cannot take {quoted(fact.value)}"
        self.questions.append(
            Question(
                pointer=pointer,
                reason=error.reason,
                message=f"{pointer} {trouble}: {error.why}.",
                value=fact.value,
                candidates=candidates(error.candidates),
                field=fact.field,
            )
        )


def candidates(choices: tuple[Json, ...]) -> tuple[Candidate, ...]:
    return tuple(Candidate(value=choice, label=str(choice)) for choice in choices[:30])
