"""What a step says about its invoice, and the claims that keep it from being booked twice."""

from decimal import Decimal, InvalidOperation

from alfred_operator.machine import call_pointers
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.state import Step
from alfred_operator.machine.targets import documents_of, files_of
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.contracts.fields import Field, stated
from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.text.normalise import compact
from alfred_shared.values.companies import supplier_keys

_NAMES = ("seller_name", "seller_vat_id", "buyer_name", "invoice_number", "iban", "currency")
_DATES = ("invoice_date", "due_date")
_TOTALS = ("total_amount", "net_amount", "amount_due")


def facts_of(step: Step) -> dict[str, Field]:
    """The fields, with what the request or a person put straight into the call in their place."""
    facts = dict(step.fields or {})
    for decision in decisions_of(step):
        concept = decision.concept
        if decision.source not in ("person", "request", "model") or concept is None:
            continue
        known = facts.get(concept)
        if known is not None and known.stage == "person":
            continue
        value: object = None
        if concept in _NAMES:
            value = decision.value
        elif concept in _DATES and str(decision.value)[4:5] == "-":
            value = str(decision.value)[:10]
        elif concept in (*_TOTALS, "tax_amount") and (amount := _amount(decision)) is not None:
            value = f"{amount:f}"
        if value is not None:
            facts[concept] = stated(
                str(value), "person" if decision.source == "person" else "request"
            )
    return facts


def claims_of(move: Move) -> tuple[str, ...]:
    documents = documents_of(move) or [
        document for call in move.route.calls for document in files_of(move, call).values()
    ]
    # Attaching a file to a named record does not book it: it only must not get there twice.
    args = move.step.args
    record = f":{digest([move.route.name, args.path])}" if args and args.path else ""
    keys = [f"document:{document.sha256}{record}" for document in documents]
    facts = facts_of(move.step)
    number = facts.get("invoice_number")
    # Without a document, a call may only mention an invoice: to pay it, or to change it.
    books_it = documents or (
        "invoice_date" in facts and "path" not in call_pointers.main_call(move.route).schemas
    )
    if books_it and number and number.value:
        records = [
            f"{name}:{found.hit.value}"
            for name, found in move.step.lookups.items()
            if found.hit
            and name in move.profile.lookups
            and move.profile.lookups[name].field.startswith("seller_")
        ]
        for supplier in (*supplier_keys(facts), *records):
            keys.append(f"invoice:{supplier}:{compact(str(number.value))}")
    # By address and tenant, so that renaming a profile, or using --spec, forgets nothing.
    books = [move.target.rstrip("/") or move.route.api, move.profile.parameters]
    return tuple(dict.fromkeys(digest([books, key]) for key in keys))


def amount_of(move: Move) -> Decimal | None:
    """The most that the step may book, or None if that is not known."""
    # Summed, since one body can hold several invoices. A field that is sent twice counts once.
    totals: dict[str, dict[str, Decimal]] = {}
    rows: dict[str, dict[str, Decimal]] = {}
    for decision in decisions_of(move.step):
        concept = decision.concept or ""
        if (amount := _amount(decision)) is None:
            continue
        if concept in _TOTALS:
            totals.setdefault(concept, {})[decision.field or decision.pointer] = abs(amount)
        elif concept.startswith("line_items."):
            row = decision.pointer.rpartition("/")[0]
            rows.setdefault(row, {})[concept.removeprefix("line_items.")] = amount
    amounts = [sum(each.values(), Decimal(0)) for each in totals.values()]
    lines = [
        row["line_total"] if "line_total" in row else row["unit_price"] * row.get("quantity", 1)
        for row in rows.values()
        if "line_total" in row or "unit_price" in row
    ]
    if lines:
        amounts.append(sum(lines, Decimal(0)))
    if documents_of(move):
        total = (move.step.fields or {}).get("total_amount")
        if total and total.status == "confident" and (gross := _number(total.value)) is not None:
            amounts.append(gross)
        elif lines and len(amounts) == 1:
            return None  # Lines alone leave the tax open.
    return max(map(abs, amounts), default=None)


def currency_of(step: Step) -> str | None:
    sent = (d.value for d in decisions_of(step) if d.concept == "currency" and d.source != "spec")
    read = (step.fields or {}).get("currency")
    currency = next(sent, read.value if read and read.status == "confident" else None)
    return None if currency is None else str(currency).upper()


def _amount(decision: MappingDecision) -> Decimal | None:
    number = _number(decision.value)
    return None if number is None else number.scaleb(-decision.scale)


def _number(value: Json) -> Decimal | None:
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
