"""The dates of issue and of payment, and other labelled dates."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from alfred_extractor.doctypes.trade.head.deadlines import (
    is_deadline,
    is_for_discount,
    is_for_instalment,
)
from alfred_extractor.doctypes.trade.head.references import heads_document, own_labels
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import PrintedDay
from alfred_extractor.layout.labels import Label, Position, values_by
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_extractor.layout.spans import Row, Span, below, left_of, space
from alfred_extractor.layout.vocabulary import says
from alfred_shared.values import parse_date

MAX_PAYMENT_CELLS = 3
MAX_FILLER = 14
"""Characters between a label and its date: "le", "am", a weekday."""
USUAL_TERMS = frozenset({7, 8, 10, 14, 15, 20, 21, 28, 30, 45, 60, 90})
_ROLES = (
    "invoice_date", "date", "due_date", "payment_terms", "delivery_date", "order_date",
    "paid_date", "period", "other_date",
)  # fmt: skip
_NOT_DUE = frozenset(_ROLES) - {"payment_terms"} | {"in_range"}
_CLAIMED = _NOT_DUE - {"invoice_date", "date", "paid_date"} | {"payment_terms", "deadline"}
_OWN_LABELS = frozenset({"invoice_number", "document_number", "number", "date"})
_TOWN = re.compile(r"[^\W\d][\w .-]*, ?(den |le |am |the |li |il |a |dnia |dne )?")
_NO_WORDS = re.compile(r"[\W\d]*|\w+(day|tag)\W*")
_OTHER_VALUE = re.compile(r"\d{3}|[a-z]:")
_ASIDE = re.compile(rf"[^:]{{{MAX_FILLER},}}: ")
_ASIDE_FOLLOWS = re.compile(r"^ [-–|·•] ")
_TIME = re.compile(r"\d:\d\d")
_RANGE = re.compile(r" ?(?:[-–]|to|bis|au|t/m|al) ?")


class Dates:
    """Describes each date outside the item table once, for all the dates that are wanted."""

    def __init__(self, layout: Layout, item_rows: set[Row]) -> None:
        self._layout = layout
        rows = (row for row in layout.rows if row not in item_rows)
        self._features = {day: list[str]() for row in rows for day in layout.days(row)}
        self._positions: dict[str, list[tuple[PrintedDay, Position]]] = {}
        for role in _ROLES:
            for label in own_labels(role, layout):
                for day, position in self._by(label):
                    if day.span.row not in item_rows:
                        said = self._bare_label(label, day) if role == "date" else role
                        self._features.setdefault(day, []).append(said)
                        self._positions.setdefault(role, []).append((day, position))
        values = {day.value for day in self._features}
        first = next(iter(self._features), None)
        for day, features in self._features.items():
            features[:] = dict.fromkeys(features or self._surroundings(day))
            features += present(
                only_and_paid=len(values) == 1 and {"paid_date", "order_date"} & set(features),
                first=day is first,
                late=day.span.depth > 1 / 2 and not layout.is_slip,
                later_page=not layout.on_first_page(day.span),
            )

    def labelled(self, role: str) -> Guess | None:
        found = self._positions.get(role, ())
        return choose("labelled", (_guess(day, [position]) for day, position in found), role)

    def issued(self, number: Sequence[Span]) -> Guess | None:
        """Return the date of issue. `number` holds the printings of the document's number."""
        layout = self._layout
        labels = (*layout.labels("title_invoice"), *layout.labels("title_credit_note"))
        titles = [label.span for label in labels if heads_document(label, layout)]
        near = {span.row.index + step for span in number for step in range(-2, 3)}
        days = {d: f for d, f in self._features.items() if not any(n.holds(d.span) for n in number)}
        guesses = []
        for day, features in days.items():
            if "invoice_date" in features:  # As in "Invoice and delivery date".
                features = [feature for feature in features if feature not in _CLAIMED]
            related = present(
                outranked="invoice_date" in self._positions and "invoice_date" not in features,
                under_title=any(0 < day.span.row.index - span.row.index < 3 for span in titles),
                after_number=any(_follows(day.span, span) for span in number),
                after_title=any(_follows(day.span, span) for span in titles),
                near_number=day.span.row.index in near,
            )
            guesses.append(_guess(day, [*features, *related]))
        return choose("invoice_date", guesses)

    def due(self, issued: Guess | None) -> Guess | None:
        guesses = []
        for day, features in self._features.items():
            if _NOT_DUE.intersection(features) and "due_date" not in features:
                continue
            if "priced" in features and len(day.span.row.cells) > MAX_PAYMENT_CELLS:
                continue  # An item's date, in a table that does not add up.
            guess = _guess(day, features)
            if issued:
                days = (day.value - date.fromisoformat(issued.value)).days
                guess.features = features + present(
                    before_issue=days < 0,
                    is_issue=day.span is issued.spans[0],
                    after_issue=days > 0,
                    usual_term=days in USUAL_TERMS,
                )
                if days < 0:
                    guess.doubt = "The due date lies before the date of issue."
            if "is_issue" in guess.features and "due_date" not in features:
                continue
            if not (is_for_discount(day.span) or is_for_instalment(day.span)):
                guesses.append(guess)
        return choose("due_date", guesses)

    def _by(self, label: Label) -> Iterator[tuple[PrintedDay, Position]]:
        """Yield the date that belongs to the label."""
        for span, position in values_by(label):
            days = self._layout.days_in(span)
            if days and _is_filler(span.row.folded[span.start : days[0].span.start], label):
                yield days[0], position
                return
            if span.text.isdigit() and (compact := parse_date(span.text)):
                yield PrintedDay(span, compact.value), position
                return
            runs_on = position is Position.INLINE and says("on_day", span.folded)
            if runs_on and (under := below(label.span.cell, 0.8)):
                yield from ((day, position) for day in self._layout.days_in(under.part(0, 1)))

    def _bare_label(self, label: Label, day: PrintedDay) -> str:
        """Return the feature of a date that is labelled just "Date"."""
        layout, span, row = self._layout, label.span, day.span.row
        for other in layout.labels_in(span.before()):
            if span.row.text[other.span.end : span.start].strip(" .") == "/":
                return "invoice_date" if _OWN_LABELS.intersection(other.roles) else "other_date"
        if not label.stands_free:
            return "date_after_word"
        listed = (layout.is_priced(other) and layout.days(other) for other in row.following(4))
        if row is not span.row and layout.is_priced(row) and any(listed):
            return "date_column"
        if day.span.before().has_digit:
            return "date_after_number"
        return "second_date" if "date" in self._positions else "date"

    def _surroundings(self, day: PrintedDay) -> list[str]:
        """Return the features of a date that has no known label."""
        span, row = day.span, day.span.row
        if is_deadline(span):
            return ["deadline"]
        if self._layout.is_slip:
            return present(on_slip=True, with_time=_TIME.search(row.text))
        before, left = span.before().folded, left_of(span.cell)
        pairs = (sorted((span, d.span), key=lambda s: s.start) for d in self._layout.days(row))
        if any(_RANGE.fullmatch(row.folded[a.end : b.start]) for a, b in pairs):
            return ["in_range"]
        if _ASIDE_FOLLOWS.split(span.after().text)[0].count(" ") > 3 or before.count(" ") > 4:
            return ["in_sentence"]
        if _TOWN.fullmatch(before):
            return ["after_town"]
        if before.rstrip().endswith(":") or (not before and left and left.text.endswith(":")):
            return ["unknown_label"]
        if _NO_WORDS.fullmatch(before):
            return present(alone=True, priced=self._layout.is_priced(row))
        return ["after_word" if before.count(" ") == 1 else "after_words"]


def _follows(day: Span, span: Span) -> bool:
    """Return whether the date goes with the span, as in "Invoice 17 of 3 May 2025"."""
    if day.row is not span.row or day.start < span.end:
        return False
    between = span.row.folded[span.end : day.start].strip(" ,:")
    return says("of_day", between) and bool(between or space(span, day) < 2)


def _is_filler(between: str, label: Label) -> bool:
    """Return whether these words keep a label's meaning. "Date of birth" is no "Date"."""
    if label.roles == ("date",) and len(between) > 4:
        # The number of "No./Date" comes first.
        return bool(_NO_WORDS.fullmatch(between))
    if label.roles != ("date",) and label.starts_cell and _ASIDE.fullmatch(between):
        return label.span.row.folded[label.span.end :].lstrip().startswith((",", "("))
    return len(between) <= MAX_FILLER and not _OTHER_VALUE.search(between)


def _guess(day: PrintedDay, features: Sequence[str]) -> Guess:
    return Guess(day.value.isoformat(), features, [day.span], day.doubt, remark=day.remark)
