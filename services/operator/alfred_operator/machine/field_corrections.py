"""Applies a person's correction to a field that was read, or to the rows of a table."""

from collections.abc import Iterator, Mapping

from alfred_operator.machine.plan_lines import move_line_answers
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING, Field, Source, WantedField, stated
from alfred_shared.contracts.reserved_pointers import FIELDS
from alfred_shared.contracts.review import Change
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.values import parse_date, parse_number, plain_decimal, to_decimal

ROW = "@row"
"""In a row of a corrected table: the index of the row that it continues."""

Sources = Mapping[str, Source]
Rows = list[dict[str, Json]]


def correct_field(move: Move, tokens: list[str], value: Json, sources: Sources) -> list[Change]:
    """Correct a field, a cell or a table, and return the changes. `sources` go by pointer."""
    name, *cell = tokens or [""]
    wanted = next((field for field in move.route.wanted if field.name == name), None)
    if wanted is None:
        raise Refused("bad_pointer", f"No field named {name!r} is read for {move.route.name}.")
    if cell:
        return _correct_cell(move, wanted, cell, value, sources)
    if wanted.type == "table":
        return _correct_table(move, wanted, value or [], sources)
    pointer, old = _pointer(name), _field(move, name).value
    new = _canonical(wanted, value)
    _store(move, name, stated(new, "person", sources.get(pointer)))
    move.step.typed = (*move.step.typed, pointers.join([name]))
    return [Change(pointer=pointer, old=old, new=new)]


def continues_rows(value: Json) -> bool:
    """Return whether the value is a table of which a row names the one that it continues."""
    return isinstance(value, list) and any(isinstance(row, dict) and ROW in row for row in value)


def _correct_cell(
    move: Move, wanted: WantedField, cell: list[str], value: Json, sources: Sources
) -> list[Change]:
    table = _field(move, wanted.name)
    column = next((c for c in wanted.fields if [c.name] == cell[1:]), None)
    if not column or pointers.find(table.value, f"/{cell[0]}") is None:
        raise Refused("bad_pointer", f"{wanted.name} has no cell {pointers.join(cell)}.")
    at, pointer = pointers.join([int(cell[0]), column.name]), _pointer(wanted.name, *cell)
    old, new = pointers.find(table.value, at), _canonical(column, value)
    edited = {**(table.edited or {}), at: sources.get(pointer)}
    _store_rows(move, wanted.name, pointers.replaced(table.value, at, new), edited)
    return [Change(pointer=pointer, old=old, new=new)]


def _correct_table(move: Move, wanted: WantedField, given: Json, sources: Sources) -> list[Change]:
    """Replace the rows. What is unchanged in a row that names its `ROW` keeps its origin."""
    name, table = wanted.name, _field(move, wanted.name)
    if not (isinstance(given, list) and all(isinstance(row, dict) for row in given)):
        raise Refused("bad_value", f"{name} takes a list of rows.")
    before: Rows = table.value if isinstance(table.value, list) else []
    moved = {row[ROW]: index for index, row in enumerate(given) if type(row.get(ROW)) is int}
    if len(moved.keys() & range(len(before))) != sum(ROW in row for row in given):
        raise Refused("bad_value", f"Each {ROW} must name another of the rows that {name} has.")
    rows = [_row(wanted, row, before[row[ROW]] if ROW in row else {}) for row in given]
    move_line_answers(move, name, moved, len(rows) - len(before))
    if moved:
        edited = dict(_moved_cells(table, moved))
        for index, row in enumerate(given):
            old = before[row[ROW]] if ROW in row else {}
            cells = (c for c in rows[index] if not old or rows[index][c] != old.get(c))
            for at in (pointers.join([index, column]) for column in cells):
                edited[at] = sources.get(_pointer(name) + at)
        _store_rows(move, name, rows, edited)
    else:
        _store(move, name, stated(rows or None, "person", sources.get(_pointer(name))))
        move.step.typed = (*move.step.typed, pointers.join([name]))
    return list(_row_changes(name, before, rows, moved))


def _row(wanted: WantedField, given: dict[str, Json], old: dict[str, Json]) -> dict[str, Json]:
    """Return the row in canonical form. A cell that is left out, or is as before, stays."""
    changed = (c for c in wanted.fields if given.get(c.name, old.get(c.name)) != old.get(c.name))
    blank = dict.fromkeys(column.name for column in wanted.fields)
    return (old or blank) | {c.name: _canonical(c, given[c.name]) for c in changed}


def _moved_cells(table: Field, moved: Mapping[int, int]) -> Iterator[tuple[str, Source | None]]:
    for at, source in (table.edited or {}).items():
        row, column = pointers.split(at)
        if int(row) in moved:
            yield pointers.join([moved[int(row)], column]), source


def _row_changes(name: str, old: Rows, new: Rows, moved: Mapping[int, int]) -> Iterator[Change]:
    for index, row in enumerate(old):
        if index not in moved:
            yield Change(pointer=_pointer(name, index), old=row)
            continue
        for column, cell in new[moved[index]].items():
            if cell != row.get(column):
                yield Change(pointer=_pointer(name, index, column), old=row.get(column), new=cell)
    for index in sorted(set(range(len(new))) - set(moved.values())):
        yield Change(pointer=_pointer(name, index), new=new[index])


def _store_rows(move: Move, name: str, rows: Rows, edited: dict[str, Source | None]) -> None:
    table, own = _field(move, name), pointers.join([name])
    status = "uncertain" if table.status == "missing" else table.status
    _store(move, name, table.but(value=rows, edited=edited, status=status, missing=False))
    others = (at for at in move.step.typed if not at.startswith(f"{own}/"))
    # The table counts as typed in even if rows were only removed.
    move.step.typed = (*others, *(own + at for at in edited or ["/-"]))


def _field(move: Move, name: str) -> Field:
    return (move.step.fields or {}).get(name, MISSING)


def _store(move: Move, name: str, field: Field) -> None:
    move.step.fields = {**(move.step.fields or {}), name: field}


def _pointer(*tokens: str | int) -> str:
    return FIELDS + pointers.join(tokens)


def _canonical(wanted: WantedField, value: Json) -> Json:
    """Return typed text in a field's canonical form. The locale never settles an ambiguity."""
    if value is None or value == "":
        return None
    if isinstance(value, dict | list):
        raise Refused("bad_value", f"{wanted.name} takes one value.")
    text = str(value).strip()
    if wanted.type == "number":
        exact = None if isinstance(value, str) else to_decimal(value)
        number = parse_number(text)
        if exact is None and number and not number.ambiguous:
            exact = number.value
        if exact is None:
            hint = "Write it without grouping, and not with exactly three decimals: 1250 or 1.25."
            raise Refused("bad_value", f"{text!r} is not one clear number. {hint}")
        return plain_decimal(exact)
    if wanted.type == "date":
        day = parse_date(text)
        if day is None or day.ambiguous:
            raise Refused("bad_value", f"{text!r} is not one clear date. Write it as YYYY-MM-DD.")
        return day.value.isoformat()
    return text
