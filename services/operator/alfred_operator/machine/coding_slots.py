"""Finds the values to code in a plan that was mapped by the profile's rules alone."""

import re
from collections.abc import Collection, Iterator

from alfred_operator.machine import call_pointers
from alfred_operator.machine.coding_state import Slot
from alfred_operator.machine.conditions import active_calls
from alfred_operator.machine.targets import rules_of
from alfred_operator.machine.transition import Move
from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING
from alfred_shared.contracts.mapping import Mapped
from alfred_shared.contracts.routes import RouteCall
from alfred_shared.doctypes.trade.coding import names_a_code, names_a_tax_code
from alfred_shared.doctypes.trade.sent import CELL
from alfred_shared.doctypes.trade.tax import Combination, combination_for, rates_in, tax_country
from alfred_shared.schema import pointers
from alfred_shared.values import to_decimal

_ROW = re.compile(r"(.*)/\d+/")


def covers(pattern: str, pointer: str) -> bool:
    """Return whether a value given at `pattern` settles `pointer`."""
    wanted, tokens = pattern.split("/"), pointer.split("/")
    pairs = zip(wanted, tokens, strict=False)
    return len(wanted) <= len(tokens) and all(each in ("*", token) for each, token in pairs)


def coded_answers(move: Move) -> tuple[str, ...]:
    """Return the pointers at which a person gave a code."""
    listed = [key + pattern for key, call in _bodies(move) for pattern in _listed(move, call)]
    return tuple(
        at for at in move.step.answers if names_a_code(at) or any(covers(p, at) for p in listed)
    )


def find_slots(move: Move, habits: Collection[str]) -> Iterator[tuple[Slot, list[Combination]]]:
    """Yield each slot. One for `tax_codes` comes with its combinations."""
    for key, call in _bodies(move):
        if (mapped := (move.step.mapped or {}).get(key)) is None:
            continue
        plain, rules = _Plain(move, mapped), rules_of(move.profile, move.route, call)
        own = f"{call.endpoint.operation_id} "
        answered = call_pointers.under(key, dict.fromkeys(move.step.coding.withheld))
        patterns = [plain.pattern_of(pointer) for pointer, _ in answered]
        patterns += (h.removeprefix(own).partition(" for ")[0] for h in habits if h.startswith(own))
        named = dict.fromkeys(patterns, "") | _listed(move, call)
        for pattern, name in named.items():
            for pointer, description in plain.lines(pattern):
                slot = Slot(
                    pointer=key + pointer,
                    pattern=key + pattern,
                    name=name or own + pattern,
                    description=description,
                )
                yield from plain.with_case(slot, pointer, rules.get(pattern))


def _bodies(move: Move) -> Iterator[tuple[str, RouteCall]]:
    for call in active_calls(move) if move.step.args is None else ():
        if "body" in call.schemas:
            yield call_pointers.prefix(move.route, call, "body"), call


def _listed(move: Move, call: RouteCall) -> dict[str, str]:
    """Return the patterns that the profile codes, each with its name if it has one."""
    rules = rules_of(move.profile, move.route, call)
    listed = {pattern: "" for pattern, rule in rules.items() if rule.takes_tax_code}
    rows = pointers.join([call.each, "*"]) if call.each else ""
    for name, coded in move.profile.coding.items():
        if pattern := coded.at.get(call.endpoint.operation_id):
            listed[rows + pattern] = name
    return listed


class _Plain:
    """One body as the profile's rules alone make it."""

    def __init__(self, move: Move, mapped: Mapped) -> None:
        self._profile, self._fields = move.profile, move.step.fields or {}
        self._mapped = mapped
        self._decided = {decision.pointer: decision for decision in mapped.decisions}
        self._unfit = {q.pointer: q.value for q in mapped.questions if q.reason == "invalid"}

    def pattern_of(self, pointer: str) -> str:
        cells = (d.pointer for d in self._mapped.decisions if (d.concept or "").startswith(CELL))
        tables = {row[1] for cell in cells if (row := _ROW.match(cell))}
        for table in sorted(tables, key=len):
            if pointer.startswith(f"{table}/"):
                return f"{table}/*/{pointer[len(table) + 1 :].partition('/')[2]}"
        return pointer

    def lines(self, pattern: str) -> Iterator[tuple[str, str]]:
        """Yield each pointer that the pattern stands for, with its line's description."""
        table, in_rows, rest = pattern.partition("/*")
        if not in_rows:
            yield pattern, ""
            return
        texts = self._descriptions(table)
        for row in range(len(pointers.find(self._mapped.body, table) or ())):
            yield f"{table}/{row}{rest}", texts.get(str(row), "")

    def with_case(
        self, slot: Slot, pointer: str, rule: ValueRule | None
    ) -> Iterator[tuple[Slot, list[Combination]]]:
        """Yield the slot with what its value depends on, unless something else settles it."""
        decision, unfit = self._decided.get(pointer), self._unfit.get(pointer)
        if rule and rule.takes_tax_code:
            # Its table is empty, so the mapper's question names the rate of the line.
            # For a whole document, the mapper's rate may be a blend of those that it states.
            is_whole = slot.pointer == slot.pattern
            found = self._combinations(None if is_whole and rates_in(self._fields) else unfit)
            if len(found) == 1 or (found and is_whole):
                taxes = {each.key: each.label for each in found}
                yield slot.but(case=" ".join(taxes), taxes=taxes), found
            return
        varies = rule is not None and bool(rule.formula or rule.table)
        if decision and not varies and decision.source not in ("profile", "spec"):
            return
        case = [str(decision.value if decision else unfit)] if varies else []
        if names_a_tax_code(pointer):
            found = self._combinations(None)
            if not varies and len(found) != 1:
                return  # Nothing says which rate this line has.
            case += sorted({f"{c.category}-{c.country}" if varies else c.key for c in found})
        yield slot.but(case=" ".join(case)), []

    def _combinations(self, rate: Json) -> list[Combination]:
        """Return the combination at this rate or, without one, all of the document's."""
        country = tax_country(self._fields, self._profile.country, self._profile.locale)
        rates = rates_in(self._fields) if (own := to_decimal(rate)) is None else [own]
        found = [combination_for(each, self._fields, country) for each in rates]
        return [] if None in found else list(filter(None, found))

    def _descriptions(self, table: str) -> dict[str, str]:
        """Return each line's description by its row: as it was read, or else as it is sent."""
        texts: dict[str, str] = {}
        for decision in self._mapped.decisions:
            if not decision.pointer.startswith(f"{table}/"):
                continue
            row = decision.pointer[len(table) + 1 :].partition("/")[0]
            name, *cell = pointers.split(decision.field or "/")
            rows = self._fields.get(name, MISSING).value
            if cell and (read := pointers.find(rows, f"/{cell[0]}/description")):
                texts[row] = str(read)
            elif decision.concept == f"{CELL}description":
                texts.setdefault(row, str(decision.value))
        return texts
