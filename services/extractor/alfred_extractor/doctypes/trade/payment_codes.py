"""EPC (GiroCode) and Swiss QR codes, and the check of the printed values against them."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from alfred_extractor.doctypes.trade.checks import adds_up
from alfred_extractor.doctypes.trade.parties.accounts import read_iban
from alfred_extractor.doctypes.trade.sums.balances import BALANCE_DOUBTS
from alfred_extractor.doctypes.trade.sums.captions import classify, cues_of
from alfred_extractor.files.page import Page
from alfred_extractor.layout.document import Layout
from alfred_extractor.meanings import Concepts, doubted
from alfred_shared.contracts.fields import Field, Source
from alfred_shared.doctypes.trade.fields import DISPUTED
from alfred_shared.text.normalise import compact, plain
from alfred_shared.values import parse_iban, to_decimal
from alfred_shared.values.companies import same_company

CERTAIN = 0.99
MIN_NUMBER_LENGTH = 4
_LINES = 33
_EPC_AMOUNT = re.compile(r"([A-Z]{3})?(.*)")
_SWISS_DATE = re.compile(r"/11/(\d\d)(\d\d)(\d\d)")
_EXPLAINS = frozenset({"due", "early_payment", "discount"})
_ACCOUNTS = ("iban", "bank_account")


class PaymentCode(NamedTuple):
    iban: str
    payee: str
    amount: Decimal | None
    currency: str
    reference: str
    message: str
    bic: str = ""
    issued: str = ""


def parse_payment_code(text: str) -> PaymentCode | None:
    """Return the payment that a code asks for. None for any other code, or an invalid IBAN."""
    line = [each.strip() for each in text.strip().split("\n")] + [""] * _LINES
    if line[0] == "BCD" and (iban := parse_iban(line[6])):  # EPC069-12
        currency, amount = _EPC_AMOUNT.findall(line[7])[0]
        size = to_decimal(amount.replace(",", ".")) or None
        return PaymentCode(iban, line[5], size, currency, line[9] or line[10], line[10], line[4])
    if line[0] == "SPC" and (iban := parse_iban(line[3])):  # Swiss QR-bill 2.x
        day = _SWISS_DATE.search(line[31])
        issued = "20" + "-".join(day.groups()) if day else ""
        size, message = to_decimal(line[18]) or None, f"{line[29]} {line[31]}"
        return PaymentCode(iban, line[5], size, line[19], line[28] or line[29], message, "", issued)
    return None


def checked_by_codes(
    fields: Mapping[str, Field], concepts: Concepts, pages: Sequence[Page], locale: str | None
) -> dict[str, Field]:
    """Return the fields, certain where a payment code agrees and in doubt where it differs."""
    texts = dict.fromkeys(text for page in pages for text in page.codes)
    codes = [code for text in texts if (code := parse_payment_code(text))]
    if not codes:
        return dict(fields)
    layout = Layout(pages, locale)
    checked = {name: _checked(f, concepts.get(name), codes, layout) for name, f in fields.items()}
    # A code says what to pay. It does not show that this is the sum of this bill alone.
    holds = adds_up(fields, concepts)
    for name in (name for name in fields if concepts.get(name) == "total_amount"):
        total = fields[name]
        if not is_disputed(checked[name]):
            is_open = total.status == "uncertain" and (
                holds is False or total.note in BALANCE_DOUBTS
            )
            checked[name] = total if is_open else checked[name]
        elif (
            holds
            and total.status == "confident"
            and name == "total_amount"
            and "amount_due" in fields
        ):
            # The total was read right, so it is the amount to pay that the document leaves open.
            asked = next(str(code.amount) for code in codes if code.amount)
            checked["amount_due"], checked[name] = (
                checked[name].but(value=asked, source=None),
                total,
            )
    return checked


def is_disputed(field: Field) -> bool:
    """Return whether a payment code contradicts the value. Only a person can settle that."""
    return field.status == "uncertain" and (field.note or "").startswith(DISPUTED)


def _checked(
    field: Field, concept: str | None, codes: Sequence[PaymentCode], layout: Layout
) -> Field:
    if field.value is None:
        return _supplied(concept, codes[0], layout) or field
    value = str(field.value)
    if concept in _ACCOUNTS:
        printed = compact(" ".join(row.text for row in layout.rows))
        strange = (c.iban for c in codes if c.iban != value and compact(c.iban) not in printed)
        if other := next(strange, None):
            return doubted(field, f"{DISPUTED} pays into another account, {other}.")
    if any(_agrees(value, concept, code) for code in codes):
        # The XML's doubts are about the XML and the print, which a code does not settle.
        is_exact = field.stage == "einvoice"
        return field if is_exact else field.but(status="confident", confidence=CERTAIN, note=None)
    amounts = [code.amount for code in codes if code.amount]
    if concept == "total_amount" and amounts and not _explained(value, amounts, layout):
        return doubted(field, f"{DISPUTED} asks for another amount, {amounts[0]}.")
    if concept == "currency" and (asked := next((c.currency for c in codes if c.amount), None)):
        return doubted(field, f"{DISPUTED} asks for another currency, {asked}.")
    return field


def _agrees(value: str, concept: str | None, code: PaymentCode) -> bool:
    if concept in ("total_amount", "amount_due"):
        return code.amount is not None and to_decimal(value) == code.amount
    if concept == "seller_name":
        return same_company(value, code.payee)
    if concept == "invoice_number":
        # A message may cite the customer's or the order's number too, so it must cite no other.
        number, message = plain(value), f" {plain(code.message)} "
        is_cited = len(number) >= MIN_NUMBER_LENGTH and f" {number} " in message
        is_alone = not re.search(r"\d", message.replace(number, ""))
        return (is_cited and is_alone) or f"/10/{value}/" in f"{code.message}/"
    return compact(value) == compact(_stated(concept, code)) != ""


def _stated(concept: str | None, code: PaymentCode) -> str:
    return {
        **dict.fromkeys(_ACCOUNTS, code.iban),
        "bic": code.bic,
        "currency": code.currency,
        "payment_reference": code.reference,
        "invoice_date": code.issued,
    }.get(concept or "", "")


def _supplied(concept: str | None, code: PaymentCode, layout: Layout) -> Field | None:
    """Return what only the code says. It is certain if the page prints the code's amount."""
    if not (value := _stated(concept, code)):
        return None
    field = Field(
        value=value,
        confidence=CERTAIN,
        status="confident",
        source=Source(text=value),
        stage="layout",
        note="From the QR code.",
    )
    if concept in _ACCOUNTS and (printed := read_iban(layout)) and printed.value != value:
        return doubted(field, f"{DISPUTED} pays into another account than {printed.value}.")
    belongs = any(f.value == code.amount for row in layout.rows for f in layout.figures(row))
    return field if belongs else doubted(field, "Only a QR code gives this value.")


def _explained(total: str, amounts: Sequence[Decimal], layout: Layout) -> bool:
    """Return whether the codes ask for instalments, or for a printed rest or discounted amount."""
    rest = (to_decimal(total) or 0) - sum(amounts)
    untaxed = (row for row in layout.rows if not _is_tax(row.folded))
    printed = {abs(f.value) for row in untaxed for f in layout.figures(row) if f.is_money}
    if not rest or (rest in printed and sum(amounts) in printed):
        return True
    rows = (row for row in layout.rows if cues_of(row.folded) & _EXPLAINS)
    return any(figure.value in amounts for row in rows for figure in layout.figures(row))


def _is_tax(folded: str) -> bool:
    return "tax" in classify(cues_of(folded)).names
