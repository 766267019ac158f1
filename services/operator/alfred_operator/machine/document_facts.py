"""The facts about a step's document, as corrected by the request and by people."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from alfred_operator.machine import call_pointers
from alfred_operator.machine.field_questions import ask_field
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.state import Step
from alfred_operator.machine.targets import documents_of, lookups_needed, searched_fields
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.contracts.mapping import Question
from alfred_shared.doctypes import default_type, type_of
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.identity import fact_in
from alfred_shared.doctypes.trade.placed import unplaced_facts
from alfred_shared.doctypes.trade.sent import books_an_amount, most_booked, most_stated
from alfred_shared.values.numbers import machine_decimal


def doctype_of(step: Step) -> DocumentType:
    return type_of(step.fields or {}) or default_type()


def facts_of(step: Step) -> dict[str, Field]:
    """Return the fields, overridden by values that the request or a person put into the call."""
    facts, doctype = dict(step.fields or {}), doctype_of(step)
    for decision in decisions_of(step):
        concept = decision.concept
        if decision.source not in ("person", "request", "model") or concept is None:
            continue
        if facts.get(concept, MISSING).stage != "person" and (fact := fact_in(decision, doctype)):
            facts[concept] = fact
    return facts


def purpose_of(move: Move) -> str:
    """Return the operation's id, path and summary."""
    endpoint = call_pointers.main_call(move.route).endpoint
    names = dict.fromkeys([move.route.name, endpoint.operation_id])
    return " ".join([*names, endpoint.method, endpoint.path, endpoint.summary])


def amount_of(move: Move) -> Decimal | None:
    """Return the most that the document or the plan implies or implied. None if it is unknown."""
    has_document = bool(documents_of(move))
    read = (move.step.fields or {}).get(doctype_of(move.step).amount, MISSING)
    total = machine_decimal(read.value) if has_document and read.status == "confident" else None
    booked = most_booked(decisions_of(move.step), total, has_document=has_document)
    stated = most_stated(move.step.fields or {})
    return None if booked is None else max(booked, stated, move.step.original_amount)


def keep_original_amount(move: Move) -> None:
    """Record the amount before the first correction, so that lowering it cannot evade a limit."""
    step = move.step
    if step.route and not (step.typed or step.answers):
        step.original_amount = amount_of(move) or step.original_amount


def unused_facts(move: Move) -> Iterable[Question]:
    """Return a question for each main fact of the document that the calls leave out."""
    if not documents_of(move):
        return ()
    step = move.step
    looked_up = searched_fields(move, lookups_needed(move))
    return unplaced_facts(doctype_of(step), step.fields or {}, decisions_of(step), looked_up)


def unknown_facts(move: Move) -> Iterator[Question]:
    """Yield a question if an amount is booked and its issuer, date or currency is not certain."""
    if not (documents_of(move) and books_an_amount(decisions_of(move.step))):
        return
    facts, doctype = facts_of(move.step), doctype_of(move.step)
    needed: dict[str, tuple[str, ...]] = {
        "issuer": doctype.issuer_ids,
        "date": (doctype.date, default_type().date),
    }
    if currency_of(move.step) is None:
        needed["currency"] = ("currency",)
    for label, names in needed.items():
        read = [facts.get(name, MISSING) for name in names]
        if names[0] in facts and not any(f.value and f.status == "confident" for f in read):
            message = f"What is the document's {label}? It was not read for certain."
            value = read[0].value
            yield ask_field(
                move, f"/{names[0]}", message, "uncertain" if value else "missing", value
            )


def currency_of(step: Step) -> str | None:
    sent = (d.value for d in decisions_of(step) if d.concept == "currency" and d.source != "spec")
    read = (step.fields or {}).get("currency")
    currency = next(sent, read.value if read and read.status == "confident" else None)
    return None if currency is None else str(currency).upper()
