"""The parameters and body properties that an intent can give a value for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal

from alfred_operator.routing.arguments.sentence import any_class, word_class
from alfred_operator.routing.operation_terms import SearchTerms
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Part
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW, Leaf, leaves
from alfred_shared.schema.view import MAX_DESCRIPTION_CHARACTERS, SchemaView
from alfred_shared.text.lexicon import lexicon, search_terms
from alfred_shared.text.morphology import stem
from alfred_shared.text.normalise import words_of
from alfred_shared.text.terms import Terms, terms_of
from alfred_shared.values.units import Unit, wanted_unit

Bound = Literal["start", "end"]


MAX_PROPERTIES = 150
"""Of one schema, the outermost first."""
_DESCRIPTION_TERMS = 10
_TIMESTAMP = re.compile(r"unix|epoch|timestamp|iso.?8601|rfc.?3339|yyyy", re.IGNORECASE)
_ABOUT_ID = re.compile(r"^(?:\W*\w+){0,4}?\W*\b(?:ids?|identifier)\b", re.IGNORECASE)
_TAKES_NAME = re.compile(r"\b(?:\w*names?|slug|handle) or\b|\bor (?:\w+ )?\w*(?:name|slug)", re.I)
_TAKES_EMAIL = re.compile(r"\bor (?:\S+ ){0,3}e-?mail|e-?mail(?: address)? or\b", re.I)
_LISTED = re.compile(r"(?:values(?: are|:)|one of|either):?\s(.*)", re.I | re.S)
_QUOTED = re.compile(r"""["'`]([\w-]+)["'`]""")
_SEGMENT = re.compile(r"\{[^{}]*\}|[^/{}]+")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{4})(?=name$)|(?:(?<=^from)|(?<=^to))(?=date|email|time)")
_SPELLED_FLAG = frozenset({"true", "false"})
_DATE_ENDINGS = frozenset({"at", "on", "until", "till"})
_MONEY = frozenset({"amount", "price", "total", "balance", "cost"})
_SHORT_FORMS = {"org": "organization", "desc": "description", "qty": "quantity", "q": "keyword"}


