"""Describes what a person can correct in a run that has a document."""

from collections.abc import Iterator, Sequence

from alfred_operator.machine.coding import by_pattern
from alfred_operator.machine.coding_questions import candidates_for
from alfred_operator.machine.hints import lists_all
from alfred_operator.machine.lookups import (
    lookup_of,
    record_choices,
    record_pointer,
    row_pointer,
    split_key,
)
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.plan_lines import lines_of
from alfred_operator.machine.summary_lines import summary_tables, tables_by_rate
from alfred_operator.machine.targets import documents_of, lookups_needed
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.messages.public import WAITING, CallRecord
from alfred_shared.contracts.reserved_pointers import CREATE, LOOKUP
from alfred_shared.contracts.review import CodeChoice, Form, RecordChoice
from alfred_shared.doctypes.trade.coding import names_a_tax_code
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers


def form_of(move: Move, calls: Sequence[CallRecord]) -> Form | None:
    """Return the form, or None if the run takes no corrections of a document."""
    run, step = move.run, move.run.step
    is_open = run.status in WAITING or run.retryable
    if not (is_open and step and step.route and step.fields and documents_of(move)):
        return None
    form = Form(fields=step.route.wanted)
    try:
        return form.but(
            codes=tuple(_codes(move, calls)),
            records=tuple(_records(move)),
            lines=lines_of(move),
            summary={name: table.value for name, table in summary_tables(move).items()},
            can_summarise=bool(tables_by_rate(move)),
        )
    except (Refused, KeyError):
        return form  # The profile changed under the plan.


def _codes(move: Move, calls: Sequence[CallRecord]) -> Iterator[CodeChoice]:
    sent = {decision.pointer: decision.value for decision in decisions_of(move.step)}
    offered = {d.pointer for call in calls for d in call.decisions if d.candidates}
    for pattern, slots in by_pattern(move.step.coding.slots).items():
        values = {s.pointer: sent.get(s.pointer, move.step.answers.get(s.pointer)) for s in slots}
        name = slots[0].name
        if name not in move.profile.coding:
            is_tax = slots[0].taxes or names_a_tax_code(pattern)
            name = "tax_code" if is_tax else pointers.split(pattern)[-1]
        candidates = candidates_for(move, slots[0]) if offered.isdisjoint(values) else ()
        yield CodeChoice(name=name, pattern=pattern, values=values, candidates=candidates)


def _records(move: Move) -> Iterator[RecordChoice]:
    for key in lookups_needed(move):
        (name, row), lookup = split_key(move, key), lookup_of(move, key)
        found = move.step.lookups.get(key)
        hit = found.hit if found else None
        others = record_choices(lookup, found) if found else ()
        yield RecordChoice(
            name=name,
            pointer=LOOKUP + record_pointer(name, row),
            field=row_pointer(lookup.field, row),
            value=CREATE if found and found.create else hit and hit.value,
            candidates=(hit, *others) if hit else others,
            parties=(lists_all(move, key) and move.step.parties_blob) or None,
        )
