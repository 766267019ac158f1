"""The places of a schema that a field could fill, and what each means."""

import re
from functools import cached_property, lru_cache

from alfred_mapper.convert.date_formats import UNIX
from alfred_mapper.convert.units import MEASURED, unit_named
from alfred_mapper.doctypes.trade.properties import holds_lines, in_its_object
from alfred_shared.concepts import (
    PARTY_TERMS,
    Meaning,
    Terms,
    clauses,
    meaning_of,
    terms_in_order,
    terms_of,
)
from alfred_shared.doctypes import default_type
from alfred_shared.schema.leaves import EVERY_ROW as EVERY_ROW
from alfred_shared.schema.leaves import ROW_WRAPPERS, Leaf, leaves
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact
from alfred_shared.text.terms import as_bound

Path = tuple[str, ...]

_AFTER_SUBJECT = re.compile(r"[.,;:(\n]| (?:for|on|at|to|in|as|that|which|when|if|used|shown) ")
_PAYEE = re.compile("payee|beneficiar|creditor", re.IGNORECASE)


class Slot(Leaf):
    @cached_property
    def beside(self) -> frozenset[str | None]:
        """The unambiguous concepts among the properties of its object."""
        return _clear_concepts(self.siblings)

    @property
    def alone(self) -> bool:
        return len(self.siblings) == 1

    @cached_property
    def _worded(self) -> str:
        return as_bound(self.name) if self.shape.format in ("date", "date-time") else self.name

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The terms of its name. A `value` is named by its object; a `VendorRef`'s is an id."""
        words = terms_in_order(self._worded)
        if words == ("detail",) and self.shape.types == {"string"} and self.subject:
            return terms_in_order(_AFTER_SUBJECT.split(self.description, maxsplit=1)[0])[:1]
        if len(words) > 1 and words[-2] in MEASURED and unit_named(words[-1]):
            words = words[:-1]  # The unit of `weightKg` is the cast's affair.
        if words == ("account", "name") and ("bank" in self.within or "iban" in self.beside):
            return ("holder",)
        outer = terms_in_order(self.path[-2]) if len(self.path) > 1 else ()
        if words == ("amount",) and "price" in outer:
            return tuple(word for word in outer if word != "amount")
        if words != ("value",) or not outer:
            return words
        return ("id",) if "reference" in outer else outer

    @cached_property
    def is_id(self) -> bool:
        is_named = "id" in self.words or "id" in self.subject or self.shape.format == "uuid"
        return is_named and not self.shape.choices

    @cached_property
    def is_date(self) -> bool:
        is_named = "date" in self.words and "period" not in self.words
        return (
            is_named
            or self.shape.format in ("date", "date-time")
            or "yyyy" in terms_of(self.description)
        )

    @cached_property
    def in_a_payment(self) -> bool:
        is_transfer = self.beside & {"iban", "payment_reference"} or "transfer" in self.context
        is_paid = is_transfer or _PAYEE.search(" ".join(self.path))
        return bool(is_paid) and default_type().date not in self.beside

    def takes(self, look: str) -> bool:
        """Whether a value that looks so could be meant for it."""
        shape = self.shape.items if self.shape.is_array else self.shape
        if look in ("", "unknown") or shape.choices:
            return True
        if self.words[-1:] == ("company",) and shape.types == {"string"}:
            return look == "words"
        if shape.format == "email" or self.words[-1:] == ("email",):
            return look == "email" or shape.types == {"boolean"}
        if shape.format in ("date", "date-time"):
            return look in ("date", "number")
        if shape.types and shape.types <= {"number", "integer"}:
            is_days = "period" in self.words and look == "words"
            is_moment = look == "date" and ("date" in self.words or UNIX.search(self.description))
            return look == "number" or is_days or bool(is_moment)
        return True

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The names that mean this very place: its path, with or without the first wrapper."""
        names = [token for token in self.path if token != EVERY_ROW]
        whole = {compact("".join(names))}
        return frozenset(whole | {compact("".join(names[1:]))} if self.context else whole)

    @cached_property
    def description(self) -> str:
        title = str(self.shape.keywords.get("title", ""))
        return self.shape.description or ("" if compact(title) == compact(self.name) else title)

    @cached_property
    def clauses(self) -> list[Terms]:
        return clauses(self.description)

    @cached_property
    def meaning(self) -> Meaning:
        return self._meaning(self.within)

    @cached_property
    def own_meaning(self) -> Meaning:
        """Without regard to the objects around it, except for whose they are."""
        return self._meaning(self.within & PARTY_TERMS)

    def _meaning(self, within: Terms) -> Meaning:
        meaning = meaning_of(self._worded, self.description, within=within, column=self.column)
        return in_its_object(self, meaning, within, is_nested=not within <= ROW_WRAPPERS)

    @cached_property
    def subject(self) -> Terms:
        """What the description is about: `notes`, of "Notes for the carrier"."""
        return terms_of(_AFTER_SUBJECT.split(self.description, maxsplit=1)[0])

    @property
    def holds_id(self) -> bool:
        described = any("id" in clause for clause in self.clauses[:1])
        return described or bool(self.shape.types & {"integer", "number"})


def slots_of(root: SchemaView, *, column: bool = False) -> list[Slot]:
    """Return each single value and table, and the columns of tables that are not lines."""
    return list(leaves(Slot, root, lambda t: not holds_lines(t.name, t.shape), column=column))


@lru_cache(maxsize=256)
def _clear_concepts(names: tuple[str, ...]) -> frozenset[str | None]:
    return frozenset(m.concept for m in map(meaning_of, names) if not m.vague)
