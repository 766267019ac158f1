"""Describes a field and a property by numbers, which the scorer weighs."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance.Indel import normalized_similarity

from alfred_mapper.inputs.field_names import FieldName
from alfred_mapper.inputs.target_fields import Property
from alfred_mapper.matching.candidates import GENERIC, NamePair, with_synonyms
from alfred_shared.concepts import PARTY_TERMS, Terms, meaning_of
from alfred_shared.schema.leaves import EVERY_ROW, Leaf
from alfred_shared.text.lexicon import Keys, SearchTerm
from alfred_shared.text.normalise import compact

_TEXTS = frozenset({"description", "note", "text", "message", "memo", "reason", "detail"})
_TITLES = frozenset({"name", "title", "subject"})
_SUFFIXES = frozenset({"name", "value", "text", "code", "number", "amount", "date", "period"})


class Features(NamedTuple):
    """Each is from 0 to 1. After a change, refit the weights: `python -m evals mapping --fit`."""

    any_property: float
    vetoed: float
    # Concepts
    same_concept: float
    vague_concept: float
    vague_column: float
    stands_in: float
    read_and_alike: float
    # Terms of the two names
    similar_spelling: float
    only_generic: float
    same_head: float
    extra_terms: float
    lacking_terms: float
    outside_terms: float
    # The description, and the looser likeness of the search vocabulary
    in_subject: float
    like_name: float
    like_description: float
    # Parties
    role_of_field_only: float
    role_of_property_only: float
    # The value
    same_type: float
    other_type: float
    same_number: float
    allowed_value: float
    unknown_value: float
    prose_for_text: float
    words_for_title: float
    code_for_id: float
    words_for_id: float
    same_columns: float
    # The property
    required: float
    in_a_list: float


def features_of(pair: NamePair, *, vetoed: bool) -> Features:
    name, prop, field, wanted = pair.name, pair.prop, pair.field, pair.wanted
    ours, theirs, look = pair.ours, pair.theirs, name.key.look
    telling = ours - pair.given or ours
    shared = ours & with_synonyms(theirs | prop.within)
    # Where both names are known to mean the same, their words add nothing.
    differs = not (pair.is_same or pair.stands_in)
    extra, lacking = _unexplained(pair.extra, shared), _unexplained(pair.lacking, shared)
    head, its_head = frozenset(name.words[-1:]), frozenset(prop.words[-1:])
    is_vague = pair.same_concept and (field.vague or wanted.vague)
    kind, taken = "boolean" if name.key.kind == "boolean" else look, prop.look
    is_met = (prop.path, name.key.pointer) in pair.context.choices_met
    is_special = bool({kind, taken} & {"boolean", "date", "email", "url"})
    is_open = not (prop.shape.choices or name.is_read)
    searched = name.search_terms
    likeness = normalized_similarity(name.spelling, compact(prop.name))
    return Features(
        any_property=1,
        vetoed=vetoed,
        same_concept=pair.same_concept,
        vague_concept=is_vague and not prop.column,
        vague_column=is_vague and prop.column,
        stands_in=pair.stands_in and not vetoed,
        read_and_alike=name.is_read and not (differs or vetoed),
        similar_spelling=max(0, 2 * likeness - 1),
        only_generic=differs and bool(shared) and shared <= GENERIC,
        same_head=not head.isdisjoint(with_synonyms(its_head)),
        extra_terms=differs and min(len(extra - prop.described), 2) / 2,
        lacking_terms=differs and min(len(lacking), 2) / 2,
        outside_terms=bool(pair.outside) and not pair.same_inside,
        in_subject=_share(telling - GENERIC, prop.subject),
        like_name=pair.is_same or _like_name(name, prop),
        like_description=pair.is_same or (bool(searched) and _likeness(searched, prop.keys)),
        role_of_field_only=bool(field.role and not wanted.role)
        and field.role not in prop.described,
        role_of_property_only=bool(wanted.role and not field.role) and not name.is_read,
        same_type=is_special and is_open and kind == taken,
        other_type=is_open
        and not pair.is_same
        and kind != taken
        and (is_special or (look, taken) == ("number", "text")),
        same_number=is_open and kind == taken == "number",
        allowed_value=is_met,
        unknown_value=len(prop.shape.choices) > 1
        and look in ("words", "prose")
        and not (is_met or pair.is_same),
        prose_for_text=look == "prose" and bool(_TEXTS & (theirs | prop.subject)),
        words_for_title=(look == "words" or (name.is_read and prop.column and pair.same_concept))
        and bool(_TITLES & theirs)
        and not prop.within,
        code_for_id=look in ("code", "number") and taken == "id",
        words_for_id=look in ("words", "prose") and taken == "id",
        same_columns=_same_columns(name, prop) if prop.shape.is_table else 0,
        required=prop.inevitable,
        in_a_list=_is_in_a_list(prop),
    )


def _is_in_a_list(prop: Leaf) -> bool:
    """Return whether it is in the row of a list that is more than a wrapper or a party."""
    parent = prop.parent
    if parent is None:
        return False
    return (
        bool(prop.within - PARTY_TERMS)
        if parent.path[-1:] == (EVERY_ROW,)
        else _is_in_a_list(parent)
    )


def _share(terms: Terms, known: Terms) -> float:
    """Return the share of `terms` that are among `known`. A synonym counts half."""
    found = len(terms & known) + len(terms & with_synonyms(known))
    return found / (2 * len(terms)) if terms else 0


def _unexplained(left: Terms, shared: Terms) -> Terms:
    """Drop a suffix, as in `city_name`, once the names share something more telling."""
    return left - _SUFFIXES if shared - GENERIC else left


def _likeness(terms: Sequence[SearchTerm], keys: Keys) -> float:
    """Return how well the terms are found among a text's search keys, on average."""
    found = (
        max((term.query_keys[key] * keys[key] for key in term.query_keys.keys() & keys), default=0)
        for term in terms
    )
    return sum(found) / len(terms)


def _like_name(name: FieldName, prop: Property) -> float:
    if not (name.search_terms and prop.search_terms):
        return 0
    found = (
        max(ours.likeness(theirs) for ours in name.search_terms) for theirs in prop.search_terms
    )
    return sum(found) / len(prop.search_terms)


def _same_columns(table: FieldName, prop: Property) -> float:
    """Return the share of a table's columns that the property's rows have too."""
    is_lines = prop.meaning.is_lines
    cells = [meaning_of(name, column=is_lines) for name in prop.shape.items.members]
    known = {each for cell in cells for each in (cell.concept, cell.terms) if each}
    columns = [FieldName(key, is_lines).meaning for key in table.key.columns if not key.sources]
    return sum(c.concept in known or c.terms in known for c in columns) / max(len(columns), 1)
