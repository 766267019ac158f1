"""Decides whether a plan is approved, by people or by an administrator's rule, never an LLM."""

from decimal import Decimal

from alfred_operator.machine.conditions import active_calls, condition_fields
from alfred_operator.machine.document_facts import (
    amount_of,
    currency_of,
    unknown_facts,
    unused_facts,
)
from alfred_operator.machine.document_kind import unclear_kind
from alfred_operator.machine.field_questions import ask_field
from alfred_operator.machine.intent_values import intent_values
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.targets import formula_fields, lookups_needed, searched_fields
from alfred_operator.machine.transition import Ending, Move
from alfred_operator.machine.unused import still_open
from alfred_shared.config.profiles import ApprovalRule
from alfred_shared.contracts.fields import MISSING
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.reserved_pointers import FIELDS
from alfred_shared.doctypes.trade.typed import mistyped_ids
from alfred_shared.schema import pointers
from alfred_shared.text.labels import label_of

MAX_DOUBTS = 20


def authorize(move: Move, *, writes: bool) -> Ending | None:
    """Return None if the plan may be sent, and otherwise what it waits for."""
    step, run = move.step, move.run
    people, doubts = step.approvers(), doubts_of(move)
    if not writes:
        return Ending("needs_input", questions=doubts) if doubts and not people else None
    asked = {doubt.field for doubt in doubts}
    doubts += tuple(q for q in (*unclear_kind(move), *unknown_facts(move)) if q.field not in asked)
    doubts += tuple(mistyped_ids(step.fields or {}, decisions_of(step), FIELDS))
    doubts += still_open(move, unused_facts(move))
    needed = 2 if any(_wants_two(move, rule) for rule in move.profile.auto_approve) else 1
    step.approvals_needed = needed
    if len(people) >= needed:
        return None
    # --yes and rules were given before this plan existed. They do not cover a changed one.
    changed = (
        step.corrected or step.released is not None or step.retried not in (None, step.plan_hash)
    )
    # Nor do they step in where a person approved another plan.
    blanket = not (step.approvals or changed or run.chat or run.start.conversation)
    rule = next((r for r in _rules(move) if _covers(move, r)), None) if needed == 1 else None
    if blanket and (run.start.yes or rule):
        if doubts:
            return Ending("needs_input", questions=doubts)
        if not step.findings and needed == 1:
            by = run.actor.name if run.start.yes or not rule else f"rule:{rule.name}"
            move.note("approved", f"plan {step.plan_hash}" + " with --yes" * run.start.yes, by)
            return None
    if needed > 1:
        move.note("approvals_needed", f"{len(people)} of {needed}")
    return Ending("needs_approval", questions=doubts)


def doubts_of(move: Move) -> tuple[Question, ...]:
    """Return a question for each uncertain value in the plan."""
    fields = move.step.fields or {}
    doubts: dict[str, Question] = {}

    def doubt(pointer: str, value: object, field: str | None) -> None:
        name = pointers.split(field)[0] if field else pointer
        read = fields.get(name, MISSING)
        if field and read.status == "uncertain":
            message = f"{label_of(field)} is uncertain. " + (read.note or "Is it right?")
            question = ask_field(move, field, message, "uncertain")
        else:  # The doubt is about what was made of the field, such as an LLM's choice.
            label = label_of(pointer)
            message = f"{label} is uncertain. Is it right?"
            question = Question(
                pointer=pointer, reason="uncertain", message=message, label=label, field=field
            )
        doubts.setdefault(name, question.but(pointer=pointer, value=value))

    for decision in decisions_of(move.step):
        if decision.uncertain:
            doubt(decision.pointer, decision.value, decision.field)
    unconfirmed = (key for key in lookups_needed(move) if not move.step.lookups[key].by_person)
    for name in (*searched_fields(move, unconfirmed), *condition_fields(move)):
        if (read := fields.get(name)) and read.status == "uncertain":
            field = pointers.join([name])
            doubt(FIELDS + field, read.value, field)
    return tuple(doubts.values())[:MAX_DOUBTS]


def _rules(move: Move) -> list[ApprovalRule]:
    return [rule for rule in move.profile.auto_approve if move.route.name in rule.operations]


def _within(move: Move, rule: ApprovalRule, limit: Decimal) -> bool:
    """Return whether the amount is within the limit. An unknown amount or currency is not."""
    amount = amount_of(move)
    return amount is not None and amount <= limit and _in_currency(move, rule)


def _in_currency(move: Move, rule: ApprovalRule) -> bool:
    return rule.currency is None or rule.currency.upper() == currency_of(move.step)


def _wants_two(move: Move, rule: ApprovalRule) -> bool:
    limit = rule.second_approver_above
    return limit is not None and _guards(move, rule) and not _within(move, rule, limit)


def _guards(move: Move, rule: ApprovalRule) -> bool:
    """Return whether the route makes one of the rule's writes, inside a recipe or outside."""
    route, recipes = move.route, move.profile.recipes
    writes = [call for call in route.calls if call.write]
    if not {route.name, *(c.endpoint.operation_id for c in writes)}.isdisjoint(rule.operations):
        return True
    within = {c.operation for n in rule.operations if n in recipes for c in recipes[n].calls}
    shared = [call for call in writes if call.endpoint.operation_id in within]
    # An upload counts only if an amount goes with it.
    return any(call.file is None or amount_of(move) is not None for call in shared)


def _covers(move: Move, rule: ApprovalRule) -> bool:
    if rule.roles is not None and not move.run.actor.has(*rule.roles):
        return False
    if rule.max_amount is not None and not _within(move, rule, rule.max_amount):
        return False
    decisions, fields = decisions_of(move.step), move.step.fields or {}
    if rule.sources is not None:
        names = {pointers.split(d.field)[0] for d in decisions if d.field}
        names.update(searched_fields(move, lookups_needed(move)), condition_fields(move))
        names.update(name for call in active_calls(move) for name in formula_fields(move, call))
        stages = {fields[name].stage for name in names if name in fields}
        stages.update("intent" for _ in intent_values(move))
        if not (stages or {"request"}).issubset(rule.sources):
            return False
    return _in_currency(move, rule) and all(d.confidence >= rule.min_confidence for d in decisions)
