"""The answer that belongs to a form's label: after it, below it, or on the line above it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.forms.choices import choice_in, ticked
from alfred_extractor.layout.forms.mentions import CLOSE, Mention, Mentions
from alfred_extractor.layout.forms.paraphrases import paraphrases
from alfred_extractor.layout.forms.prompts import HINT, LEADING, TRAILING, Prompt, prompt_at
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.scoring import SURE, Guess, best_of
from alfred_extractor.layout.spans import (
    Span,
    below,
    gap,
    left_of,
    level_with,
    overlap,
    right_of,
    space,
)
from alfred_extractor.layout.vocabulary import TOKEN, fold, says, squash
from alfred_shared.contracts.fields import WantedField
from alfred_shared.values import plain_decimal

LABELLED = 0.92
BESIDE, BELOW, ABOVE = 0.95, 0.9, 0.66
"""How firmly each place ties an answer to a label without a colon."""
PER_HEIGHT_ACROSS, PER_HEIGHT_DOWN = -0.012, -0.08
CLAIMED_BY_ANOTHER, WIDER_THAN_LABEL, ANSWER_BESIDE = -0.3, -0.2, -0.08
STYLED_AS_LABEL, SEVERAL_LINES, IN_A_SENTENCE = 0.56, 0.84, 0.6
TYPED_GAP, PRINTED_GAP = 2.6, 1.2
"""Words up to this many text heights apart are one answer, on a scan and in a text layer."""
MAX_ANSWER_LINES = 6
MAX_LABEL_WORDS = 4

_OPENS_WITH_LABEL = re.compile(r"[^\d:]{2,30}:(?!\d)")
_NEXT_LABEL = re.compile(
    r"(?:(?<![A-Za-z])[A-Z][A-Z./'#&]+ ?){1,4}:"
    r"|(?<= )(?:[A-Z][\w.'/-]* (?=(?:No|Nr|Number|Name|Date|Code|#)\.?:))?"
    r"[^\W\d][\w.'/#-]* ?:(?![\d/])"
)
_BOX = re.compile(r"[☐□☒☑]|\[[ xX]?\]")
_RUN_ON_LABEL = re.compile(r"(?<=[\da-z]{2})[A-Z]{4,}")


@dataclass(slots=True)
class _Answer:
    spans: list[Span]
    tie: float

    @property
    def text(self) -> str:
        return " ".join(" ".join(span.text for span in self.spans).split())


class Answers:
    def __init__(self, layout: Layout, wanted: Sequence[WantedField]) -> None:
        self._layout = layout
        self._mentions = Mentions(layout, wanted)

    def read(self, field: WantedField) -> Guess | None:
        mentions = self._mentions.of(field)
        named = self._best(mentions, field)
        prompts = (prompt_at(mention.span) for mention in mentions if mention.likeness > CLOSE)
        # Where the field's own label is printed, a blank beside it means that there is no value.
        if (named and named.score >= SURE) or any(p.has_colon and p.quality == 1 for p in prompts):
            return named
        likely = self._best(paraphrases(field, self._mentions.unclaimed), field)
        return max(filter(None, (named, likely)), key=lambda guess: guess.score, default=None)

    def _best(self, mentions: Iterable[Mention], field: WantedField) -> Guess | None:
        return best_of(filter(None, (self._at(mention, field) for mention in mentions)))

    def _at(self, mention: Mention, field: WantedField) -> Guess | None:
        prompt = prompt_at(mention.span)
        typed_value_follows = field.type != "text" and prompt.rest.text[:1].isdigit()
        quality = prompt.quality or IN_A_SENTENCE * typed_value_follows
        guesses = []
        for answer in self._answers(prompt) if quality else ():
            if guess := _typed(answer, field, self._layout):
                guess.score *= LABELLED * quality * answer.tie * mention.likeness
                guesses.append(guess)
        return best_of(guesses)

    def _answers(self, prompt: Prompt) -> Iterator[_Answer]:
        label = prompt.label
        if TOKEN.search(prompt.rest.folded) and (line := self._line_from(prompt.rest)):
            yield self._with_more_lines(line, label, 1.0)
            return
        beside = None if TOKEN.search(prompt.rest.folded) else right_of(label)
        if beside and (line := self._line_at(beside, prompt)):
            yield self._with_more_lines(line, label, _tie_beside(prompt, beside))
        for cell, tie in _stacked(label):
            is_below = cell.box[1] > label.box[1]
            # Only typing strays above a colon; a caption under its line has none.
            may_answer = is_below or not prompt.has_colon or cell.scanned
            if may_answer and (line := self._line_at(cell, prompt)):
                tie += ANSWER_BESIDE if beside and not self._is_label(beside, prompt) else 0
                yield self._with_more_lines(line, label, tie) if is_below else _Answer(line, tie)

    def _line_at(self, cell: Span, prompt: Prompt) -> list[Span]:
        return (
            []
            if self._is_label(cell, prompt)
            else self._line_from(cell.stripped(LEADING, TRAILING))
        )

    def _is_label(self, cell: Span, prompt: Prompt | None = None) -> bool:
        """After a prompt's colon, even a word such as "Invoice" is an answer."""
        text = cell.text.strip(LEADING.replace(":", ""))
        if not text or text.endswith((":", "?")) or _OPENS_WITH_LABEL.match(text):
            return True
        if HINT.fullmatch(cell.text) or self._mentions.fills(cell):
            return True
        may_be_caption = prompt is not None and not prompt.has_colon
        worded = (may_be_caption and is_caption(cell)) or (
            cell.word_count <= MAX_LABEL_WORDS and says("label_word", cell.folded)
        )
        return worded and not cell.has_digit

    def _line_from(self, start: Span) -> list[Span]:
        """The answer's words on this line, up to the next label or a wide gap."""
        further = (cell for cell in level_with(start) if cell.box[0] >= start.box[2] - 1)
        spans: list[Span] = []
        for cell in (start, *sorted(further, key=lambda cell: cell.box[0])):
            if spans and (space(spans[-1], cell) > _widest_gap(cell) or self._is_label(cell)):
                break
            end = self._next_label(cell)
            if (own := cell.part(0, end).stripped(" _", TRAILING)).text:
                spans.append(own)
            if end is not None:
                break
        return spans if any(letter.isalnum() for span in spans for letter in span.text) else []

    def _next_label(self, cell: Span) -> int | None:
        """Where in the cell another field begins."""
        cuts = [
            other.start - cell.start
            for other in self._mentions.in_row(cell.row)
            if cell.part(1).holds(other) and _set_apart(other, cell)
        ]
        if cell.scanned and (run_on := _RUN_ON_LABEL.search(cell.text)):
            cuts.append(run_on.start())
        if not cuts and (label := _NEXT_LABEL.search(cell.text)):
            cuts.append(label.start())
        return min(cuts, default=None)

    def _with_more_lines(self, line: list[Span], label: Span, tie: float) -> _Answer:
        spans, last = list(line), line[0]
        for _ in range(MAX_ANSWER_LINES):
            under = below(last.part(0, min(3, len(last.text))), 1.4 if last.scanned else 0.6)
            if under is None or abs(under.box[0] - line[0].box[0]) > 1.5 * under.height:
                break
            if ":" in under.text or self._is_label(under) or _is_next_field(under, last, label):
                break
            spans, last = spans + self._line_from(under), under
        return _Answer(spans, tie * (SEVERAL_LINES if spans != line and last.scanned else 1))


