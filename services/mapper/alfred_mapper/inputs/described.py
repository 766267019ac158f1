"""What a property's description and its neighbours say, before its meaning is worked out."""

import re
from functools import cached_property, lru_cache

from alfred_shared.concepts import PARTY_TERMS, Terms, clauses, meaning_of, terms_of
from alfred_shared.schema.leaves import EVERY_ROW, Leaf
from alfred_shared.text.normalise import compact

_AFTER_SUBJECT = re.compile(r"[.,;:(\n]| (?:for|on|at|to|in|as|that|which|when|if|used|shown) ")


class Described(Leaf):
    @property
    def alone(self) -> bool:
        return len(self.siblings) == 1

    @cached_property
    def holder(self) -> Leaf:
        """The `date` of `{"date": {"value": …}}`; else itself. A party's `value` is its key."""
        is_boxed = self.alone and self.name.lower() == "value" and len(self.path) > 1
        if not (is_boxed and self.parent) or self.parent.path[-1] == EVERY_ROW:
            return self
        terms = terms_of(self.parent.name)
        is_key = "reference" in terms or terms <= PARTY_TERMS
        return self if is_key else self.parent

    @cached_property
    def beside(self) -> frozenset[str | None]:
        """The unambiguous concepts among the properties of its object."""
        return _clear_concepts(self.holder.siblings)

    @cached_property
    def description(self) -> str:
        title = str(self.shape.keywords.get("title", ""))
        return self.shape.description or ("" if compact(title) == compact(self.name) else title)

    @cached_property
    def described(self) -> Terms:
        return terms_of(self.description)

    @cached_property
    def clauses(self) -> list[Terms]:
        return clauses(self.description)

    @property
    def opening(self) -> str:
        return _AFTER_SUBJECT.split(self.description, maxsplit=1)[0]

    @cached_property
    def subject(self) -> Terms:
        """What the description is about: `notes`, of "Notes for the carrier"."""
        return terms_of(self.opening)

    @cached_property
    def holds_id(self) -> bool:
        described = any("id" in clause for clause in self.clauses[:1])
        return described or bool(self.shape.types & {"integer", "number"})


@lru_cache(maxsize=256)
def _clear_concepts(names: tuple[str, ...]) -> frozenset[str | None]:
    return frozenset(m.concept for m in map(meaning_of, names) if not m.vague)
