"""Codes such as "A" or "2" beside an item, which a legend turns into tax rates."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from alfred_extractor.doctypes.trade.sums.amounts import MAX_RATE
from alfred_extractor.doctypes.trade.tables.items import Item
from alfred_extractor.doctypes.trade.tables.line_maths import CENT
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.spans import Row
from alfred_shared.doctypes.trade.arithmetic import tax_at

_CODE = r"[A-Z]{1,2}\d?|\d{1,2}|\*{1,2}"
_BEFORE_RATE = re.compile(
    rf"(?:^|[\s(,;])({_CODE})[\s)=:-]+(?:(?i:vat|tax|mwst|ust|btw|tva|iva|gst)\W+)?$"
)
_ENDS_ROW = re.compile(rf"\s*\(?({_CODE})\)?")


@dataclass(slots=True)
class TaxLegend:
    by_code: dict[str, Decimal]
    rates: set[Decimal]
    """Every percentage that is printed outside the items."""
    is_complete: bool = False
    """One of these rates accounts for all of the tax, so no item has another."""

    def rate_of(self, item: Item) -> str | None:
        """Return the rate for the code in the item's tax column or after its last amount."""
        if not self.by_code:
            return None
        texts = []
        for column in item.roles.all("tax"):
            figure = item.figure(column)
            if figure and figure.percent:
                return None
            texts += [figure.span.text] if figure else [s.text for s in item.spans(column)]
        if total := item.figure(item.roles.total):
            texts.append(total.span.row.text[total.span.end :])
        codes = (match[1] for text in texts if (match := _ENDS_ROW.fullmatch(text)))
        return next((f"{self.by_code[c].normalize():f}" for c in codes if c in self.by_code), None)

    def is_code(self, figure: Figure) -> bool:
        """Return whether a bare number in a tax column is none of the document's rates."""
        if figure.percent or figure.decimals or not figure.value or figure.value in self.rates:
            return False
        return self.is_complete or figure.value < 5 or (figure.value < 10 and bool(self.rates))


def read_legend(layout: Layout, item_rows: Collection[Row], only_rate: str | None) -> TaxLegend:
    legend = TaxLegend({}, {Decimal(only_rate)} if only_rate else set(), bool(only_rate))
    for row in (row for row in layout.rows if row not in item_rows):
        figures = layout.figures(row)
        for figure in figures:
            if 0 <= figure.value <= MAX_RATE and (figure.percent or _is_rate(figure, figures)):
                legend.rates.add(figure.value)
                if code := _BEFORE_RATE.search(row.text[: figure.span.start]):
                    legend.by_code.setdefault(code[1], figure.value)
    return legend


def _is_rate(figure: Figure, row: list[Figure]) -> bool:
    """Return whether two amounts after the figure are a base and its tax at that rate."""
    later = [each.value for each in row[row.index(figure) + 1 :][:3] if each.is_money]
    pairs = permutations(later, 2)
    return any(tax and abs(tax_at(figure.value, base) - tax) <= CENT for base, tax in pairs)