def _widest_gap(cell: Span) -> float:
    if not cell.scanned:
        return PRINTED_GAP
    return 2 * TYPED_GAP if cell.text[0].islower() else TYPED_GAP


def _set_apart(label: Span, cell: Span) -> bool:
    before = cell.row.text[cell.start : label.start]
    return label.after().text.startswith(":") or label.text.isupper() != before.isupper()


def _same_style(a: Span, b: Span) -> bool:
    first, second = a.words[0], b.words[0]
    if first.bold != second.bold or abs(first.size - second.size) > 0.5:
        return False
    return a.text.isupper() == b.text.isupper() and abs(a.height - b.height) < 0.2 * a.height


def _looks_like_next_label(cell: Span, label: Span) -> bool:
    return not cell.has_digit and cell.text.isupper() and _same_style(cell, label)


def _heads_next_box(cell: Span, label: Span) -> bool:
    """Both are set alike, and each has something in another type right below it."""
    if cell.scanned or not _same_style(cell, label):
        return False
    pairs = ((head, below(head, 1.0)) for head in (label, cell))
    return all(under and _typeface(under) != _typeface(head) for head, under in pairs)


def _typeface(span: Span) -> tuple[bool, int]:
    return span.words[0].bold, round(span.words[0].size)


def _tie_beside(prompt: Prompt, cell: Span) -> float:
    distance = space(prompt.label, cell)
    if _heads_next_box(cell, prompt.label):
        return 0.0
    if not prompt.has_colon and distance > 4 and _looks_like_next_label(cell, prompt.label):
        return STYLED_AS_LABEL if distance < 10 or not cell.scanned else 0.0
    tie, free = (1.0, 12) if prompt.has_colon else (BESIDE, 5)
    # In a text layer, a distant value is flush right or in a column of values.
    return max(tie + PER_HEIGHT_ACROSS * max(distance - free, 0), 0.6 if cell.scanned else BESIDE)


