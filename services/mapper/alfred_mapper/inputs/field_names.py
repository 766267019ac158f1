"""What the name of a field or a column says."""

from dataclasses import dataclass, replace
from functools import cached_property

from alfred_mapper.doctypes.trade.concepts import by_value
from alfred_mapper.inputs.input_values import REQUESTED, FieldKey, dotted
from alfred_shared.concepts import Meaning, concept_type, meaning_of, terms_in_order
from alfred_shared.schema import pointers
from alfred_shared.text.lexicon import SearchTerm, search_terms
from alfred_shared.text.normalise import compact
from alfred_shared.text.terms import MAX_CHARACTERS, as_bound

_HEADINGS = ("bezeichnung", "benennung", "designation")
"""These describe a line, but elsewhere they name a thing."""


@dataclass(frozen=True)
class FieldName:
    key: FieldKey
    column: bool = False
    """Whether it is read as a column of a document's lines."""
    table: str = ""
    """The name of the table that it is in, with a dot."""

    @cached_property
    def id(self) -> str:
        """The name by which people and pairings refer to it."""
        return self.table + dotted(self.key.pointer)

    @property
    def is_read(self) -> bool:
        """Whether the extractor was asked for it, under a standard name or the schema's own."""
        return self.key.look in ("", "unknown") and self.key.rank != REQUESTED

    @cached_property
    def text(self) -> str:
        return " ".join(pointers.split(self.key.pointer))[:MAX_CHARACTERS]

    @cached_property
    def _worded(self) -> str:
        return as_bound(self.text) if self.key.look == "date" else self.text

    @cached_property
    def spelling(self) -> str:
        return "/" if self.key.label else compact(self.text)

    @cached_property
    def words(self) -> tuple[str, ...]:
        words = self.key.label or terms_in_order(self._worded)
        if self.spelling.endswith(_HEADINGS) and not self.column and "service" not in words:
            return (*words[:-1], "name")
        return (*words, "rate") if self.key.kind == "percent" and "rate" not in words else words

    @cached_property
    def search_terms(self) -> tuple[SearchTerm, ...]:
        return () if self.is_read else search_terms(" ".join(self.key.label) or self.text)

    @property
    def is_amount(self) -> bool:
        return concept_type(self.meaning.concept or "") == "number"

    @cached_property
    def meaning(self) -> Meaning:
        kind = self.key.kind
        if self.key.label:
            return meaning_of("", within=frozenset(self.key.label), column=self.column)
        meaning = meaning_of(self._worded, column=self.column)
        if shown := by_value(meaning, self.text, kind, self.key.look, column=self.column):
            return shown
        is_number = concept_type(meaning.concept or "") == "number"
        if kind == "object" or (kind == "boolean" and (is_number or meaning.concept == "name")):
            return Meaning(meaning.terms, None, meaning.role)
        is_heading = self.spelling.endswith(_HEADINGS) and not self.column
        return replace(meaning, vague=True) if is_heading else meaning
