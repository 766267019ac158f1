"""A step: plan, extract, look up, map, review, approve, execute.

`proceed` does the first of these that the step still lacks. A correction therefore only has to
forget what follows from the corrected value.
"""

from alfred_operator.machine.account_claims import follow_accounts
from alfred_operator.machine.already_booked import already_booked
from alfred_operator.machine.approval import authorize
from alfred_operator.machine.book_listings import checks_of, names_for_review, take_listings
from alfred_operator.machine.carried_facts import carried_facts, decisions_to_review
from alfred_operator.machine.coding import begin_mapping, code_plan
from alfred_operator.machine.coding_questions import with_coding
from alfred_operator.machine.conditions import open_conditions
from alfred_operator.machine.confirming import confirmation, confirming_lookup
from alfred_operator.machine.document_facts import facts_of, purpose_of
from alfred_operator.machine.document_kind import kind_question
from alfred_operator.machine.document_routes import sort_document
from alfred_operator.machine.duplicates import DuplicateCheck, booked_before
from alfred_operator.machine.field_questions import ask_operation
from alfred_operator.machine.files import ask_about_files, is_to_unpack
from alfred_operator.machine.hints import hints_for, list_parties
from alfred_operator.machine.intent_values import intent_fields, left_for_llm, look_up_names
from alfred_operator.machine.learning import layout_lesson, memories_of
from alfred_operator.machine.line_codes import place_codes
from alfred_operator.machine.lookups import look_up, next_lookup, open_lookups
from alfred_operator.machine.order_claims import follow_order
from alfred_operator.machine.plan import (
    Planned,
    check_files,
    decisions_of,
    next_call,
    plan_hash,
    planned_calls,
    record_of,
    with_replies,
)
from alfred_operator.machine.refresh import refresh
from alfred_operator.machine.request_data import (
    empty_writes,
    pairings_for,
    pairings_learned,
    unused_data,
)
from alfred_operator.machine.state import Attempt
from alfred_operator.machine.summary_lines import missing_items, summary_tables
from alfred_operator.machine.targets import (
    documents_of,
    files_of,
    formula_fields,
    lookups_needed,
    optional_lookups,
    rules_of,
    targets,
)
from alfred_operator.machine.transition import Ending, Move
from alfred_operator.machine.unused_words import word_questions
from alfred_shared.config.access import may_use
from alfred_shared.contracts.base_model import Error, Json
from alfred_shared.contracts.fields import Field, stated
from alfred_shared.contracts.messages.commands import (
    AnyCommand,
    ExecuteCall,
    ExtractFields,
    MapFields,
    PlanStep,
    ReviewWrite,
)
from alfred_shared.doctypes import type_of
from alfred_shared.doctypes.trade.sides import side_asked
from alfred_shared.errors import Refused

Next = AnyCommand | Ending


def proceed(move: Move) -> Next:
    if troubled := move.step.troubled():
        return _after_trouble(move, troubled)
    try:
        refresh(move)
        if stop := _route(move) or _read(move) or ask_about_files(move):
            return stop
        if stop := sort_document(move) or _route(move) or _read(move):
            return stop
        following = _look_up(move) or _map(move)
        if isinstance(following, Ending) and (duplicate := booked_before(move)):
            return duplicate
        following = following or _act(move)
        asks = isinstance(following, Ending) and following.status == "needs_input"
        kind = kind_question(move) if asks and not move.step.attempts else None
        return Ending("needs_input", questions=(kind,)) if kind else following
    except Refused as refusal:
        return failure(move, Error.of(refusal))


def failure(move: Move, error: Error) -> Ending:
    """`failed` promises that nothing was written, so a half-written recipe waits for a person."""
    if written := move.step.wrote():
        names = ", ".join(record.name for record in written)
        message = f"Only part of the plan was written ({names}). {error.message}"
        return Ending("needs_input", Error(code="partial_failure", message=message))
    return Ending("failed", error)


def given_fields(move: Move) -> dict[str, Field]:
    given = {name: stated(value, "request") for name, value in move.run.start.data.items()}
    return intent_fields(move) | given | move.step.kept_fields


def _route(move: Move) -> Next | None:
    step, run = move.step, move.run
    if step.route is not None:
        return None
    if step.choices is not None:
        message = "Which operation is meant?" if step.choices else "No operation fits. Name one."
        return Ending("needs_input", questions=(ask_operation(message, step.choices),))
    return PlanStep(
        **move.ids(),
        actor=run.actor,
        api=run.start.api,
        operation=step.operation,
        intent=run.start.intent,
        has_documents=bool(documents_of(move)),
    )


def _read(move: Move) -> Next | None:
    step, start = move.step, move.run.start
    if step.fields is not None:
        return None
    documents = documents_of(move)
    wanted = move.route.wanted if documents else left_for_llm(move)
    if step.args is not None or not (wanted or is_to_unpack(move)):
        step.fields = given_fields(move)
        return None
    if listing := list_parties(move):
        return listing
    text = "" if documents else start.intent
    return ExtractFields(
        **move.ids(),
        documents=documents,
        text=text,
        wanted=wanted,
        locale=move.profile.locale,
        hints=hints_for(move, _deal(move)["side"]),
        apart=True,
        attach=any(files_of(move, call) for call in move.route.calls),
    )


def _look_up(move: Move) -> Next | None:
    if questions := open_conditions(move) or missing_items(move):
        move.step.mapped = None
        return Ending("needs_input", questions=questions)
    names = lookups_needed(move)
    if name := next_lookup(move, [*names, *optional_lookups(move)]):
        move.step.mapped = None
        move.base_url = move.target
        return look_up(move, name)
    if questions := open_lookups(move, names):
        move.step.mapped = None
        return Ending("needs_input", questions=questions)
    return look_up_names(move)


