"""The properties of a schema that a field could fill, and what each means."""

from functools import cached_property

from alfred_mapper.convert.date_formats import UNIX
from alfred_mapper.doctypes.trade.properties import holds_lines, in_its_object
from alfred_mapper.inputs.described import Described
from alfred_shared.concepts import (
    PARTY_TERMS,
    Meaning,
    Terms,
    meaning_of,
    terms_in_order,
)
from alfred_shared.schema.leaves import EVERY_ROW, ROW_WRAPPERS, leaves
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.lexicon import Keys, SearchTerm, search_terms
from alfred_shared.text.normalise import compact
from alfred_shared.text.terms import as_bound
from alfred_shared.values.units import MEASURED, unit_named

Path = tuple[str, ...]

_MEASURES = frozenset({"amount", "total", "price", "rate", "fee", "quantity", "year"})
_SEARCHED_CHARACTERS = 300


class Property(Described):
    @cached_property
    def _worded(self) -> str:
        name = self.holder.name
        return as_bound(name) if self.shape.format in ("date", "date-time") else name

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The terms of its name. A `value` is named by its object; a `VendorRef`'s is an id."""
        words = terms_in_order(self._worded)
        if words == ("detail",) and self.shape.types == {"string"} and self.subject:
            return terms_in_order(self.opening)[:1]
        if len(words) > 1 and words[-2] in MEASURED and unit_named(words[-1]):
            words = words[:-1]  # The cast deals with the unit of `weightKg`.
        if words == ("account", "name") and ("bank" in self.within or "iban" in self.beside):
            return ("holder",)
        if words == ("state",) and self.beside & {"city", "postal_code"}:
            return ("region",)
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
    def look(self) -> str:
        """The kind of value that it takes, named as a field's look is."""
        shape = self.shape.items if self.shape.is_array else self.shape
        head = self.words[-1] if self.words else ""
        if shape.types == {"boolean"}:
            return "boolean"
        is_moment = shape.format in ("date", "date-time") or UNIX.search(self.description)
        if is_moment or "yyyy" in self.described or ("date" in self.words and head != "period"):
            return "date"
        if shape.format == "email" or "email" in (head, *self.subject):
            return "email"
        if shape.format in ("uri", "url") or {"url", "website"} & {head, *self.subject}:
            return "url"
        if self.is_id or head in ("code", "number", "reference", "key", "postal_code"):
            return "id"
        is_number = shape.types & {"number", "integer"} or head in _MEASURES
        return "number" if is_number else "text"

    def takes(self, look: str) -> bool:
        """Return whether its type admits a value that looks so."""
        shape = self.shape.items if self.shape.is_array else self.shape
        if look == "list":
            return self.shape.is_array or not self.shape.types
        if look in ("", "unknown"):
            return True
        if shape.types == {"boolean"} or shape.choices:
            return look in ("words", "code", "number")
        if shape.format in ("email", "date", "date-time"):
            return look == self.look or (look, self.look) == ("number", "date")
        if shape.types and shape.types <= {"number", "integer"}:
            is_days = "period" in self.words and look in ("words", "code", "prose")
            return look == "number" or is_days or look == self.look == "date"
        return True

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The names that mean this very property: its path, with or without the first wrapper."""
        names = [token for token in self.path if token != EVERY_ROW]
        whole = {compact("".join(names))}
        return frozenset(whole | {compact("".join(names[1:]))} if self.context else whole)

    @cached_property
    def search_terms(self) -> tuple[SearchTerm, ...]:
        return search_terms(self.name)

    @cached_property
    def keys(self) -> Keys:
        """The search keys of its path and its description."""
        terms = search_terms(f"{' '.join(self.path)} {self.description[:_SEARCHED_CHARACTERS]}")
        return dict(sorted((item for t in terms for item in t.keys.items()), key=lambda i: i[1]))

    @cached_property
    def meaning(self) -> Meaning:
        return self._meaning(self.holder.within)

    @cached_property
    def own_meaning(self) -> Meaning:
        """Its meaning apart from the objects around it, except for whose they are."""
        return self._meaning(self.holder.within & PARTY_TERMS)

    def _meaning(self, within: Terms) -> Meaning:
        meaning = meaning_of(self._worded, self.description, within=within, column=self.column)
        return in_its_object(self, meaning, within, is_nested=not within <= ROW_WRAPPERS)


def properties_of(root: SchemaView, *, column: bool = False) -> list[Property]:
    """Return each single value and table, and the columns of tables that are not lines."""
    return list(leaves(Property, root, lambda t: not holds_lines(t.name, t.shape), column=column))
