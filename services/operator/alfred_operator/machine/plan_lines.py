"""Relates the lines of a plan to the rows that were read, so that a line keeps its answers."""

import re
from collections.abc import Mapping

from alfred_operator.machine.document_facts import doctype_of
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.summary_lines import RULE
from alfred_operator.machine.transition import Move
from alfred_shared.schema import pointers

_IN_ROW = re.compile(r"(.*/(\d+))/")


def lines_of(move: Move) -> dict[str, str]:
    """Return, by the pointer of each planned line, the pointer of its row in the fields."""
    found: dict[str, str] = {}
    for decision in decisions_of(move.step):
        if (line := _IN_ROW.match(decision.pointer)) is None:
            continue
        if decision.rule == RULE:
            found[line[1]] = pointers.join([doctype_of(move.step).lines, line[2]])
        elif row := _IN_ROW.match(decision.field or ""):
            found.setdefault(line[1], row[1])
    # A list within a line, as of its taxes, is a part of that line.
    return {
        line: row
        for line, row in found.items()
        if not ((outer := _IN_ROW.match(line)) and outer[1] in found)
    }


def move_line_answers(move: Move, table: str, moved: Mapping[int, int], growth: int) -> None:
    """Move the answers for single lines along with the table's rows. Drop those that lose theirs.

    `moved` has each remaining row's new index by its old one.
    """
    if moved and not growth and all(old == new for old, new in moved.items()):
        return
    lines, own = lines_of(move), pointers.join([table])
    lists = {line.rpartition("/")[0] for line in lines}
    last = {
        line.rpartition("/")[0]: int(line.rpartition("/")[2])
        for line, row in lines.items()
        if pointers.is_within(row, own)
    }
    if lines and not last and table != doctype_of(move.step).lines:
        return

    def follow(pointer: str) -> str | None:
        head = next((each for each in lists if pointer.startswith(f"{each}/")), None)
        if head is None:
            # Without a plan, nothing says which list holds the lines.
            return None if move.step.mapped is None and _IN_ROW.match(pointer) else pointer
        index, slash, rest = pointer.removeprefix(f"{head}/").partition("/")
        if not index.isdecimal():
            return pointer
        name, _, row = lines.get(f"{head}/{index}", "").rpartition("/")
        if not name or head not in last or (name == own and int(row) not in moved):
            return None
        shift = moved[int(row)] - int(row) if name == own else growth * (int(index) > last[head])
        return f"{head}/{int(index) + shift}{slash}{rest}"

    answers = move.step.answers.items()
    move.step.answers = {to: value for at, value in answers if (to := follow(at))}
