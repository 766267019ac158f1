"""The tax and payment facts of a printed document, from its wording and its sums."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import islice, product

from alfred_extractor.doctypes.trade.parties.accounts import read_accounts
from alfred_extractor.doctypes.trade.sums.amounts import Amount
from alfred_extractor.doctypes.trade.sums.captions import EXTRAS
from alfred_extractor.doctypes.trade.wording import (
    PrintedSentence,
    Said,
    Wording,
    has_sign,
    sentences_of,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.scoring import Guess, sure_guess
from alfred_extractor.layout.spans import Span
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.arithmetic import ZERO, tax_at, tolerance
from alfred_shared.doctypes.trade.facts import BUYER_OWES_TAX
from alfred_shared.values import plain_decimal, to_decimal

LONG_LINE = 6
"""A line of this many words is running text, and may go on below."""
MAX_HEADING_WORDS = 7
_NO_TAX = (*EXTRAS, "withheld")
"""A percentage beside such an amount is no tax rate."""
MAX_COMBINATIONS = 500


def till_payment(layout: Layout) -> Span | None:
    """Return the line on which a till slip shows how it was paid."""
    rows = layout.outer_rows if layout.is_slip else ()
    paying = (row for row in rows if has_sign("till", row.folded) and layout.is_priced(row))
    return next((row.cells[0] for row in paying), None)


class PrintedFacts:
    """Each of `FACTS` is read by the method of its name."""

    def __init__(
        self,
        layout: Layout,
        doctype: DocumentType,
        read: Callable[[str], Guess | None],
        amounts: Sequence[Amount],
    ) -> None:
        self._layout, self._doctype, self._read, self._amounts = layout, doctype, read, amounts

    def document_variant(self) -> Guess | None:
        heading = next((said for said in self._wording.titles() if self._heads(said)), None)
        return _guess(heading or self._wording.first("payment", "self_billed", "informative"))

    def preceding_invoice(self) -> Guess | None:
        own = self._read(self._doctype.number)
        cites = self._doctype.cites_invoice
        number = str(own.value) if own else ""
        return _guess(self._wording.preceding_invoice(number, any_cited=cites))

    def tax_category(self) -> Guess | None:
        worded, tax = _guess(self._wording.first("category")), self._read("tax_amount")
        if not (tax and self._number("tax_amount")):
            return worded
        # Where one rate taxes the whole amount, any other wording is boilerplate.
        if worded and worded.value in BUYER_OWES_TAX and not self._number("tax_rate"):
            return replace(worded, doubt="The document also charges tax.")
        return replace(tax, value="S")

    def tax_breakdown(self) -> Guess | None:
        category, total = self.tax_category(), self._number("total_amount")
        tax, rate = self._number("tax_amount") or ZERO, self._number("tax_rate")
        if category is None or total is None:
            return None
        if rate or not tax:
            return replace(category, value=[_row(category.value, rate or ZERO, total - tax, tax)])
        parts = self._parts_of(tax)
        rows = [_row("S", *part) for part in parts]
        nets = [net for _, net, _ in parts if net is not None]
        rest = total - tax - sum(nets)
        if len(nets) == len(parts) and abs(rest) > tolerance(None):
            untaxed = self._wording.first("category")
            rows.append(_row(untaxed and untaxed.value, ZERO, rest, ZERO))
        return replace(category, value=rows) if parts else None

    def payment_status(self) -> Guess | None:
        total, due = self._read("total_amount"), self._read("amount_due")
        if total is None or not self._doctype.bills:
            return None
        if till := till_payment(self._layout):
            return sure_guess("paid_at_till", [till])
        if paid := next(filter(self._covers_total, self._wording.paid()), None) or self._stamp():
            return _guess(Said("paid", paid))
        if due and self._number("amount_due") == 0 and self._number("total_amount"):
            return replace(due, value="paid")
        if self._doctype.name == "receipt":
            return sure_guess("paid", [])
        return _guess(self._wording.first("payment", "direct_debit")) or sure_guess("open", [])

    def prepaid_amount(self) -> Guess | None:
        paid, due, total = map(self._number, ("amount_paid", "amount_due", "total_amount"))
        guess = self._read("amount_paid")
        if guess and paid and due is not None and abs(paid) + due == total:
            return replace(guess, value=plain_decimal(abs(paid)), verified=True)
        return None

    def cash_discount_percent(self) -> Guess | None:
        return _guess(self._discount.get("cash_discount_percent"), verified=False)

    def cash_discount_days(self) -> Guess | None:
        return _guess(self._discount.get("cash_discount_days"), verified=False)

    def payee_name(self) -> Guess | None:
        return _guess(self._wording.payee(), verified=False)

    def bank_accounts(self) -> Guess | None:
        return read_accounts(self._layout) if self._doctype.issuer == "seller" else None

    @cached_property
    def _wording(self) -> Wording:
        passages = ((" ".join(s.text for s in spans), spans) for spans in _passages(self._layout))
        return Wording([each for passage in passages for each in sentences_of(*passage)])

    @cached_property
    def _discount(self) -> dict[str, Said]:
        return self._wording.cash_discount()

    def _number(self, concept: str) -> Decimal | None:
        return to_decimal(guess.value) if (guess := self._read(concept)) else None

    def _heads(self, said: Said) -> bool:
        span = said.sentence.spans[0]
        is_short = span.word_count <= MAX_HEADING_WORDS
        return (
            is_short and self._layout.on_first_page(span) and not self._layout.is_priced(span.row)
        )

    def _covers_total(self, sentence: PrintedSentence) -> bool:
        """Return whether its first priced line, if the sentence has one, names the total."""
        priced = [span.row for span in sentence.spans if self._layout.is_priced(span.row)]
        named = {abs(f.value) for row in priced[:1] for f in self._layout.figures(row)}
        return not named or self._number("total_amount") in named

    def _stamp(self) -> PrintedSentence | None:
        """Return a bare "paid" that is neither a column's heading nor a part's caption."""
        stamps = (s for s in self._wording.sentences if has_sign("stamp", s.folded))
        return next(
            (s for s in stamps if len(s.spans[0].row.cells) < 3 and self._covers_total(s)), None
        )

    def _parts_of(self, tax: Decimal) -> list[tuple[Decimal, Decimal | None, Decimal]]:
        """Return each rate with its base and its tax, such that the taxes add up to this one."""
        by_rate: dict[Decimal, set[Decimal]] = {}
        for amount in self._amounts:
            if amount.rate and amount.rate.value and amount.said.names.isdisjoint(_NO_TAX):
                by_rate.setdefault(amount.rate.value, set()).add(amount.figure.value)
        combinations = islice(product(*map(sorted, by_rate.values())), MAX_COMBINATIONS)
        if taxes := next((each for each in combinations if sum(each) == tax), ()):
            return [(r, self._base(r, part), part) for r, part in zip(by_rate, taxes, strict=True)]
        # Other percentages are no tax rates, if one rate gives all the tax on a printed amount.
        whole = [(rate, base, tax) for rate in by_rate if (base := self._base(rate, tax))]
        return [*whole] if len(whole) == 1 else []

    def _base(self, rate: Decimal, tax: Decimal) -> Decimal | None:
        printed = (amount.figure.value for amount in self._amounts)
        return next((n for n in printed if abs(tax_at(rate, n) - tax) <= tolerance(None)), None)


def _passages(layout: Layout) -> Iterator[list[Span]]:
    """Yield each cell with the lines below it on which its sentence goes on."""
    unfinished: list[list[Span]] = []
    for row in layout.outer_rows:
        current = []
        for cell in row.cells:
            aligned = (p for p in unfinished if abs(p[-1].box[0] - cell.box[0]) < cell.height)
            passage = next(aligned, [])
            if passage and 0 < cell.box[1] - passage[-1].box[1] < 2 * cell.height:
                unfinished.remove(passage)
                current.append([*passage, cell])
            else:
                current.append([cell])
        yield from unfinished
        unfinished = [passage for passage in current if _goes_on(passage[-1])]
        yield from (passage for passage in current if not _goes_on(passage[-1]))
    yield from unfinished


def _goes_on(line: Span) -> bool:
    return line.word_count >= LONG_LINE and not line.text.endswith((".", "!", "?"))


def _guess(said: Said | None, *, verified: bool = True) -> Guess | None:
    """Return the guess. A wording that matched was read well enough, but a name may not be."""
    return sure_guess(said.value, said.sentence.spans, verified=verified) if said else None


def _row(category: str | None, rate: Decimal, net: Decimal | None, tax: Decimal) -> dict[str, str]:
    numbers = {"tax_rate": rate, "net_amount": net, "tax_amount": tax}
    row = {name: plain_decimal(number) for name, number in numbers.items() if number is not None}
    return {"tax_category": category, **row} if category else row
