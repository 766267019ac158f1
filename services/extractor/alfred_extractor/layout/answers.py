"""The answer that belongs to a form's label: after it, below it, or on the line above it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.evidence import Guess, best_of
from alfred_extractor.layout.forms import Mention, Mentions
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.spans import (
    Span,
    aligned,
    below,
    gap,
    left_of,
    level_with,
    overlap,
    right_of,
)
from alfred_extractor.layout.vocabulary import TOKEN, fold, says, squash
from alfred_shared.fields import WantedField
from alfred_shared.values import plain_decimal

WORD_GAP = 2.6
"""Typed words up to this many text heights apart are one answer."""
MAX_ANSWER_LINES = 6
CLEAN_SCAN = 0.97
_LEADING = " :：;.,_=-–—)#*|"
_TRAILING = " _|*:-–—"
_HINT = re.compile(r"[ .:]*\((?:s|[^()\d]{4,})\)")
_REST_OF_LABEL = re.compile(r" (?:name|no|nr|number|#|address)\W*", re.IGNORECASE)
_NEXT_LABEL = re.compile(
    r"(?:(?<![A-Za-z])[A-Z][A-Z./'#&]+ ?){1,4}:|(?<= )(?:[A-Z][\w.'/-]* (?=(?:No|Nr|Number|Name|Date|Code|#)\.?:))?[^\W\d][\w.'/#-]* ?:(?![\d/])"
)
_RUN_ON = re.compile(r"(?<=[\da-z]{2})[A-Z]{4,}")
_TICKS = "☒☑✓✔✗✘■●◉"


@dataclass(slots=True)
class _Answer:
    spans: list[Span]
    tie: float
    """How firmly its place ties it to the label."""

    @property
    def text(self) -> str:
        return " ".join(" ".join(span.text for span in self.spans).split())


class Answers:
    def __init__(self, layout: Layout, wanted: Sequence[WantedField]) -> None:
        self._layout = layout
        self._mentions = Mentions(layout, wanted)

    def read(self, field: WantedField) -> Guess | None:
        found = (self._best(mention, field) for mention in self._mentions.of(field))
        return best_of(filter(None, found))

    def _best(self, mention: Mention, field: WantedField) -> Guess | None:
        label, rest, quality = self._label(mention)
        if not quality and field.type != "text" and rest.text[:1].isdigit():
            quality = 0.6
        if not quality:
            return None
        guesses = []
        for answer in self._answers(label, rest, field):
            if guess := self._typed(answer, field):
                guess.score *= 0.92 * quality * answer.tie * min(1.0, mention.likeness + 0.04)
                guesses.append(guess)
        best = best_of(guesses)
        if best and any(span.legibility < CLEAN_SCAN for span in best.spans):
            best.doubt = best.doubt or "The scan is hard to read here."
        return best

    def _label(self, mention: Mention) -> tuple[Span, Span, float]:
        """The whole label, what its cell holds after it, and how much it looks like this label."""
        span = mention.span
        rest = span.after()
        if hint := _HINT.match(rest.text) or _REST_OF_LABEL.fullmatch(rest.text):
            rest = rest.part(hint.end())
        before = re.sub(r"^\W*(\d{1,2}|[a-z])[.)]", "", span.before().folded).strip(" (*-•_.")
        quality = 1.0
        colon = re.match(r"[ .#)']*[:?]", span.row.text[rest.start :])
        if longer := not colon and re.match(r"[ ,/]*[^\W\d][^\d:]{0,24}:(?!\d)", rest.text):
            if " " not in longer[0].strip() or longer[0].islower():
                rest, quality, colon = rest.part(longer.end()), 0.75, longer
        if (
            before
            and before[-1].isalpha()
            and ":" not in before
            and span.before().text.isupper() == span.text.isupper()
        ):
            quality *= (
                0.75 if colon and before.count(" ") < 3 else 0.5 if before.count(" ") < 2 else 0.0
            )
        elif before and not colon:
            quality *= 0.8 if span.text[0].isupper() else 0.0
        if not colon and rest.text.strip(_LEADING):
            words = rest.text.strip(_LEADING)
            runs_on = (
                words[0].isalpha()
                and (words[0].islower() or words.split()[0].isupper() == span.text.isupper())
                and not any(map(str.isdigit, words.split()[0]))
            )
            quality *= (
                (0.0 if words[0].islower() or words.count(" ") > 5 else 0.55) if runs_on else 0.95
            )
        return Span(span.row, span.start, rest.start), rest.stripped(_LEADING, _TRAILING), quality

    def _answers(self, label: Span, rest: Span, field: WantedField) -> Iterator[_Answer]:
        colon = ":" in label.row.text[label.end - 1 : label.end + 3]
        if TOKEN.search(rest.folded):
            if line := self._line_from(rest):
                yield self._with_more_lines(line, label, 1.0)
                return
        elif (
            beside := right_of(label.cell if label.cell.end >= label.end else label)
        ) and not self._is_label(beside, label, colon):
            distance = (beside.box[0] - label.box[2]) / label.height
            if line := self._line_from(beside.stripped(_LEADING, _TRAILING)):
                tie = (1.0 if colon else 0.95) - 0.012 * max(distance - (12 if colon else 5), 0)
                yield self._with_more_lines(
                    line, label, max(tie, 0.6 if self._layout.rows[0].page.ocr else 0.88)
                )
        for cell, tie in self._stacked(label):
            if not self._is_label(cell, label, colon, stacked=True) and (
                line := self._line_from(cell)
            ):
                yield (
                    self._with_more_lines(line, label, tie)
                    if cell.box[1] > label.box[1]
                    else _Answer(line, tie)
                )

    def _stacked(self, label: Span) -> Iterator[tuple[Span, float]]:
        """The nearest cells below and above, within the label's share of the row."""
        beside = right_of(label.cell)
        limit = min(beside.box[0] if beside else 1e9, label.box[2] + 8 * label.height)
        zone = (label.box[0] - label.height, 0.0, limit - label.height, 0.0)
        for rows, reach, tie in (
            (label.row.following(), 2.6, 0.88),
            (label.row.preceding(), 1.0, 0.66),
        ):
            cells = (
                c for row in rows for c in row.cells if gap(c.box, label.box) < reach * label.height
            )
            cell = next(
                (
                    c
                    for c in cells
                    if overlap(c.box, zone) > 0
                    and (overlap(c.box, label.box) > 0 or c.box[0] > label.box[0])
                ),
                None,
            )
            if cell:
                other = left_of(cell)
                claimed = other and other.text.endswith(":") and other.row is not label.row
                distance = max(gap(cell.box, label.box) / label.height - 0.8, 0)
                spans_more = cell.box[0] < zone[0] - 3 * label.height
                yield (
                    cell,
                    tie
                    - 0.08 * distance
                    - 0.3 * bool(claimed)
                    - 0.2 * spans_more
                    - 0.08 * bool(beside and not self._is_label(beside, label, False)),
                )

    def _is_label(self, cell: Span, label: Span, colon: bool, stacked: bool = False) -> bool:
        text = cell.text.strip(_LEADING.replace(":", ""))
        if (
            not text
            or text.endswith((":", "?"))
            or re.match(r"[^\d:]{2,30}:(?!\d)", text)
            or _HINT.fullmatch(cell.text)
        ):
            return True
        if any(
            0 <= other.start - cell.start < 2
            and (len(other.text) > 0.6 * len(text) or other.text.isupper())
            for other in self._mentions.by_row.get(cell.row, ())
        ):
            return True
        if any(map(str.isdigit, text)):
            return False
        if (is_caption(cell) and not colon) or says("label_word", cell.folded):
            return True
        first, own = cell.words[0], label.words[0]
        if not cell.row.page.ocr and (first.bold != own.bold or abs(first.size - own.size) > 0.5):
            return False
        alike = (
            text.isupper() == label.text.isupper()
            and abs(cell.height - label.height) < 0.2 * label.height
        )
        if stacked:
            return (
                alike
                and aligned(cell, label)
                and (
                    text.isupper()
                    or (right_of(cell) is not None
                    and right_of(label.cell) is not None
                    and is_caption(cell))
                )
            )
        return (
            alike and not colon and text.isupper() and cell.box[0] - label.box[2] > 4 * label.height
        )

    def _line_from(self, start: Span) -> list[Span]:
        """The answer's words on this line, up to the next label or a wide gap."""
        spans: list[Span] = []
        following = sorted(
            (c for c in level_with(start) if c.box[0] >= start.box[2] - 1), key=lambda c: c.box[0]
        )
        for cell in (start, *following):
            if spans and (
                cell.box[0] - spans[-1].box[2]
                > WORD_GAP * cell.height * (2 if cell.text[0].islower() else 1)
                or (not cell.row.page.ocr
                and cell.box[0] - spans[-1].box[2] > 1.2 * cell.height)
                or self._is_label(cell, start, True)
            ):
                break
            own = self._before_next_label(cell)
            if own.text:
                spans.append(own)
            if own.end < cell.end - 2:
                break
        return (
            spans if any(TOKEN.search(span.folded) or span.text.isalpha() for span in spans) else []
        )

    def _before_next_label(self, cell: Span) -> Span:
        labels = self._mentions.by_row.get(cell.row, ())
        cuts = [
            s.start - cell.start
            for s in labels
            if cell.start < s.start < cell.end
            and (
                s.text.isupper() != cell.text[: s.start - cell.start].isupper()
                or cell.row.text[s.end : s.end + 1] == ":"
            )
        ]
        if cell.row.page.ocr and (run_on := _RUN_ON.search(cell.text)):
            cuts.append(run_on.start())
        if not cuts and (label := _NEXT_LABEL.search(cell.text)):
            cuts.append(label.start())
        return cell.part(0, min(cuts, default=len(cell.text))).stripped(" _", _TRAILING)

    def _with_more_lines(self, line: list[Span], label: Span, tie: float) -> _Answer:
        spans, first = list(line), line[0]
        for _ in range(MAX_ANSWER_LINES):
            under = below(first, 1.4 if first.row.page.ocr else 0.6)
            if under is None or abs(under.box[0] - line[0].box[0]) > 1.5 * under.height:
                break
            left = left_of(under)
            if (
                self._is_label(under, label, True)
                or ":" in under.text
                or (left and left.box[2] > label.box[0] and left.row is not label.row)
                or _label_between(label, under)
            ):
                break
            if (
                not under.text[0].islower()
                and abs(under.box[0] - label.box[0]) < under.height
                and self._heads_an_answer(under, first)
            ):
                break
            more = self._line_from(under)
            if not more:
                break
            spans, first = spans + more, under
        return _Answer(spans, tie * (0.84 if len(spans) > len(line) and first.row.page.ocr else 1))

    def _heads_an_answer(self, cell: Span, last: Span) -> bool:
        """Under a label's answer comes the next label, in another style."""
        a, b = cell.words[0], last.words[0]
        return (
            a.bold != b.bold
            or abs(a.size - b.size) > 0.5
            or cell.text.isupper() != last.text.isupper()
            or len(last.text) < 25
        )

    def _typed(self, answer: _Answer, field: WantedField) -> Guess | None:
        first = answer.spans[0]
        days = [
            d
            for s in answer.spans
            for d in self._layout.days(s.row)
            if s.start <= d.span.start < s.end
        ]
        if field.choices:
            choice = choice_in(answer.text, field.choices)
            return Guess(choice, 1.0, answer.spans) if choice else None
        if field.type == "date":
            return next(
                (Guess(d.value.isoformat(), 1.0, [d.span], d.doubt, remark=d.remark) for d in days),
                None,
            )
        if field.type == "number":
            figures = (
                f
                for f in self._layout.figures(first.row)
                if first.start - 1 <= f.span.start < first.start + 6 and f.span.start < first.end
            )
            return next(
                (Guess(plain_decimal(f.value), 1.0, [f.span], f.doubt) for f in figures), None
            )
        name = " ".join(TOKEN.findall(fold(field.name)))
        has_digit = any(map(str.isdigit, answer.text))
        fit = 1.0
        if says("date_name", name):
            fit = 1.08 if days else 0.9 if has_digit else 0.5
        elif says("number_name", name):
            fit = 1.04 if has_digit else 0.8
        elif len(squash(answer.text)) < 2:
            fit = 0.7
        return Guess(answer.text, fit, answer.spans)


def _label_between(label: Span, line: Span) -> bool:
    following = below(label, 3.0)
    return bool(
        following
        and following.box[1] < line.box[1] - 0.3 * line.height
        and following.box[0] < line.box[0] - 2 * line.height
    )


def choice_in(text: str, choices: Sequence[str]) -> str | None:
    """The one choice that the text names or, among several, ticks."""
    ticked = re.search(rf"(?:[{_TICKS}]|[\[(] ?[xX] ?[\])])([^{_TICKS}☐□○\[(]*)", text)
    words = f" {' '.join(TOKEN.findall(fold(ticked[1] if ticked else text)))} "
    named = [c for c in choices if f" {' '.join(TOKEN.findall(fold(c)))} " in words]
    longest = [
        c for c in named if not any(c != other and squash(c) in squash(other) for other in named)
    ]
    return longest[0] if len(longest) == 1 else None
