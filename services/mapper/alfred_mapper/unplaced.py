"""Finds the keys of a request that no property took."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from textwrap import shorten

from alfred_mapper.inputs.input_values import Fact, FactRecord, Facts, dotted
from alfred_mapper.inputs.target_fields import Property
from alfred_mapper.matching.assignment import SURE
from alfred_mapper.matching.candidates import OTHER_PARTY, UNRELATED
from alfred_mapper.matching.plan import Plan
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import Mapped, MappingDecision, Unplaced
from alfred_shared.schema.pointers import for_every_row
from alfred_shared.schema.trimming import trim
from alfred_shared.text.labels import label_of

MAX_CANDIDATES = 5
NO_PROPERTY = "no property is left that takes such a value"
_SHOWN_CHARACTERS = 300
_LABEL_CHARACTERS = 120
_SETTLED = ("profile", "lookup", "reply", "request")


def spare_fields(
    facts: Facts, used: Collection[str], *, blanks: bool = False, read: bool = False
) -> dict[str, list[Fact]]:
    """Return the stated values that are not among `used`, by name. A column has several.

    `blanks` counts a null or an empty text too, and `read` what the extractor read.
    """
    spare: dict[str, list[Fact]] = defaultdict(list)
    record = {at: fact for at, fact in facts.record.items() if read or not fact.exact}
    taken = set(used) if record else set()
    touched = {outer for pointer in taken for outer in _with_parents(pointer)}
    for name, fact in _stated(record, "", touched):
        is_stated = fact.value is not None or (blanks and fact.origin == "request")
        if is_stated and taken.isdisjoint(_with_parents(str(fact.field))):
            spare[name].append(fact)
    return spare


def ranked(
    spare: Mapping[str, list[Fact]], plan: Plan, facts: Facts, decisions: Sequence[MappingDecision]
) -> Iterator[Unplaced]:
    """Yield each spare field with the properties that could take it, and why none did."""
    taken = {
        for_every_row(decision.pointer): decision
        for decision in (decisions if spare else ())
        if decision.source in _SETTLED
        or (decision.source == "document" and not facts.from_document)
    }
    for name, values in spare.items():
        matches = sorted(plan.candidates(name), key=lambda each: -each[1].odds)
        free = [(pointer, match) for pointer, match in matches if pointer not in taken]
        # The odds say how well two names agree, and not whose values they are.
        others = {at for at, match in free if match.veto == OTHER_PARTY and match.odds > 1}
        total = 1 + sum(match.odds for at, match in free if at not in others)
        candidates = tuple(
            Candidate(
                value=at,
                label=_described(at, match.prop),
                score=None if at in others else round(match.odds / total, 3),
            )
            for at, match in free[:MAX_CANDIDATES]
        )
        why = NO_PROPERTY
        if matches and (holder := taken.get(matches[0][0])) and matches[0][1].odds > 1:
            source = dotted(holder.field) if holder.field else f"the {holder.source}"
            why = f"{label_of(matches[0][0])} fits best, but has its value from {source}"
        elif free and free[0][1].veto == UNRELATED:
            why = "no property has a similar name"
        elif free and free[0][1].veto:
            why = f"{label_of(free[0][0])} is nearest, but {free[0][1].veto}"
        elif free and (probability := free[0][1].odds / total) < SURE:
            why = f"{label_of(free[0][0])} is nearest, with a probability of only {probability:.0%}"
        elif free:
            why = f"{label_of(free[0][0])} fits, but cannot take this value, or lacks one beside it"
        yield as_unplaced(name, values[0], why).but(candidates=candidates)


def _described(pointer: str, prop: Property) -> str:
    description = shorten(prop.description, _LABEL_CHARACTERS, placeholder="…")
    return f"{label_of(pointer)}: {description}" if description else label_of(pointer)


def _stated(record: FactRecord, table: str, touched: set[str]) -> Iterator[tuple[str, Fact]]:
    """Yield the single values. A table of which nothing was used counts as one."""
    for pointer, fact in record.items():
        if fact.derivation or fact.has_members:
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
        spare = spare_fields(facts, ()).items()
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


def _rank(score: float | None) -> float:
    """Return the score to sort by. One is left out only where the names agree."""
    return 1 if score is None else score


def _merged(by_target: Mapping[str, Unplaced]) -> Unplaced:
    def best(candidates: Iterable[float | None]) -> float:
        return max((_rank(score) for score in candidates), default=-1)

    candidates = [
        candidate.but(value=target + candidate.value)
        for target, each in by_target.items()
        for candidate in each.candidates
    ]
    candidates.sort(key=lambda candidate: -_rank(candidate.score))
    nearest = max(by_target.values(), key=lambda each: best(c.score for c in each.candidates))
    return nearest.but(candidates=tuple(candidates[:MAX_CANDIDATES]))
