"""Finds the keys of a request that no property took."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from alfred_mapper.inputs.input_values import Fact, Facts, Record, dotted
from alfred_shared.contracts.mapping import Mapped, Unplaced
from alfred_shared.schema.trimming import trim

MAX_CANDIDATES = 10
NO_PROPERTY = "no property is left that takes such a value"
_SHOWN_CHARACTERS = 300


def spare_fields(facts: Facts, used: Collection[str], *, blanks: bool) -> dict[str, list[Fact]]:
    """Return the stated values that are not among `used`, by name. A column has several.

    `blanks` says whether a null or an empty text counts, as it does in an update.
    """
    spare: dict[str, list[Fact]] = defaultdict(list)
    taken = set(used)
    touched = {outer for pointer in taken for outer in _with_parents(pointer)}
    for name, fact in _stated(facts.record, "", touched):
        is_stated = fact.value is not None or (blanks and fact.origin == "request")
        if is_stated and taken.isdisjoint(_with_parents(str(fact.field))):
            spare[name].append(fact)
    return spare


def _stated(record: Record, table: str, touched: set[str]) -> Iterator[tuple[str, Fact]]:
    """Yield the single values. A table of which nothing was used counts as one."""
    for pointer, fact in record.items():
        if fact.exact or fact.derivation or fact.has_members:
            continue
        if fact.rows and fact.field in touched:
            for row in fact.rows:
                yield from _stated(row, f"{table}{dotted(pointer)}.", touched)
        else:
            yield table + dotted(pointer), fact


def _with_parents(pointer: str) -> Iterator[str]:
    while pointer:
        yield pointer
        pointer = pointer.rpartition("/")[0]


def as_unplaced(name: str, fact: Fact, why: str = NO_PROPERTY) -> Unplaced:
    return Unplaced(name=name, value=trim(fact.value, _SHOWN_CHARACTERS)[0], why=why)


def with_unplaced(facts: Facts, targets: Mapping[str, Mapped]) -> dict[str, Mapped]:
    """List each field that no target took, once, on the target that took the most."""
    if not targets:
        spare = spare_fields(facts, (), blanks=False).items()
        unplaced = tuple(as_unplaced(name, values[0]) for name, values in spare)
        return {"": Mapped(body=None, valid=True, unplaced=unplaced)}
    main = max(targets, key=lambda name: len(targets[name].decisions))
    listed: dict[str, dict[str, Unplaced]] = defaultdict(dict)
    for target, mapped in targets.items():
        for each in mapped.unplaced:
            listed[each.name][target] = each
    stated = {dotted(pointer) for pointer in facts.record}
    unplaced = tuple(
        _merged(by_target)
        for name, by_target in listed.items()
        if not any(_took(mapped, name, stated) for mapped in targets.values())
    )
    result = {name: mapped.but(unplaced=()) for name, mapped in targets.items()}
    return result | {main: targets[main].but(unplaced=unplaced)}


def _took(mapped: Mapped, name: str, stated: set[str]) -> bool:
    """Return whether the target took the field, or the column of that name."""
    names = {name, *(name[:end] for end, sign in enumerate(name) if sign == ".")}
    return not names.isdisjoint(stated) and names.isdisjoint(u.name for u in mapped.unplaced)


def _merged(by_target: Mapping[str, Unplaced]) -> Unplaced:
    def best(candidates: Iterable[float | None]) -> float:
        return max((score or 0 for score in candidates), default=-1)

    candidates = [
        candidate.but(value=target + candidate.value)
        for target, each in by_target.items()
        for candidate in each.candidates
    ]
    candidates.sort(key=lambda candidate: -(candidate.score or 0))
    nearest = max(by_target.values(), key=lambda each: best(c.score for c in each.candidates))
    return nearest.but(candidates=tuple(candidates[:MAX_CANDIDATES]))
