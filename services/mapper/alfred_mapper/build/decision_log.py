"""Collects the decisions, warnings and questions of one mapping."""

from dataclasses import dataclass, field
from typing import Any

from alfred_mapper.build.questions import missing, unfit
from alfred_mapper.convert.casts import CastError
from alfred_mapper.inputs.input_values import Fact
from alfred_mapper.inputs.target_types import ValueType
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.mapping import MappingDecision, Origin, Question

Mark = tuple[int, ...]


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

    def ask_missing(self, pointer: str, expected: ValueType, source: str | None) -> None:
        self.questions.append(missing(pointer, expected, source))

    def ask_invalid(
        self, pointer: str, expected: ValueType, fact: Fact, error: CastError, used: bool = True
    ) -> None:
        """Ask about a value. Unless it is `used`, its field still counts as unplaced."""
        self.used += fact.carries if used else ()
        self.questions.append(unfit(pointer, expected, fact, error))
