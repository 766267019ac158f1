"""Settles each open point: by an answer, a sure proposal, the LLM or a person, in that order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from alfred_shared.errors import UsageError

NONE = "none"
"""The answer that says that the API has no such thing."""


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value with its label, the likeliest first."""
    closed: bool = False
    """Only one of the choices will do."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Further answers, each with the choice that it stands for."""
    llm: Literal["decides", "suggests", "never"] = "never"

    def allows(self, answer: str) -> bool:
        return not self.closed or answer == NONE or answer in self.choices or answer in self.aliases


class Settled(NamedTuple):
    value: str
    by: Literal["answer", "proposal", "llm"]


Ask = Callable[[Question, str | None], str | None]
"""Asks a person, with a suggestion. Returns None if they do not know."""
Advise = Callable[[Question], str | None]


@dataclass
class Interview:
    given: Mapping[str, str] = field(default_factory=dict)
    ask: Ask | None = None
    advise: Advise | None = None
    settled: dict[str, Settled] = field(default_factory=dict)
    open: dict[str, Question] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the user should know of the profile."""
    keys: list[str] = field(default_factory=list)
    """Every key that has come up."""
    prefix: str = ""

    def settle(
        self, question: Question, proposal: str | None = None, *, needed: bool = True
    ) -> str | None:
        """Return the value, or None. A person is asked only for what is `needed`."""
        key, question = question.key, replace(question, key=_under(self.prefix, question.key))
        self.keys.append(question.key)
        if found := self._find(question, proposal, needed):
            if found.value not in question.choices:
                found = found._replace(value=question.aliases.get(found.value, found.value))
            self.settled[question.key] = found
            return None if found.value == NONE else found.value
        if needed:
            self.open[key] = question
        return None

    def aside(self, prefix: str, defaults: Mapping[str, str]) -> "Interview":
        """Return an interview that asks nobody, and whose keys are listed here under `prefix`."""
        given = {_under(prefix, key): value for key, value in defaults.items()} | {**self.given}
        return Interview(given, settled=self.settled, keys=self.keys, prefix=prefix)

    def _find(self, question: Question, proposal: str | None, needed: bool) -> Settled | None:
        if given := self.given.get(question.key):
            if not question.allows(given):
                listed = ", ".join(list(question.choices)[:10])
                message = f"{question.key} cannot be {given!r}. Its choices begin with {listed}."
                raise UsageError("bad_answer", message)
            return Settled(given, "answer")
        if proposal is not None:
            return Settled(proposal, "proposal")
        person = self.ask if needed else None
        wanted = question.llm == "decides" or (question.llm == "suggests" and person)
        advice = self.advise(question) if self.advise and wanted and question.choices else None
        if person:
            return Settled(answer, "answer") if (answer := person(question, advice)) else None
        return Settled(advice, "llm") if advice else None


def _under(prefix: str, key: str) -> str:
    return f"{prefix}/{key.removeprefix('/')}" if prefix else key


def only(values: list[str]) -> str | None:
    """Return the one value, or None if there are none or several."""
    return values[0] if len(set(values)) == 1 else None
