"""Applies a person's answers and corrections to a step."""

from alfred_operator.machine import call_pointers
from alfred_operator.machine.coding_questions import answer_tax
from alfred_operator.machine.coding_state import TAX
from alfred_operator.machine.duplicate_questions import take_answer
from alfred_operator.machine.files import SEVERAL, choose_document
from alfred_operator.machine.lookups import row_keys, search, split_key
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.request_data import UNUSED_DATA, pair
from alfred_operator.machine.state import Step
from alfred_operator.machine.transition import Move
from alfred_operator.machine.unused import is_lasting
from alfred_operator.machine.unused_words import settle_words
from alfred_operator.machine.written import written_with
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.decisions import Answer
from alfred_shared.contracts.fields import Source, WantedField, stated
from alfred_shared.contracts.unused import IGNORE, UNUSED
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.values import parse_date, parse_number, plain_decimal, to_decimal


def apply_answers(move: Move, answer: Answer) -> None:
    """Apply the answers to the step, and discard its plan and approval."""
    values = {"/" + pointer.removeprefix("/"): value for pointer, value in answer.values.items()}
    if SEVERAL in values:
        choose_document(move, values.pop(SEVERAL))
        for pointer, value in values.items():
            _ignore(move, pointer, value)
        return  # Nothing has been read yet, so nothing is corrected.
    if call_pointers.DUPLICATE in values:
        take_answer(move, values.pop(call_pointers.DUPLICATE))
    if call_pointers.OPERATION in values:
        _choose_operation(move, values.pop(call_pointers.OPERATION))
    step = move.step
    if values and (step.route is None or step.fields is None):
        raise Refused("bad_pointer", f"Answer {call_pointers.OPERATION} first, and by itself.")
    settle_words(move, values)
    # Look-ups last, since a choice belongs to the value that its field has by then.
    for pointer in sorted(values, key=lambda pointer: pointer.startswith(call_pointers.LOOKUP)):
        _apply(move, pointer, values[pointer], answer.sources.get(pointer))
    if values and all(is_lasting(at) and value == IGNORE for at, value in values.items()):
        return  # The plan is as it was, so whatever covered it still does.
    step.mapped = step.findings = step.plan_hash = step.released = None
    step.approvals, step.corrected = (), True
    step.coding = step.coding.but(stage="done")


def _choose_operation(move: Move, name: Json) -> None:
    if move.step.attempts or move.step.tool_call:
        raise Refused("bad_pointer", "The operation can no longer change. Reject the run instead.")
    if not name or not isinstance(name, str):
        raise Refused("bad_value", "Give the id of an operation, or the name of a recipe.")
    move.run.step = Step(operation=name, args=move.step.args)


def _apply(move: Move, pointer: str, value: Json, source: Source | None) -> None:
    if written := written_with(move, pointer):
        message = f"{written.name} has been written with {pointer} as it is. Correct it in the API."
        raise Refused("already_written", message)
    head, *rest = pointers.split(pointer)
    if f"/{head}" == call_pointers.FIELDS:
        _correct_field(move, rest, value, source)
    elif f"/{head}" == call_pointers.LOOKUP:
        _choose_record(move, "/".join(rest), value)
    elif pointer.startswith(TAX):
        answer_tax(move, pointer, value)
    elif pointer.startswith(UNUSED_DATA) and value != IGNORE:
        pair(move, pointer, value)
    elif f"/{head}" == UNUSED:
        _ignore(move, pointer, value)
    elif value is not None and (field := _field_behind(move, pointer)):
        # Correcting what was read also reaches the reviewer, the duplicate check and learning.
        _correct_field(move, field, value, source)
    elif any(call_pointers.lies_in(move.route, call, pointer) for call in move.route.calls):
        move.step.answers = {**move.step.answers, pointer: value}
    else:
        raise Refused("bad_pointer", f"{move.route.name} has no place {pointer}.")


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
                spent = written_with(move, call_pointers.FIELDS + decision.field)
                return None if spent or wanted[tokens[0]].choices else tokens
    return None


def _correct_field(move: Move, tokens: list[str], value: Json, source: Source | None) -> None:
    fields = move.step.fields or {}
    name, *cell = tokens or [""]
    wanted = next((field for field in move.route.wanted if field.name == name), None)
    if wanted is None:
        raise Refused("bad_pointer", f"No field named {name!r} is read for {move.route.name}.")
    if cell:
        table = fields.get(name)
        column = next((c for c in wanted.fields if [c.name] == cell[1:]), None)
        if not (table and column and pointers.find(table.value, f"/{cell[0]}") is not None):
            raise Refused("bad_pointer", f"{name} has no cell {pointers.join(cell)}.")
        rows = pointers.replaced(table.value, pointers.join(cell), _canonical(column, value))
        corrected = stated(rows, "person", table.source)
    else:
        corrected = stated(_canonical(wanted, value), "person", source)
    move.step.fields = {**fields, name: corrected}
    move.step.typed = (*move.step.typed, pointers.join(tokens))


def _canonical(wanted: WantedField, value: Json) -> Json:
    """Return typed text in a field's canonical form. The locale never settles an ambiguity."""
    if value is None or value == "":
        return None
    if wanted.type == "table":
        if not (isinstance(value, list) and all(isinstance(row, dict) for row in value)):
            raise Refused("bad_value", f"{wanted.name} takes a list of rows.")
        return [{c.name: _canonical(c, row.get(c.name)) for c in wanted.fields} for row in value]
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


def _choose_record(move: Move, key: str, value: Json) -> None:
    name, row = split_key(move, key)
    step, lookup = move.step, move.profile.lookups.get(name)
    if lookup is None:
        raise Refused("bad_pointer", f"The profile has no look-up named {name!r}.")
    if lookup.table and (row is None or key not in row_keys(move, name)):
        raise Refused("bad_pointer", f"Name the first row with that value: /@lookup/{name}/ROW.")
    found = search(move, key).but(by_person=True)
    if value == call_pointers.CREATE:
        if not (lookup.create and found.value):
            raise Refused("bad_value", f"A {name} cannot be created here.")
        found = found.but(create=True)
    elif isinstance(value, str | int) and value != "":
        before = step.lookups.get(key, found)
        hit = next((c for c in before.candidates if str(c.value) == str(value)), None)
        found = found.but(hit=hit or Candidate(value=value, label=found.value))
    else:
        raise Refused("bad_value", f"Give the id of a {name}.")
    step.lookups = {**step.lookups, key: found}
