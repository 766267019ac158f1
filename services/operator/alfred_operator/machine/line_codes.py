"""Carries the codes that a person chose over a switch between items and lines by tax rate."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from alfred_operator.machine.coding_slots import coded_answers
from alfred_operator.machine.plan_lines import lines_of
from alfred_operator.machine.summary_lines import summary_tables
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.contracts.fields import Field
from alfred_shared.doctypes.trade.summary import rate_of
from alfred_shared.schema import pointers

Row = dict[str, Json]
Coded = tuple[Row, dict[str, Json]]


def carry_codes(move: Move, old_summary: Mapping[str, Field]) -> None:
    """Note the codes for the rows that are booked from now on, while the old plan still stands.

    A row gets the code that all old rows of its tax rate share. Failing that, an item gets back
    the code that it had before the summary.
    """
    step, summary = move.step, summary_tables(move)
    read = {name: (step.fields or {})[name] for name in summary or old_summary}
    old = _chosen(move, dict(_rows(old_summary or read)))
    if summary and old:
        step.item_codes = {_key(at, row): codes for at, (row, codes) in old.items() if codes}
    new = dict(_rows(summary or read))
    shared = {rate: _shared(old.values(), rate) for rate in set(map(rate_of, new.values()))}
    carried = (
        (at, step.item_codes.get(_key(at, row), {}) | shared[rate_of(row)])
        for at, row in new.items()
    )
    step.carried_codes = {at: codes for at, codes in carried if codes}


def place_codes(move: Move) -> None:
    """Make answers of the carried codes, once a mapping shows each row's line, and map again."""
    step = move.step
    if step.mapped is None or not step.carried_codes:
        return
    placed = {
        line + rest: code
        for line, row in lines_of(move).items()
        for rest, code in step.carried_codes.get(row, {}).items()
    }
    step.answers, step.carried_codes, step.mapped = placed | step.answers, {}, None


def _rows(tables: Mapping[str, Field]) -> Iterator[tuple[str, Row]]:
    for name, table in tables.items():
        yield from ((pointers.join([name, n]), row) for n, row in enumerate(table.value or ()))


def _chosen(move: Move, rows: Mapping[str, Row]) -> dict[str, Coded]:
    """Return each planned row by its pointer, with the codes that a person gave for its line."""
    lines = lines_of(move)
    chosen: dict[str, Coded] = {at: (rows[at], {}) for at in lines.values() if at in rows}
    for pointer in coded_answers(move):
        for line in (pointer[:end] for end, letter in enumerate(pointer) if letter == "/"):
            if lines.get(line) in chosen:
                chosen[lines[line]][1][pointer.removeprefix(line)] = move.step.answers[pointer]
    return chosen


def _shared(rows: Iterable[Coded], rate: Decimal | None) -> dict[str, Json]:
    """Return the codes that all rows at this rate have. A row without a rate may be at any."""
    at_rate = [codes for row, codes in rows if rate is None or rate_of(row) in (rate, None)]
    first, *others = at_rate or [{}]
    return {at: code for at, code in first.items() if all(each.get(at) == code for each in others)}


def _key(pointer: str, row: Row) -> str:
    """Return what identifies an item. One that has moved or changed since is another."""
    return digest([pointer, row])
