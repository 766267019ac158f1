"""Which date is which: by its label, by the sentence around it, by its place in the letterhead."""

import re
from collections.abc import Iterable, Iterator, Sequence

from alfred_extractor.doctypes.trade.head.deadlines import is_deadline, is_for_discount
from alfred_extractor.doctypes.trade.head.references import heads_document, own_labels
from alfred_extractor.layout.candidates import PrintedDay
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label, Place, places
from alfred_extractor.layout.scoring import SURE, Guess, best_of
from alfred_extractor.layout.spans import Row, Span, below, space
from alfred_extractor.layout.vocabulary import says
from alfred_shared.values import parse_date

LABELLED, BARE_LABEL, AFTER_NUMBER, AFTER_TITLE = 0.95, 0.86, 0.9, 0.7
LATE_BARE_LABEL, LATE_DEPTH = -0.25, 0.55
SECOND_BARE_LABEL = -0.2
PAYMENT_SENTENCE = 0.85
UNLABELLED = 0.85
"""The most that a date without a label can reach, from these:"""
AFTER_PLACE, IN_LETTERHEAD, FURTHER_DOWN, ON_SLIP = 0.82, 0.55, 0.3, 0.5
FIRST_DATE, WITH_TIME, NEAR_NUMBER, ONLY_DATE = 0.05, 0.15, 0.22, 0.3
MAX_FILLER = 14
"""Characters between a label and its date: "le", "am", a weekday."""

_ISSUE_ROLES = ("invoice_date", "date")
_OTHER_ROLES = ("delivery_date", "order_date", "paid_date", "period", "other_date")
_OWN_NUMBERS = frozenset({"invoice_number", "document_number", "number"})
_PLACE_NAME = re.compile(r"[^\W\d][\w .-]*, ?(den |le |am |the )?")
_NO_WORDS = re.compile(r"[\W\d]*|\w+(day|tag)\W*")
_OTHER_VALUE = re.compile(r"\d{3}|[a-z]:")

Scored = tuple[PrintedDay, float]


