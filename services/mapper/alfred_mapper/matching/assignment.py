"""Fields paired with places: by name first, then split or joined, then by a related name."""

from collections.abc import Callable
from typing import NamedTuple

from alfred_mapper.inputs.target_fields import Path, Slot
from alfred_mapper.matching.by_name import CLOSE, Fit, Name
from alfred_shared.text.normalise import compact

PASSIVE, TENTATIVE, FIRM = range(3)
"""How much a value is a reason to send the optional object around it."""

Measure = Callable[[Name, Slot], Fit]
_TIE = 0.0005


class Link(NamedTuple):
    name: Name
    fit: Fit
    weight: int = FIRM
    outer: bool = False
    """In a row: the field is one of the document's own, not a column."""


Links = dict[Path, list[Link]]


class Pairing(NamedTuple):
    links: Links
    contested: dict[Path, str]
    """Places that one field fits equally well, with that field."""


def pair(
    slots: list[Slot], names: list[Name], strict: Measure, loose: Measure, last: Measure
) -> Pairing:
    """Each measure is asked only about the fields and places that those before it left over."""
    stated = [name for name in names if not name.key.sources]
    pairing = assign(slots, stated, strict)
    links = pairing.links

    def either(name: Name, slot: Slot) -> Fit:
        return found if (found := strict(name, slot)).score else loose(name, slot)

    taken = {n.key.pointer for n in stated if n.meaning.concept} & set(pairing.contested.values())
    for whole in names:
        parts = [name for name in names if name.key.sources == (whole.key.pointer,)]
        is_at_hand = whole in stated or _places_of(links, {whole.key.pointer})
        if len(parts) > 1 and is_at_hand and _split(links, slots, whole, parts, either):
            taken.add(whole.key.pointer)
    taken.update(link.name.key.pointer for found in links.values() for link in found)
    free = [slot for slot in slots if slot.path not in links]
    spare = [name for name in stated if name.key.look and name.key.pointer not in taken]
    further = assign(free, spare, loose)
    links |= {path: found for path, found in further.links.items() if len(found) == 1}
    taken.update(link.name.key.pointer for found in further.links.values() for link in found)
    taken.update(further.contested.values(), pairing.contested.values())
    for whole in (name for name in names if len(name.key.sources) > 1):
        _join(links, slots, whole, strict)
    taken.update(s for found in links.values() for link in found for s in link.name.key.sources)
    rest = [slot for slot in free if slot.path not in links and slot.path not in further.links]
    final = assign(rest, [name for name in spare if name.key.pointer not in taken], last).links
    links |= {path: found for path, found in final.items() if len(found) == 1}
    for unit in (name for name in names if name.key.sources and name.words[-1] == "unit"):
        _place_unit(links, free, unit)
    return pairing


def assign(slots: list[Slot], names: list[Name], measure: Measure) -> Pairing:
    """Best pairs first, each field to one place. Rivals for a place stay with it."""
    pairs = [
        (found, name, slot)
        for slot in slots
        for name in names
        if (found := measure(name, slot)).score
    ]
    pairs.sort(key=lambda p: (-p[0].score, not p[2].required, "delivery" in p[2].within))
    links: Links = {}
    contested: dict[Path, str] = {}
    used: set[Name] = set()
    for best, name, slot in pairs:
        if name in used or slot.path in links:
            continue
        used.add(name)
        twins = [
            other
            for found, same, other in pairs
            if same is name and other.path not in links and _is_twin(slot, other, best, found)
        ]
        if twins and not slot.shape.is_table:
            contested |= {twin.path: name.key.pointer for twin in (slot, *twins)}
        else:
            links[slot.path] = [_link(name, best, slot)]
    for found, name, slot in pairs:
        if (rivals := links.get(slot.path)) and _is_rival(name, found, rivals[0], used):
            rivals.append(_link(name, found, slot))
    for rivals in links.values():
        rivals.sort(key=lambda link: -link.name.key.rank)
    return Pairing(links, contested)


def _places_of(links: Links, fields: set[str]) -> set[Path]:
    return {path for path, found in links.items() if found[0].name.key.pointer in fields}


def _split(links: Links, slots: list[Slot], whole: Name, parts: list[Name], fit: Measure) -> bool:
    """Unless the whole has a place of its own, and the parts are not required as well."""
    held = _places_of(links, {whole.key.pointer})
    free = [slot for slot in slots if slot.path in held or slot.path not in links]
    found = assign(free, parts, fit).links
    is_required = any(slot.inevitable for slot in free if slot.path in found)
    if len(found) < 2 or not (held <= found.keys() or is_required):
        return False
    if held and len({path[:-1] for path in found}) > 1:
        return False
    links |= found
    return True


def _join(links: Links, slots: list[Slot], whole: Name, fit: Measure) -> None:
    """Where the parts have no places of their own, or a place for the whole is required."""
    held = _places_of(links, set(whole.key.sources))
    if len(held) > 1:
        free = [slot for slot in slots if slot.inevitable and slot.path not in links]
    else:
        free = [slot for slot in slots if slot.path in held or slot.path not in links]
    places = [slot for slot in free if slot.own_meaning.concept == whole.meaning.concept]
    links |= assign(places, [whole], fit).links


def _place_unit(links: Links, free: list[Slot], unit: Name) -> None:
    """The `kg` of `2,5 kg` goes to the place for a unit beside the number."""
    for path in _places_of(links, set(unit.key.sources)):
        for slot in free:
            is_beside = slot.path[:-1] == path[:-1] and slot.path not in links
            is_unit = "unit" in slot.words and set(slot.words) <= {*unit.words, "name", "code"}
            if is_beside and is_unit:
                links[slot.path] = [Link(unit, Fit(CLOSE, "same meaning"), PASSIVE)]


def _link(name: Name, found: Fit, slot: Slot) -> Link:
    is_companion = name.meaning.concept == "currency" and slot.meaning.concept != "currency"
    if is_companion and slot.within and not slot.alone:
        return Link(name, found, PASSIVE)
    return Link(name, found, TENTATIVE if found.tentative else FIRM)


def _is_twin(slot: Slot, other: Slot, best: Fit, found: Fit) -> bool:
    """Two places that a field fits equally though they mean different things."""
    if other is slot or best.score - found.score > _TIE or slot.own_meaning.concept == "currency":
        return False
    if slot.meaning.role != other.meaning.role:
        return True
    if slot.required and not other.required:
        return False
    if "delivery" in other.within - slot.within and not other.inevitable:
        # An only address is the main one. An address to deliver to is an addition.
        return False
    is_synonym = slot.meaning.concept and slot.meaning.concept == other.meaning.concept
    return not is_synonym and compact("".join(slot.path)) != compact("".join(other.path))


def _is_rival(name: Name, found: Fit, chosen: Link, used: set[Name]) -> bool:
    if name is chosen.name:
        return False
    ours, theirs = name.meaning, chosen.name.meaning
    if ours.concept and ours.concept == theirs.concept and ours.role in (theirs.role, None):
        return name not in used or name.key.rank > chosen.name.key.rank
    return name not in used and chosen.fit.score - found.score <= _TIE
