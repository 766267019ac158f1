"""Gives each field its property where that is sure, whole or else split or joined."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from alfred_mapper.inputs.field_names import FieldName
from alfred_mapper.inputs.target_fields import Path, Property
from alfred_mapper.matching.scorer import FieldMatch
from alfred_shared.schema import pointers
from alfred_shared.text.normalise import compact

SURE = 0.9
"""The least probability at which a field is placed without a question."""
SURE_ODDS = SURE / (1 - SURE)
TIE = 3
"""Two matches are as good as each other if their odds differ by less than this factor."""

_PARTIES = {"seller", "buyer"}

Matches = Callable[[FieldName], Sequence[FieldMatch]]


class Assignment(NamedTuple):
    matches: dict[Path, list[FieldMatch]]
    """For each property, its field and then any that fit it as well."""
    contested: dict[Path, str]
    """The properties that one field fits about equally well, with that field's pointer."""


def assign(properties: list[Property], names: list[FieldName], matches: Matches) -> Assignment:
    """Place the whole fields, then the parts and joined values that have their own properties."""
    paths = {prop.path for prop in properties}
    assignment = _best_first(paths, [name for name in names if not name.key.sources], matches)
    placed = assignment.matches

    def held_by(*pointers: str) -> set[Path]:
        return {path for path, found in placed.items() if found[0].name.key.pointer in pointers}

    for whole in names:
        parts = [name for name in names if name.key.sources == (whole.key.pointer,)]
        held = held_by(whole.key.pointer)
        if len(parts) > 1 and (held or not whole.key.sources):
            found = _best_first(paths - placed.keys() | held, parts, matches).matches
            if _is_split(found, held):
                placed |= found
    for whole in (name for name in names if len(name.key.sources) > 1):
        held = held_by(*whole.key.sources)
        free = [p for p in properties if p.path not in placed or held == {p.path}]
        # Where the parts have properties of their own, only a required one takes the whole too.
        free = [p for p in free if p.inevitable or len(held) < 2]
        fitting = {p.path for p in free if p.own_meaning.concept == whole.meaning.concept}
        placed |= _best_first(fitting, [whole], matches).matches
    for unit in (name for name in names if name.key.sources and name.words[-1] == "unit"):
        objects = {path[:-1] for path in held_by(*unit.key.sources)}
        for prop in properties:
            is_unit = "unit" in prop.words and set(prop.words) <= {*unit.words, "name", "code"}
            if is_unit and prop.path[:-1] in objects and prop.path not in placed:
                placed[prop.path] = [FieldMatch(unit, prop, SURE_ODDS, "same meaning")]
    return assignment


def _best_first(paths: set[Path], names: Iterable[FieldName], matches: Matches) -> Assignment:
    """Give each field at most one of these properties, beginning with the highest odds."""
    options = {name: [m for m in matches(name) if m.prop.path in paths] for name in names}
    likely = [m for found in options.values() for m in found if m.odds >= SURE_ODDS and not m.veto]
    likely.sort(key=lambda m: (-m.odds, not m.prop.required, "delivery" in m.prop.within))
    placed, contested = assignment = Assignment({}, {})
    unsure = [found[0] for found in options.values() if found and found[0].odds < SURE_ODDS]
    done: set[FieldName] = set()
    for match in likely:
        if match.name in done or match.prop.path in placed:
            continue
        done.add(match.name)
        rivals = [m for m in options[match.name] if m.prop.path not in placed and _rivals(m, match)]
        if not match.name.is_read:  # Nor is it sure if another field has no likelier property.
            rivals += (m for m in unsure if m.prop is match.prop)
        if match.is_certain or match.odds >= SURE_ODDS * (1 + sum(m.odds for m in rivals)):
            placed[match.prop.path] = [match]
        else:
            tied = (m.prop.path for m in (match, *rivals) if m.odds * TIE > match.odds)
            contested |= dict.fromkeys(tied, match.name.key.pointer)
    for match in likely:
        if (found := placed.get(match.prop.path)) and match.name not in done:
            is_tie = match.odds * TIE > found[0].odds or match.is_certain
            if is_tie or match.name.meaning.concept == (found[0].name.meaning.concept or ""):
                found.append(match)
    return assignment


def _rivals(other: FieldMatch, best: FieldMatch) -> bool:
    """Return whether it would matter which of the two properties got the field."""
    ours, theirs = best.prop, other.prop
    if other is best or other.rule == "stands in" != best.rule:
        return False
    if best.name.is_read and (
        other.rule == "related name" != best.rule or other.tentative > best.tentative
    ):
        return False
    if ours.own_meaning.concept == "currency" or pointers.join(ours.path) == best.name.key.pointer:
        return False
    if best.name.is_read and (ours.meaning.concept or "") == theirs.meaning.concept:
        return not best.name.meaning.role and {ours.meaning.role, theirs.meaning.role} == _PARTIES
    if ours.meaning.role != theirs.meaning.role:
        return True
    if ours.inevitable and not theirs.inevitable and best.rule != "related name":
        return False
    if ours.words == theirs.words and not theirs.inevitable:
        # An only address is the main one. One to deliver to is an addition.
        return "delivery" not in theirs.within - ours.within
    return compact("".join(ours.path)) != compact("".join(theirs.path))


def _is_split(parts: dict[Path, list[FieldMatch]], held: set[Path]) -> bool:
    """Return whether to send a field's parts, given the properties that hold it whole."""
    is_required = any(found[0].prop.inevitable for found in parts.values())
    is_scattered = len({path[:-1] for path in parts}) > 1
    return len(parts) > 1 and (held <= parts.keys() or is_required) and not (held and is_scattered)