def _map(move: Move) -> Next | None:
    step = move.step
    place_codes(move)
    if listing := code_plan(move):
        return listing
    if step.mapped is None:
        step.findings = None
        begin_mapping(move)
        if (wanted := targets(move)) or move.run.start.data:
            return MapFields(
                **move.ids(),
                fields=_for_the_body(move) | summary_tables(move),
                targets=wanted,
                api=move.route.api,
                operation=move.route.name,
                pairings=pairings_for(move),
                ignored=move.profile.ignore.get(move.route.name, ()),
                typed=step.typed,
                locale=move.profile.locale,
                **_deal(move),
            )
        step.mapped = {}
    questions = tuple(
        question.but(pointer=key + question.pointer)
        for key, mapped in step.mapped.items()
        for question in mapped.questions
    )
    unused = (*unused_data(move), *word_questions(move))
    questions = (*unused, *with_coding(move, questions)) or tuple(empty_writes(move))
    if questions or not all(mapped.valid for mapped in step.mapped.values()):
        return Ending("needs_input", questions=questions)
    return None


def _for_the_body(move: Move) -> dict[str, Field]:
    """Without what was read only for the reviewer, which must not change what is sent."""
    asked_for = {field.name for field in move.profile.fields} | move.run.start.data.keys()
    for call in move.route.calls:
        asked_for |= {r.field for r in rules_of(move.profile, move.route, call).values() if r.field}
        asked_for.update(formula_fields(move, call))
    aside = {field.name for field in move.route.wanted if field.incidental} - asked_for
    return {name: field for name, field in (move.step.fields or {}).items() if name not in aside}


def _act(move: Move) -> Next:
    step = move.step
    plan = planned_calls(move)
    upcoming = next_call(move, plan)
    if upcoming is None:
        move.memories += memories_of(move) + pairings_learned(move)
        return Ending("succeeded")
    if not step.attempts:
        check_files(move, plan)
    writes = any(planned.call.write for planned in plan)
    if writes and (stop := _review(move, plan)):
        return stop
    # Worked out before every call, so that a change of target or tenant voids the approval.
    step.plan_hash = plan_hash(move, plan)
    if move.run.start.dry_run:
        move.memories += pairings_learned(move)
        return Ending("planned")
    # No approver vouches for a read, so whoever steered it by an answer needs the role too.
    for actor in (move.run.actor, None if writes else step.answered_by):
        if actor and not may_use(actor, move.profile, move.route.name):
            raise Refused("forbidden", f"{actor.name} may not use {move.route.name}.")
    if writes:
        follow_accounts(move)
    check = DuplicateCheck(move) if writes else None
    if check and (stop := check.stop(plan)):
        return failure(move, stop.error) if stop.error and step.wrote() else stop
    if upcoming.name in step.attempts:  # The check found that the API has it.
        return _act(move)
    if check and (stop := follow_order(move) or _review(move, plan) or already_booked(move)):
        return stop
    if step.released != step.plan_hash and (stop := _release(move, writes=writes)):
        return stop
    if check and (look := check.claim()):
        return look
    call = with_replies(move, upcoming)
    command = ExecuteCall(**move.ids(), call=call)
    record = record_of(move, upcoming, call.args)
    step.attempts = {
        **step.attempts,
        upcoming.name: Attempt(
            command_id=command.command_id, record=record, optional=upcoming.optional
        ),
    }
    move.base_url = move.target
    return command


def _review(move: Move, plan: list[Planned]) -> Next | None:
    step = move.step
    if step.findings is not None or not documents_of(move):
        return None
    decisions = decisions_of(step)
    if not any(planned.call.files for planned in plan) and not any(
        d.source in ("document", "derived", "person") for d in decisions
    ):
        message = (
            f"Nothing in the document fits {move.route.name}. "
            "Choose another operation, or give the values."
        )
        return Ending("needs_input", questions=(ask_operation(message),))
    listings = take_listings(move, names_for_review(move))
    if not isinstance(listings, dict):
        return listings
    return ReviewWrite(
        **move.ids(),
        checks=checks_of(move),
        listings=listings,
        api=move.route.api,
        **_deal(move),
        fields=facts_of(step),
        decisions=decisions_to_review(move),
        carried=carried_facts(move),
    )


def _release(move: Move, *, writes: bool) -> Ending | None:
    step, force = move.step, move.run.start.force
    if waiting := authorize(move, writes=writes):
        return waiting
    step.released = step.plan_hash
    if writes:
        move.run.lesson = layout_lesson(move)
        move.note("released", f"plan {step.plan_hash}" + ", forced" * force)
    return None


def _after_trouble(move: Move, attempt: Attempt) -> Next:
    record = attempt.record
    error = record.error or Error(code=record.status, message=f"{record.name} did not succeed.")
    if record.status == "failed":
        return failure(move, error)
    # What a look-up finds may be the earlier booking that a person chose to write beside.
    beside = move.run.start.force or move.step.beside
    confirm = confirming_lookup(move, record.operation_id)
    if confirm and not (attempt.checked or beside):
        return confirmation(move, confirm)
    return Ending("outcome_unknown", error)


def _deal(move: Move) -> dict[str, Json]:
    """Return what the mapper and the reviewer are both told about the write."""
    purpose, doctype = purpose_of(move), type_of(move.step.fields or {})
    side = side_asked(purpose, move.run.start.intent)
    return {"purpose": purpose, "side": side, "doctype": doctype and doctype.name}
