"""Applies a person's answers and corrections to a step."""

from alfred_operator.machine import call_pointers
from alfred_operator.machine.coding_questions import answer_tax
from alfred_operator.machine.coding_slots import covers
from alfred_operator.machine.document_facts import doctype_of
from alfred_operator.machine.duplicate_questions import take_answer
from alfred_operator.machine.field_corrections import Sources, continues_rows, correct_field
from alfred_operator.machine.files import SEVERAL, choose_document
from alfred_operator.machine.line_codes import carry_codes
from alfred_operator.machine.lookups import row_keys, search, split_key
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.plan_lines import move_line_answers
from alfred_operator.machine.request_data import UNUSED_DATA, pair
from alfred_operator.machine.state import Step
from alfred_operator.machine.summary_lines import summary_tables, tables_by_rate
from alfred_operator.machine.transition import Move
from alfred_operator.machine.unused import is_lasting
from alfred_operator.machine.unused_words import settle_words
from alfred_operator.machine.written import written_with
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.decisions import Answer
from alfred_shared.contracts.fields import stated
from alfred_shared.contracts.reserved_pointers import (
    CREATE,
    DUPLICATE,
    FIELDS,
    IGNORE,
    LINES,
    LOOKUP,
    OPERATION,
    TAX,
    UNUSED,
)
from alfred_shared.contracts.review import Change
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers

MAX_CHANGES = 200
"""The most that the audit trail lists of one answer."""


def apply_answers(move: Move, answer: Answer) -> tuple[Change, ...]:
    """Apply the answers to the step, discard its plan and approval, and return what changed."""
    values = {"/" + pointer.removeprefix("/"): value for pointer, value in answer.values.items()}
    if SEVERAL in values:
        choose_document(move, values.pop(SEVERAL))
        for pointer, value in values.items():
            _ignore(move, pointer, value)
        return ()  # Nothing has been read yet, so nothing is corrected.
    if DUPLICATE in values:
        take_answer(move, values.pop(DUPLICATE))
    if OPERATION in values:
        _choose_operation(move, values.pop(OPERATION))
    step = move.step
    if values and (step.route is None or step.fields is None):
        raise Refused("bad_pointer", f"Answer {OPERATION} first, and by itself.")
    settle_words(move, values)
    changes = _apply_all(move, values, answer.sources) if values else []
    if values and all(is_lasting(at) and value == IGNORE for at, value in values.items()):
        return ()  # The plan is as it was, so whatever covered it still does.
    step.mapped = step.findings = step.plan_hash = step.released = None
    step.approvals, step.corrected = (), True
    step.coding = step.coding.but(stage="done")
    return tuple(changes[:MAX_CHANGES])


def _apply_all(move: Move, values: dict[str, Json], sources: Sources) -> list[Change]:
    """Apply the values. If items and lines by tax rate change places, only codes pass on."""
    _adopt_summary(move, values)
    before = summary_tables(move)
    changes: list[Change] = []
    for pointer in sorted(values, key=lambda pointer: _order_of(move, pointer)):
        changes += _apply(move, pointer, values[pointer], sources)
    if switched := before.keys() ^ summary_tables(move).keys():
        carry_codes(move, before)
    for name in switched:
        move_line_answers(move, name, {}, 0)
    return changes


def _order_of(move: Move, pointer: str) -> int:
    """Return when an answer is applied, the lowest first.

    A choice of record belongs to the value that its field has by then. Rows move last, since all
    other pointers count them as they were. Of tables, the later ones in a plan go first.
    """
    tables = [FIELDS + pointers.join([f.name]) for f in move.route.wanted if f.type == "table"]
    if pointer in (*tables, LINES):
        return 3 if pointer in (_lines_pointer(move), LINES) else 2
    return int(pointer.startswith(LOOKUP))


def _lines_pointer(move: Move) -> str:
    return FIELDS + pointers.join([doctype_of(move.step).lines])


def _adopt_summary(move: Move, values: dict[str, Json]) -> None:
    """Make the lines by tax rate the step's own, if the answer goes on from them."""
    if continues_rows(values.get(_lines_pointer(move))) and (tables := summary_tables(move)):
        own = {name: stated(table.value, "person") for name, table in tables.items()}
        move.step.fields = {**(move.step.fields or {}), **own}
        _leave_summary(move)


def _leave_summary(move: Move) -> None:
    if move.step.lines == "summary":
        move.step.lines = "items"