@dataclass(frozen=True, eq=False)
class Property:
    call: str
    part: Part | None
    """None for a field that the profile takes a value from."""
    path: tuple[str, ...]
    shape: SchemaView
    required: bool = False
    record: str = ""
    """What else names it: a path parameter's segment, or the look-up that a field serves."""
    follows: str = ""
    """The path parameter right before it, as `owner` is before `repo`."""
    is_wrapped: bool = False
    """Whether its outermost object is the record itself, as in `{"account": {…}}`."""
    borrowed_choices: tuple[Json, ...] = ()
    """For a property without an enumeration, that of its namesake in the records' list."""

    @property
    def pointer(self) -> str:
        return pointers.join(self.path)

    @cached_property
    def single(self) -> SchemaView:
        return self.shape.items if self.shape.is_array else self.shape

    @cached_property
    def _names(self) -> list[str]:
        """Its path, without rows and without wrappers such as `data` or `filter[…]`."""
        steps = [each for name in self.path for each in re.findall(r"[^\[\]]+", name)]
        *outer, name = [step for step in steps if step != EVERY_ROW] or [""]
        kept = outer[self.is_wrapped :]
        return [*(step for step in kept if step.lower() not in word_class("wrapper_names")), name]

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The words of its name. A name such as `gte` or `id` continues its parent's."""
        *outer, name = self._names
        own = words_of(_RUN_TOGETHER.sub("_", name))
        continues = any_class("id_names", "start_names", "end_names")
        return (*words_of(outer[-1]), *own) if outer and continues.issuperset(own) else (*own,)

    @cached_property
    def terms(self) -> SearchTerms:
        return _terms(self.words)

    @cached_property
    def core(self) -> SearchTerms:
        """The terms that a label must say: `customer` of `customer_id`, but none of `name`."""
        plain = word_class("plain_flags" if self.is_flag else "plain_names")
        if self.bound:
            plain |= word_class(f"{self.bound}_names")
        return _terms([word for word in self.words if word not in plain])

    @cached_property
    def parents(self) -> tuple[SearchTerms, ...]:
        """The names of the objects around it."""
        outer = (_terms(words_of(name)) for name in self._names[:-1])
        return tuple(terms for terms in outer if not set(terms) <= set(self.terms))

    @cached_property
    def record_terms(self) -> SearchTerms:
        return _terms(words_of(self.record))

    @cached_property
    def about(self) -> SearchTerms:
        return search_terms(self.shape.description[:120])[:_DESCRIPTION_TERMS]

    @cached_property
    def field_terms(self) -> Terms:
        return terms_of(" ".join(self.words))

    def is_named(self, *classes: str) -> bool:
        """Return whether its whole name is in one of these word classes."""
        return "".join(self.words) in any_class(*classes)

    def has_word(self, *classes: str) -> bool:
        return not any_class(*classes).isdisjoint(self.words)

    @cached_property
    def _raw_description(self) -> str:
        return str(self.shape.keywords.get("description") or "")[:MAX_DESCRIPTION_CHARACTERS]

    def accepts(self, text: str) -> bool:
        """Return whether its description offers this word or an address in place of an id."""
        if "@" in text:
            return "email" in self.field_terms or bool(_TAKES_EMAIL.search(self.shape.description))
        return text in _QUOTED.findall(self._raw_description)

    @cached_property
    def unit(self) -> Unit | None:
        return wanted_unit(self.path[-1], self.shape.description) if self.is_numeric else None

    @cached_property
    def choices(self) -> tuple[Json, ...]:
        if self.is_flag:
            return ()
        listed = _LISTED.search(self._raw_description)
        described = _QUOTED.findall(listed[1]) if listed and not self.is_numeric else []
        described = described if len(described) > 1 and not self.is_id else []
        return self.single.choices or self.borrowed_choices or (*dict.fromkeys(described),)

    @cached_property
    def is_flag(self) -> bool:
        return self.shape.types == {"boolean"} or set(map(str, self.shape.choices)) == _SPELLED_FLAG

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.single.types) and self.single.types <= {"integer", "number"}

    @cached_property
    def is_date(self) -> bool:
        is_search = self.is_named("search_names") or self.words in (("filter",), ("filters",))
        if self.is_flag or self.shape.choices or is_search:
            return False
        if self.shape.format in ("date", "date-time", "unix-time"):
            return True
        if any("date" in terms_of(w) for w in self.words) or _DATE_ENDINGS & {*self.words[-1:]}:
            return not self.has_word("id_names")
        # The bounds of a range, such as `created[gte]`, seldom have a description of their own.
        is_range = len(self.path) > 1 and self.words[:1] in (("created",), ("updated",))
        return is_range or _TIMESTAMP.search(self.shape.description[:200]) is not None

    @cached_property
    def has_time(self) -> bool:
        return self.shape.is_moment or self.is_numeric

    @cached_property
    def is_bare_timestamp(self) -> bool:
        """Whether it filters by a date as a number, and does not say how that is counted."""
        is_said = _TIMESTAMP.search(f"{self.shape.format} {self.shape.description}")
        return self.part == "query" and self.is_numeric and not is_said

    @cached_property
    def is_money(self) -> bool:
        return not (self.is_id or self.is_date) and not _MONEY.isdisjoint(
            {*self.field_terms, *self.words}
        )

    @cached_property
    def is_id(self) -> bool:
        """Whether it takes a record's id, and no name in its place."""
        about = self.shape.description
        if _TAKES_NAME.search(about) or "name" in self.words or self.field_terms & {"vat", "tax"}:
            return False
        is_key = self.part == "path" and self.is_numeric
        by_format = self.single.format == "uuid"
        return is_key or by_format or self.has_word("id_names") or bool(_ABOUT_ID.search(about))

    @cached_property
    def takes_several(self) -> bool:
        return self.shape.is_array or bool(re.search(r"(?i)comma.sep", self.shape.description))

    @cached_property
    def bound(self) -> Bound | None:
        """Which end of a range it gives."""
        if not (self.is_date or self.is_numeric) or self.is_id or self.is_named("size_names"):
            return None
        if self.has_word("start_names"):
            return "start"
        return "end" if self.has_word("end_names") else None

    @cached_property
    def is_deprecated(self) -> bool:
        said = self.shape.description.lower().startswith("deprecated")
        return said or self.shape.keywords.get("deprecated") is True


def properties_of(call: str, part: Part, schema: Json, path: str) -> Iterator[Property]:
    """Yield the properties of one part of a call whose operation has this `path`."""
    segments = _SEGMENT.findall(path) if part == "path" else []
    previous = {after.strip("{}"): before for before, after in pairwise(segments)}
    followed = {
        before.strip("{}") for after, before in previous.items() if f"{{{after}}}" in segments
    }
    root = SchemaView(schema)
    resource = stem(path.partition("/{")[0].rpartition("/")[2].lower())
    found: Iterator[Leaf] = leaves(Leaf, root, lambda leaf: not leaf.shape.items.may_be_text)
    for leaf in islice(found, MAX_PROPERTIES):
        shape, before = leaf.shape, previous.get(leaf.name, "")
        is_table = shape.is_table and not shape.items.may_be_text
        if not leaf.name or is_table or shape.fixed or shape.types == {"object"}:
            continue
        is_all = len(root.members) == 1 or stem(leaf.path[0].lower()) == resource
        follows = before.strip("{}") if "{" in before else ""
        record = previous.get(follows, "") if follows else "" if leaf.name in followed else before
        yield Property(
            call,
            part,
            leaf.path,
            shape,
            leaf.inevitable,
            record,
            follows,
            part == "body" and is_all,
        )


def payload(properties: Sequence[Property]) -> list[Property]:
    """Return the properties that carry a write's values: its body's, or else its query's."""
    body = [each for each in properties if each.part == "body"]
    return body or [each for each in properties if each.part == "query"]


def _terms(words: Sequence[str]) -> SearchTerms:
    stop_words = lexicon().grammar["en"].stop_words
    full = (_SHORT_FORMS.get(word, word) for word in words)
    kept = (word for word in full if word not in stop_words or word in ("first", "second"))
    return tuple(term for word in kept for term in lexicon().word(word, "en"))