class Dates:
    def __init__(self, layout: Layout, item_rows: set[Row]) -> None:
        self._layout, self._item_rows = layout, item_rows
        rows = (row for row in layout.rows if row not in item_rows)
        self._days = [day for row in rows for day in layout.days(row)]
        roles = (*_ISSUE_ROLES, "due_date", *_OTHER_ROLES)
        self._labelled = {role: list(self._by_label(role)) for role in roles}

    def labelled(self, role: str) -> Guess | None:
        return _best(self._labelled[role])

    def issued(self, number: Sequence[Span]) -> Guess | None:
        """`number` holds the places where the invoice's number is printed."""
        named, bare = self._labelled["invoice_date"], self._labelled["date"]
        if named:
            # In "Delivery note 17 dated 3 May", the date goes with the number before it.
            bare = [(day, score) for day, score in bare if not day.span.before().has_digit]
        found = [*named, *bare, *self._after(number)]
        if self._layout.is_slip or not any(score >= SURE for _, score in found):
            found += self._unlabelled(number)
        if not found:
            # A receipt may be dated only by the payment or the order that it is for.
            score = AFTER_PLACE if len({day.value for day in self._days}) == 1 else IN_LETTERHEAD
            others = self._labelled["paid_date"] or self._labelled["order_date"]
            found = [(day, score) for day, _ in others]
        return _best(found)

    def due(self, issued: Guess | None) -> Guess | None:
        claimed = self._claimed(*_ISSUE_ROLES, *_OTHER_ROLES)
        stated = [day for day in self._days if day not in claimed and is_deadline(day.span)]
        stated += (
            d for label in self._layout.labels("payment_terms") for d, _ in self._beside(label)
        )
        found = [*self._labelled["due_date"], *((day, PAYMENT_SENTENCE) for day in stated)]
        # Of equal claims the last day wins, since earlier ones are for a discount.
        found.sort(key=lambda scored: scored[0].value, reverse=True)
        best = _best((day, score) for day, score in found if not is_for_discount(day.span))
        if best and issued and str(best.value) < str(issued.value):
            best.doubt = "The due date lies before the date of issue."
        return best

    def _claimed(self, *roles: str) -> set[PrintedDay]:
        return {day for role in roles for day, score in self._labelled[role] if score > AFTER_TITLE}

    def _by_label(self, role: str) -> Iterator[Scored]:
        again = 0.0
        for label in own_labels(role, self._layout):
            weight = self._bare_weight(label) + again if role == "date" else LABELLED
            for day, tie in self._beside(label) if weight > 0 else ():
                heads_list = role == "date" and _is_listed(day, label, self._layout)
                if day.span.row not in self._item_rows and not heads_list:
                    yield day, weight * tie
                    again = SECOND_BARE_LABEL

    def _bare_weight(self, label: Label) -> float:
        """A bare "Date" is the document's, unless it goes with some other thing's number."""
        layout, span = self._layout, label.span
        for other in layout.labels_in(span.before()):
            if span.row.text[other.span.end : span.start].strip(" .") == "/":
                return AFTER_NUMBER if _OWN_NUMBERS.intersection(other.roles) else 0.0
        if not label.stands_free:
            return 0.0
        late = not layout.on_first_page(span) or span.depth > LATE_DEPTH
        return BARE_LABEL + (LATE_BARE_LABEL if late and not layout.is_slip else 0)

    def _beside(self, label: Label) -> Iterator[Scored]:
        for place, where in places(label):
            days = self._layout.days_in(place)
            if days and _is_filler(place.row.folded[place.start : days[0].span.start], label):
                yield days[0], where.value
                return
            if place.text.isdigit() and (compact := parse_date(place.text)):
                yield PrintedDay(place, compact.value), where.value
                return
            runs_on = where is Place.INLINE and says("on_day", place.folded)
            if runs_on and (under := below(label.span.cell, 0.8)):
                yield from ((day, SURE) for day in self._layout.days_in(under.part(0, 1)))

    def _after(self, number: Sequence[Span]) -> Iterator[Scored]:
        """As in "Invoice 17 of 3 May 2025"."""
        layout = self._layout
        labels = (*layout.labels("title_invoice"), *layout.labels("title_credit_note"))
        titles = (label.span for label in labels if heads_document(label, layout))
        for span in (*number, *titles):
            for day in (day for day in layout.days(span.row) if day.span.start >= span.end):
                between = span.row.folded[span.end : day.span.start].strip(" ,:")
                if says("of_day", between) and (between or space(span, day.span) < 2):
                    yield day, AFTER_NUMBER if between or span in number else AFTER_TITLE

    def _unlabelled(self, number: Sequence[Span]) -> Iterator[Scored]:
        claimed = self._claimed("due_date", *_OTHER_ROLES)
        free = [day for day in self._days if day not in claimed and not is_deadline(day.span)]
        only = len({day.value for day in free}) == 1
        near = {span.row.index + step for span in number for step in range(-2, 3)}
        for day in free:
            if score := self._by_place(day.span):
                score += FIRST_DATE * (day is free[0]) + ONLY_DATE * only
                yield day, min(score + NEAR_NUMBER * (day.span.row.index in near), UNLABELLED)

    def _by_place(self, span: Span) -> float:
        if self._layout.is_slip:
            return ON_SLIP + WITH_TIME * bool(re.search(r"\d:\d\d", span.row.text))
        if not self._layout.on_first_page(span) or span.after().word_count > 3:
            return 0.0
        if _PLACE_NAME.fullmatch(span.before().folded):
            return AFTER_PLACE
        if not _NO_WORDS.fullmatch(span.before().folded):
            return 0.0
        return IN_LETTERHEAD if span.depth < LATE_DEPTH else FURTHER_DOWN


def _is_listed(day: PrintedDay, heading: Label, layout: Layout) -> bool:
    """Under a column's heading, in the first of several rows with a date and an amount."""
    row = day.span.row
    if row is heading.span.row or not layout.is_priced(row):
        return False
    return any(layout.is_priced(other) and layout.days(other) for other in row.following(4))


def _is_filler(between: str, label: Label) -> bool:
    """After a bare "Date", a word such as "of birth" would change the meaning."""
    if label.roles == ("date",) and len(between) > 4:
        # The number of "No./Date" comes first.
        return bool(_NO_WORDS.fullmatch(between))
    return len(between) <= MAX_FILLER and not _OTHER_VALUE.search(between)


def _best(found: Iterable[Scored]) -> Guess | None:
    return best_of(
        Guess(day.value.isoformat(), score, [day.span], day.doubt, remark=day.remark)
        for day, score in found
    )
