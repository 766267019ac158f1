"""Which date is which: by its label, by the sentence around it, by its place in the letterhead."""

import re
from collections.abc import Iterator, Sequence

from alfred_extractor.layout.candidates import PrintedDay
from alfred_extractor.layout.captions import cues_of
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.evidence import SURE, Guess, best_of
from alfred_extractor.layout.labels import Label, Place, places
from alfred_extractor.layout.references import is_title
from alfred_extractor.layout.spans import Row, Span, above, below
from alfred_extractor.layout.vocabulary import says
from alfred_shared.values import parse_date

DATE_ROLES = (
    "invoice_date",
    "date",
    "due_date",
    "delivery_date",
    "order_date",
    "paid_date",
    "period",
    "other_date",
)
LABELLED = 0.95
BARE_LABEL = 0.86
AFTER_NUMBER = 0.9
IN_LETTERHEAD = 0.55
LATER_BARE_LABEL = 0.2
NEAR_NUMBER = 0.22
UNLABELLED = 0.85
ONLY_DATE = 0.3
PAYMENT_SENTENCE = 0.85
MAX_FILLER = 14
"""Characters between a label and its date: "le", "am", a weekday."""
_OWN_NUMBERS = frozenset({"invoice_number", "document_number", "number"})
_PLACE_AND_DATE = re.compile(r"[^\W\d][\w .-]*, ?(den |le |am |the )?")