def _choose_lines(move: Move, value: Json) -> Change:
    old = "summary" if summary_tables(move) else "items"
    if value not in ("items", "summary"):
        raise Refused("bad_value", f"Answer {LINES} with items or summary.")
    if value == "summary" and not tables_by_rate(move):
        message = "One line for each tax rate needs a total, and a profile that allows it."
        raise Refused("bad_value", message)
    move.step.lines = value
    return Change(pointer=LINES, old=old, new=value)


def _choose_operation(move: Move, name: Json) -> None:
    if move.step.attempts or move.step.tool_call:
        raise Refused("bad_pointer", "The operation can no longer change. Reject the run instead.")
    if not name or not isinstance(name, str):
        raise Refused("bad_value", "Give the id of an operation, or the name of a recipe.")
    move.run.step = Step(operation=name, args=move.step.args)


def _apply(move: Move, pointer: str, value: Json, sources: Sources) -> list[Change]:
    lines = _lines_pointer(move)
    if written := written_with(move, lines if pointer == LINES else pointer):
        message = f"{written.name} has been written with {pointer} as it is. Correct it in the API."
        raise Refused("already_written", message)
    head, *rest = pointers.split(pointer)
    if f"/{head}" == FIELDS:
        if pointers.is_within(pointer, lines):
            _leave_summary(move)
        return correct_field(move, rest, value, sources)
    if f"/{head}" == LOOKUP:
        return [_choose_record(move, pointer, value)]
    if pointer == LINES:
        return [_choose_lines(move, value)]
    planned = (d.value for d in decisions_of(move.step) if covers(pointer, d.pointer))
    old = move.step.answers.get(pointer, next(planned, None))
    if pointer.startswith(TAX):
        answer_tax(move, pointer, value)
    elif pointer.startswith(UNUSED_DATA) and value != IGNORE:
        pair(move, pointer, value)
    elif f"/{head}" == UNUSED:
        _ignore(move, pointer, value)
    elif value is not None and (field := _field_behind(move, pointer)):
        # Correcting what was read also reaches the reviewer, the duplicate check and learning.
        at = FIELDS + pointers.join(field)
        return correct_field(
            move, field, value, {at: sources[pointer]} if pointer in sources else {}
        )
    elif any(call_pointers.lies_in(move.route, call, pointer) for call in move.route.calls):
        move.step.answers = {**move.step.answers, pointer: value}
    else:
        raise Refused("bad_pointer", f"{move.route.name} has no place {pointer}.")
    return [Change(pointer=pointer, old=old, new=value)]


def _ignore(move: Move, pointer: str, value: Json) -> None:
    if all(question.pointer != pointer for question in move.run.questions):
        raise Refused("bad_pointer", f"The run does not ask about {pointer}.")
    if value != IGNORE:
        message = f"Answer {pointer} with {IGNORE}, or give the value at its own pointer."
        raise Refused("bad_value", message)
    move.step.ignored = (*move.step.ignored, pointer)


def _field_behind(move: Move, pointer: str) -> list[str] | None:
    """Return the field that was copied unchanged to `pointer`, unless a written call used it."""
    wanted = {field.name: field for field in move.route.wanted}
    for decision in decisions_of(move.step):
        if decision.pointer == pointer and decision.verbatim and decision.field:
            tokens = pointers.split(decision.field)
            read = (move.step.fields or {}).get(tokens[0])
            if read and read.stage != "request" and tokens[0] in wanted:
                spent = written_with(move, FIELDS + decision.field)
                return None if spent or wanted[tokens[0]].choices else tokens
    return None


def _choose_record(move: Move, pointer: str, value: Json) -> Change:
    key = "/".join(pointers.split(pointer)[1:])
    name, row = split_key(move, key)
    step, lookup = move.step, move.profile.lookups.get(name)
    if lookup is None:
        raise Refused("bad_pointer", f"The profile has no look-up named {name!r}.")
    if lookup.table and (row is None or key not in row_keys(move, name)):
        raise Refused("bad_pointer", f"Name the first row with that value: /@lookup/{name}/ROW.")
    found = search(move, key).but(by_person=True)
    if value == CREATE:
        if not (lookup.create and found.value):
            raise Refused("bad_value", f"A {name} cannot be created here.")
        found = found.but(create=True)
    elif isinstance(value, str | int) and value != "":
        before = step.lookups.get(key, found)
        hit = next((c for c in before.candidates if str(c.value) == str(value)), None)
        found = found.but(hit=hit or Candidate(value=value, label=found.value))
    else:
        raise Refused("bad_value", f"Give the id of a {name}.")
    old = step.lookups[key].hit if key in step.lookups else None
    step.lookups = {**step.lookups, key: found}
    return Change(pointer=pointer, old=old and old.value, new=value)
