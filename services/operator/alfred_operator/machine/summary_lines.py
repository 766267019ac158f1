"""Books one line for each tax rate where the profile or the reading calls for that."""

from alfred_operator.machine.document_facts import doctype_of
from alfred_operator.machine.field_questions import ask_field
from alfred_operator.machine.targets import documents_of, lookups_needed, searched_fields
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.fields import Field
from alfred_shared.contracts.mapping import Mapped, MappingDecision, Question
from alfred_shared.doctypes.trade.summary import needs_summary, summarised
from alfred_shared.schema import pointers

RULE = "one line for each tax rate"


def summary_tables(move: Move) -> dict[str, Field]:
    """Return the tables that the mapper gets in place of those read. Empty to book the items."""
    fields, doctype, chosen = move.step.fields or {}, doctype_of(move.step), move.step.lines
    wanted, table = chosen or move.profile.lines, fields.get(doctype.lines)
    if wanted == "items" or table is None:
        return {}
    if not chosen and table.value and (table.by_person or table.stage == "request"):
        return {}
    if wanted == "auto" and not needs_summary(fields, doctype):
        return {}
    return tables_by_rate(move)


def tables_by_rate(move: Move) -> dict[str, Field]:
    """Return the tables with one line for each tax rate. Empty if only items can be booked."""
    fields, doctype = move.step.fields or {}, doctype_of(move.step)
    if move.profile.lines == "items" or not documents_of(move):
        return {}
    by_item = any(call.each for call in move.route.calls)
    if by_item or doctype.lines in searched_fields(move, lookups_needed(move)):
        return {}
    return {name: table for name, table in summarised(fields, doctype).items() if name in fields}


def missing_items(move: Move) -> tuple[Question, ...]:
    """Return a question if the profile demands the items and none were read."""
    name = doctype_of(move.step).lines
    table, field = (move.step.fields or {}).get(name), pointers.join([name])
    if move.profile.lines != "items" or table is None or table.value or not documents_of(move):
        return ()
    return (ask_field(move, field, "No lines were found, and the profile books only items."),)


def with_summary_noted(move: Move, targets: dict[str, Mapped]) -> dict[str, Mapped]:
    """Return the mapped targets, in which summary lines count as derived from the total."""
    if not summary_tables(move):
        return targets
    doctype = doctype_of(move.step)
    table, total = pointers.join([doctype.lines]), pointers.join([doctype.amount])
    why = "as the profile says" if move.profile.lines == "summary" else "since they are not proven"
    warning = f"The items are booked as {RULE}, {why}."

    def is_summary(field: str | None) -> bool:
        return field is not None and pointers.is_within(field, table)

    def noted(decision: MappingDecision) -> MappingDecision:
        if not is_summary(decision.field):
            return decision
        return decision.but(source="derived", rule=RULE, field=total, verbatim=False)

    return {
        key: mapped.but(
            decisions=tuple(map(noted, mapped.decisions)),
            questions=tuple(
                q.but(field=None) if is_summary(q.field) else q for q in mapped.questions
            ),
            warnings=mapped.warnings if move.step.lines else (warning, *mapped.warnings),
        )
        if any(is_summary(decision.field) for decision in mapped.decisions)
        else mapped
        for key, mapped in targets.items()
    }