class Dates:
    def __init__(self, layout: Layout, item_rows: set[Row]) -> None:
        self._layout = layout
        self._days = [
            day for row in layout.rows if row not in item_rows for day in layout.days(row)
        ]
        self._labelled = {role: list(self._by_label(role, item_rows)) for role in DATE_ROLES}

    def labelled(self, role: str) -> Guess | None:
        return best_of(_guess(day, score) for day, score in self._labelled[role])

    def issued(self, number: Sequence[Span]) -> Guess | None:
        """`number` holds the places where the invoice's number is printed."""
        found = [*self._labelled["invoice_date"], *self._labelled["date"], *self._after(number)]
        claimed = {day for role in DATE_ROLES[2:] for day, _ in self._labelled[role]}
        named = any(score >= SURE for _, score in found)
        free = [day for day in self._days if day not in claimed and not self._is_deadline(day)]
        only = len({day.value for day in free}) == 1
        for rank, day in enumerate([] if named and not self._layout.is_slip else free):
            if score := self._unlabelled(day, first=rank == 0):
                by_number = any(
                    abs(s.row.index - day.span.row.index) < 3 and s.row.page is day.span.row.page
                    for s in number
                )
                found.append(
                    (day, min(score + ONLY_DATE * only + NEAR_NUMBER * by_number, UNLABELLED))
                )
        if not found:
            alone = len({day.value for day in self._days}) == 1
            found = [
                (day, 0.82 if alone else 0.6)
                for day, _ in self._labelled["paid_date"] or self._labelled["order_date"]
            ]
        return best_of(_guess(day, score) for day, score in found)

    def due(self, issued: Guess | None) -> Guess | None:
        found = [
            (day, score) for day, score in self._labelled["due_date"] if not _is_for_discount(day)
        ]
        claimed = {
            day
            for role in DATE_ROLES
            if role != "due_date"
            for day, score in self._labelled[role]
            if score > 0.8
        }
        for day in self._days:
            if day not in claimed and self._is_deadline(day) and not _is_for_discount(day):
                found.append((day, PAYMENT_SENTENCE))
        found += (
            (day, LABELLED - 0.1)
            for label in self._layout.labels("payment_terms")
            for day, _ in self._beside(label)
            if not _is_for_discount(day)
        )
        best = best_of(_guess(day, score) for day, score in found)
        if best and issued and str(best.value) < str(issued.value):
            best.doubt = "The due date lies before the date of issue."
        return best

    def _by_label(self, role: str, item_rows: set[Row]) -> Iterator[tuple[PrintedDay, float]]:
        later = 0.0
        for label in self._layout.labels(role):
            weight = self._bare_weight(label) - later if role == "date" else LABELLED
            for day, tie in self._beside(label) if weight > 0 else ():
                if day.span.row not in item_rows:
                    yield day, weight * tie
                    later = LATER_BARE_LABEL

    def _bare_weight(self, label: Label) -> float:
        """ "Date" alone is that of the document, unless it goes with some other thing's number."""
        layout, span = self._layout, label.span
        beside = [other for other in layout.row_labels(span.row) if other.span.end <= span.start][
            -1:
        ]
        for other in beside:
            if (
                span.start - other.span.end < 4
                and "/" in span.row.text[other.span.end : span.start]
            ):
                return AFTER_NUMBER if _OWN_NUMBERS.intersection(other.roles) else 0.0
        if not label.stands_free:
            return 0.0
        late = span.row.page is not layout.rows[0].page or span.depth > 0.55
        return BARE_LABEL - 0.25 * (late and not layout.is_slip)

    def _beside(self, label: Label) -> Iterator[tuple[PrintedDay, float]]:
        for place, where in places(label):
            for day in self._layout.days(place.row):
                filler = place.row.folded[place.start : day.span.start]
                inside = place.start <= day.span.start < place.end
                if (
                    inside
                    and len(filler) <= MAX_FILLER
                    and not re.search(r"\d{3}|[a-z]:", filler)
                    and (
                        len(filler) < 5
                        or label.roles != ("date",)
                        or "day" in filler
                        or "tag" in filler
                        or ":" in filler
                    )
                ):
                    yield day, where.value
                    return
            if compact := parse_date(place.text) if place.text.isdigit() else None:
                yield PrintedDay(place, compact.value), where.value
                return
            if (
                where is Place.INLINE
                and says("on_day", place.folded)
                and (under := below(label.span.cell, 0.8))
            ):
                yield from (
                    (d, 0.8) for d in self._layout.days(under.row) if d.span.start == under.start
                )

    def _after(self, number: Sequence[Span]) -> Iterator[tuple[PrintedDay, float]]:
        """As in "Invoice 17 of 3 May 2025"."""
        titles = [
            lb.span
            for kind in ("invoice", "credit_note")
            for lb in self._layout.labels(f"title_{kind}")
            if is_title(lb, self._layout)
        ]
        for span in (*number, *titles):
            for day in self._layout.days(span.row):
                between = span.row.folded[span.end : day.span.start].strip(" ,:")
                linked = between or day.span.box[0] - span.box[2] < 2 * span.height
                if day.span.start >= span.end and linked and says("of_day", between):
                    yield day, AFTER_NUMBER if between or span in number else 0.7

    def _unlabelled(self, day: PrintedDay, *, first: bool) -> float:
        span, layout = day.span, self._layout
        before, after = span.before().folded.strip(), span.after().folded
        if layout.is_slip:
            timed = re.search(r"\d:\d\d", span.row.text)
            return 0.45 + 0.1 * first + 0.15 * bool(timed)
        if span.row.page is not layout.rows[0].page or len(after.split()) > 3:
            return 0.0
        if _PLACE_AND_DATE.fullmatch(span.before().folded):
            return 0.82
        if before and not re.fullmatch(r"[\W\d]*|\w+(day|tag)\W*", before):
            return 0.0
        return (IN_LETTERHEAD if span.depth < 0.5 else 0.3) + 0.05 * first

    def _is_deadline(self, day: PrintedDay) -> bool:
        """It follows "by" or "on" in a sentence about paying."""
        span = day.span
        before, after = _sentence_before(span), _sentence_after(span)
        if re.search(r"\d\d[./]\d+[./]\d+\W+\w+( \w+)?\W*$", before) and not says(
            "payment", before[-25:]
        ):
            return False
        if says("until", before):
            return says("payment", before) or says("payment", after)
        return says("on_day", before) and says("falls_due", f"{before[-60:]} {after[:60]}")


def _sentence_before(span: Span) -> str:
    over = above(span.cell, 0.7)
    text = f"{over.folded if over and over.text.count(' ') > 4 else ''} {span.before().folded}"
    return re.split(r"[a-z]{4}[.!] ", text)[-1]


def _sentence_after(span: Span) -> str:
    under = below(span.cell, 0.7)
    runs_on = under and (under.text[0].islower() or span.cell.text.count(" ") > 6)
    return re.split(
        r"(?:^|[a-z]{4})[.!](?: |$)",
        f"{span.after().folded} {under.folded if under and runs_on else ''}",
    )[0]


def _is_for_discount(day: PrintedDay) -> bool:
    """The clause around it offers a discount for paying early."""
    before = re.split(r"[,;] |\d{4}\b| oder | or ", _sentence_before(day.span))[-1]
    after = re.split(r"[,;] | oder | or |\bbis\b", day.span.row.folded[day.span.end :])[0]
    if re.search(
        r"ohne (abzug|skonto)|\bnet(to)?\b|sans escompte|no discount",
        f"{before[-30:]} {after[:20]}",
    ):
        return False
    return bool(cues_of(f"{before} {after}") & {"early_payment", "discount"})


def _guess(day: PrintedDay, score: float) -> Guess:
    return Guess(day.value.isoformat(), score, [day.span], day.doubt, remark=day.remark)
