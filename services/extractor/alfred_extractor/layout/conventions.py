"""How one document writes its numbers and dates, and in which country it was written."""

import re
from collections.abc import Iterable, Sequence

from alfred_extractor.layout.figures import Figure, PrintedDay
from alfred_extractor.layout.spans import Span
from alfred_extractor.layout.vocabulary import cues
from alfred_shared.values import DateOrder, Day, Separator, date_order, decimal_separator
from alfred_shared.values.currencies import minor_digits
from alfred_shared.values.numbers import clear_majority

_AMBIGUOUS = "Nothing in the document says whether the day or the month comes first."
_MONTH_FIRST = frozenset({"US"})
_EITHER_ORDER = frozenset({"CA"})


def regions_in(text: str) -> set[str]:
    """Return the countries, or groups of them, that addresses, languages and currencies suggest."""
    return set(cues("region").matching(text))


def separator_of(figures: Sequence[Figure], locale: str | None) -> Separator | None:
    """Return the decimal separator, judged by the amounts, else other numbers, else the locale."""
    money = [f.separator for f in figures if f.separator and (f.is_money or f.percent)]
    if proofs := money or [f.separator for f in figures if f.separator]:
        return clear_majority(proofs)
    unclear = [figure for figure in figures if figure.other is not None]
    # Where nothing shows cents, the three digits of "$1,500" are no fraction of a dollar.
    whole = [f.span.text for f in unclear if f.currencies and minor_digits(f.currencies[0]) < 3]
    if marks := {"." if re.search(r"\d,\d", text) else "," for text in whole}:
        return ("." if "." in marks else ",") if len(marks) == 1 else None
    return decimal_separator((), locale) if unclear else None


def settle_figures(figures: Iterable[Figure], separator: Separator) -> None:
    for figure in figures:
        if figure.other is not None and re.search(rf"\d[{separator}]\d", figure.span.text):
            figure.read_as(figure.other)
        figure.other = None


def _orders_spelled_out(days: Sequence[Day]) -> set[DateOrder]:
    """Return the orders in which a date such as 01/02/2027 is also printed as "January 2, 2027"."""
    clear = {day.value for day in days if day.other is None}
    unclear = [day for day in days if day.other]
    readings: dict[DateOrder, set[object]] = {
        "dmy": {day.value for day in unclear},
        "mdy": {day.other for day in unclear},
    }
    return {order for order, dates in readings.items() if dates & clear}


class DayReader:
    """Settles `04/05/2025` by the document's other dates, its country, or the locale."""

    def __init__(self, days: Sequence[Day], regions: set[str], locale: str | None) -> None:
        proofs = {day.order for day in days if day.order}
        # Europe's signs on an invoice in dollars may be no more than its addressee's.
        regions = set() if regions == {"dollars", "europe"} else regions - {"dollars"}
        by_region: set[DateOrder] = {
            "mdy" if r in _MONTH_FIRST else "dmy" for r in regions - _EITHER_ORDER
        }
        self.likelier: DateOrder = "mdy" if regions & _MONTH_FIRST else "dmy"
        self.order: DateOrder | None = None
        if proofs:
            self.order, self.source = proofs.pop() if len(proofs) == 1 else None, "its other dates"
        elif len(by_region) == 1 and not regions & _EITHER_ORDER:
            self.order, self.source = by_region.pop(), "its addresses, language and currency"
        elif len(spelled := _orders_spelled_out(days)) == 1:
            self.order, self.source = spelled.pop(), "its other dates"
        else:
            self.order, self.source = date_order((), locale), "the configured locale"

    def read(self, span: Span, day: Day) -> PrintedDay:
        if day.other is None:
            return PrintedDay(span, day.value)
        if self.order not in ("dmy", "mdy"):
            return PrintedDay(span, day.other if self.likelier == "mdy" else day.value, _AMBIGUOUS)
        first = "month" if self.order == "mdy" else "day"
        remark = f"Read with the {first} first, going by {self.source}."
        return PrintedDay(span, day.other if first == "month" else day.value, None, remark)
