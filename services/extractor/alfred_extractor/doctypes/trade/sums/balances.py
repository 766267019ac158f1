"""Balances of the customer's account on a bill: a credit, or a debt from earlier bills."""

from collections.abc import Sequence
from decimal import Decimal

from alfred_extractor.doctypes.trade.head.titles import read_type
from alfred_extractor.doctypes.trade.sums.amounts import Amount
from alfred_extractor.doctypes.trade.sums.captions import (
    SUMMING,
    UNKNOWN,
    UNRELATED,
    Caption,
    cues_of,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.scoring import Guess
from alfred_extractor.layout.vocabulary import says
from alfred_shared.doctypes.trade.signs import CREDIT

_WITH_OLD_BALANCE = "The total may include the balance of earlier bills."
_UNSIGNED_CREDIT = "The total has no minus, but the document speaks of a credit."
BALANCE_DOUBTS = (_WITH_OLD_BALANCE, _UNSIGNED_CREDIT)
_ONLY_DUE = Caption(UNRELATED.name, frozenset({"due"}))
_TOTAL_DUE = Caption("due", frozenset({"due", "gross"}))


def with_balances(amounts: list[Amount], layout: Layout) -> list[Amount]:
    """Return the amounts with a credit as negative, and a sum with older debts as no total."""
    credits = [a for a in amounts if a.caption and says("in_credit", a.caption.folded)]
    if credits and not _is_credit_note(layout):
        others = [a for a in amounts if a not in credits and "gross" in a.said.names]
        has_total = any(cues_of(amount.figure.span.row.folded) & SUMMING for amount in others)
        for item in () if has_total else others:
            item.said = UNKNOWN  # Only the heading "Amount" spoke for it.
        is_settled = any(amount.may_be("paid") for amount in amounts if amount not in credits)
        for credit in credits:
            credit.figure.value = -abs(credit.value)
            credit.said = (_ONLY_DUE if is_settled else UNRELATED) if has_total else _TOTAL_DUE
    if old := _old_balance(layout):
        carried = _carried(old, amounts)
        own = {a.value for a in amounts if a.may_be("gross") and a.figure is not old}
        for amount in amounts:
            if amount.figure is old:
                amount.said = UNRELATED
            elif "gross" in amount.said.names and any(amount.value - c in own for c in carried):
                amount.said = _ONLY_DUE
    return amounts


def balance_doubt(total: Guess, amounts: Sequence[Amount], layout: Layout) -> str | None:
    """Return why a balance leaves the total's size or sign open, if one does."""
    value, row = Decimal(str(total.value)), total.spans[0].row
    old = _old_balance(layout)
    if old and old.span.row.index < row.index and (carried := _carried(old, amounts)):
        is_apart = any(amount.value - value in carried for amount in amounts)
        is_item = all(amount.figure is not old for amount in amounts)
        if not is_apart and (is_item or "adds_up" not in total.features):
            return _WITH_OLD_BALANCE
    if value <= 0 or _is_credit_note(layout) or any(a.may_be("paid") for a in amounts):
        return None
    is_marked = total.spans[0].after().text.strip() == "H" and "betrag" in row.folded
    if is_marked or any(says("credit_notice", each.folded) for each in row.following()):
        return _UNSIGNED_CREDIT
    return None


def _is_credit_note(layout: Layout) -> bool:
    """Return whether the title says so. A caption or the small print may use the same word."""
    title = layout.labels("title_credit_note") and read_type(layout, False)
    return bool(title and title.value == CREDIT)


def _old_balance(layout: Layout) -> Figure | None:
    rows = (row for row in layout.rows if layout.figures(row) and says("old_balance", row.folded))
    return next((f for row in rows for f in reversed(layout.figures(row)) if f.is_money), None)


def _carried(old: Figure, amounts: Sequence[Amount]) -> set[Decimal]:
    """Return what may be left of the old balance: nothing, if a payment matches it."""
    paid = [abs(a.value) for a in amounts if a.may_be("paid") and a.figure is not old]
    left = {old.value - payment for payment in (Decimal(0), sum(paid, Decimal(0)), *paid)}
    return set() if 0 in left else left