def _stacked(label: Span) -> Iterator[tuple[Span, float]]:
    """The nearest cells below and above, within the label's share of the row."""
    height, beside = label.height, right_of(label)
    right = min(label.box[2] + 8 * height, beside.box[0] if beside else float("inf")) - height
    for rows, reach, tie in (
        (label.row.following(), 2.6, BELOW),
        (label.row.preceding(), 1, ABOVE),
    ):
        near = (c for row in rows for c in row.cells if gap(c.box, label.box) < reach * height)
        within = (
            c for c in near if overlap(c.box, label.box) > 0 or label.box[0] < c.box[0] < right
        )
        if cell := next(within, None):
            yield cell, _tie_stacked(label, cell, tie)


def _tie_stacked(label: Span, cell: Span, tie: float) -> float:
    if _looks_like_next_label(cell, label):
        return (
            0.0 if abs(cell.box[0] - label.box[0]) < label.height else STYLED_AS_LABEL * tie / BELOW
        )
    other, own = left_of(cell), right_of(cell)
    if own and own.row is not label.row and not cell.scanned and _is_list_entry(cell, own, label):
        return 0.0
    tie += PER_HEIGHT_DOWN * max(gap(cell.box, label.box) / label.height - 0.8, 0)
    tie += CLAIMED_BY_ANOTHER * bool(
        other and other.text.endswith(":") and other.row is not label.row
    )
    return tie + WIDER_THAN_LABEL * (cell.box[0] < label.box[0] - 4 * label.height)


def _is_list_entry(cell: Span, value: Span, label: Span) -> bool:
    """In a list of labels with values beside them, the cell below a label is the next label."""
    if cell.has_digit or not _same_style(cell, label) or abs(cell.box[0] - label.box[0]) > 1:
        return False
    beside = right_of(label)
    return (
        beside is None
        or beside.has_digit
        or not (beside.text.endswith(":") or is_caption(beside) or value.has_digit)
    )


def _is_next_field(under: Span, last: Span, label: Span) -> bool:
    """The line below an answer has a label of its own, or is one."""
    left, next_label = left_of(under), below(label, 3.0)
    if left and left.box[2] > label.box[0] and left.row is not label.row:
        return True
    if (
        next_label
        and next_label.box[1] < under.box[1]
        and next_label.box[0] < under.box[0] - 2 * under.height
    ):
        return True
    in_label_column = abs(under.box[0] - label.box[0]) < under.height
    runs_on = under.text[0].islower() or (_same_style(under, last) and len(last.text) >= 25)
    return in_label_column and not runs_on


def _typed(answer: _Answer, field: WantedField, layout: Layout) -> Guess | None:
    """The answer as a value of the field's type, scored by how well it fits the field's name."""
    days = [day for span in answer.spans for day in layout.days_in(span)]
    if field.choices:
        choice = choice_in(answer.text, field.choices)
        return Guess(choice, 1.0, answer.spans) if choice else None
    if field.type == "date":
        dated = (Guess(d.value.isoformat(), 1.0, [d.span], d.doubt, remark=d.remark) for d in days)
        return next(dated, None)
    if field.type == "number":
        first = answer.spans[0]
        opening = Span(first.row, max(first.start - 2, 0), min(first.start + 6, first.end))
        figures = (f for f in layout.figures_in(opening) if f.span.end > first.start)
        return next((Guess(plain_decimal(f.value), 1.0, [f.span], f.doubt) for f in figures), None)
    text = ticked(answer.text) if _BOX.match(answer.text) else answer.text
    doubt = "It is not clear which box is ticked." if _BOX.search(text) else None
    return Guess(text, _fit(text, field, dated=bool(days)), answer.spans, doubt) if text else None


def _fit(text: str, field: WantedField, *, dated: bool) -> float:
    name, has_digit = " ".join(TOKEN.findall(fold(field.name))), any(map(str.isdigit, text))
    if says("date_name", name):
        return 1.08 if dated else 0.9 if has_digit else 0.5
    if says("number_name", name):
        return 1.04 if has_digit else 0.8
    return 1.0 if len(squash(text)) > 1 else 0.7
