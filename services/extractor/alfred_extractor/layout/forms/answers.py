"""The answer that belongs to a form's label: after it, below it, or on the line above it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.forms.choices import choice_in, ticked
from alfred_extractor.layout.forms.mentions import Mentions, PrintedName
from alfred_extractor.layout.forms.paraphrases import paraphrases
from alfred_extractor.layout.forms.prompts import HINT, LEADING, TRAILING, Prompt, prompt_at
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.scoring import Guess, choose, present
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
from alfred_extractor.layout.vocabulary import TOKEN, fold_letters, says, squash
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.fields import WantedField
from alfred_shared.values import plain_decimal

TYPED_GAP, PRINTED_GAP = 2.6, 1.2
"""Words up to this many text heights apart are one answer, on a scan and in a text layer."""
WORTH_SHOWING = 6
"""The odds against an answer up to which a person would rather correct it than type it."""
MAX_ANSWER_LINES = 6
MAX_LABEL_WORDS = 4

_OPENS_WITH_LABEL = re.compile(r"[^\d:]{2,30}:(?!\d)")
_NEXT_LABEL = re.compile(
    r"(?:(?<![A-Za-z])[A-Z][A-Z./'#&]+ ?){1,4}:"
    r"|(?<= )(?:[A-Z][\w.'/-]* (?=(?:No|Nr|Number|Name|Date|Code|#)\.?:))?"
    r"[^\W\d][\w.'/#-]* ?:(?![\d/])"
)
_LOOSE = frozenset({"paraphrase", "loose_paraphrase", "abbreviated", "part_of_label"})
_RESEMBLES = "The label only shares words with the name or description of the field."
_BOX = re.compile(r"[☐□☒☑]|\[[ xX]?\]")
_RUN_ON_LABEL = re.compile(r"(?<=[\da-z]{2})[A-Z]{4,}")


@dataclass(slots=True)
class _Answer:
    spans: list[Span]
    features: list[str]

    @property
    def text(self) -> str:
        return " ".join(" ".join(span.text for span in self.spans).split())


class Answers:
    def __init__(self, layout: Layout, wanted: Sequence[WantedField]) -> None:
        self._layout = layout
        self._mentions = Mentions(layout, wanted)

    def read(self, field: WantedField) -> Guess | None:
        mentions = self._mentions.of(field)
        prompts = (prompt_at(mention.span) for mention in mentions if mention.is_close)
        # Where the field's own label is printed, a blank beside it means that there is no value.
        if not any(prompt.has_colon and not prompt.features for prompt in prompts):
            mentions = [*mentions, *paraphrases(field, self._mentions.unclaimed)]
        guesses = (guess for mention in mentions for guess in self._at(mention, field))
        return choose("form", guesses, field.name, odds=WORTH_SHOWING)

    def _at(self, mention: PrintedName, field: WantedField) -> Iterator[Guess]:
        prompt = prompt_at(mention.span)
        typed_value_follows = field.type != "text" and prompt.rest.text[:1].isdigit()
        if "in_sentence" in prompt.features and not typed_value_follows:
            return
        for answer in self._answers(prompt):
            if not (prompt.has_colon or field.choices) and _repeats_name(answer.text, field):
                continue
            if guess := _typed(answer, field, self._layout):
                features = [mention.match, *prompt.features, *answer.features, *guess.features]
                doubt = guess.doubt or (_RESEMBLES if _LOOSE.intersection(features) else None)
                yield replace(guess, features=features, doubt=doubt)

    def _answers(self, prompt: Prompt) -> Iterator[_Answer]:
        label = prompt.label
        if TOKEN.search(prompt.rest.folded) and (line := self._line_from(prompt.rest)):
            yield self._with_more_lines(line, label, ["inline"])
            return
        beside = None if TOKEN.search(prompt.rest.folded) else right_of(label)
        if beside and (line := self._line_at(beside, prompt)):
            yield self._with_more_lines(line, label, _beside_features(prompt, beside))
        for cell in _stacked(label):
            is_below = cell.box[1] > label.box[1]
            # Only typing strays above a colon; a caption under its line has none.
            may_answer = is_below or not prompt.has_colon or cell.scanned
            if may_answer and (line := self._line_at(cell, prompt)):
                features = _stacked_features(label, cell)
                features += present(answer_beside=beside and not self._is_label(beside, prompt))
                more = self._with_more_lines(line, label, features)
                yield more if is_below else _Answer(line, features)

    def _line_at(self, cell: Span, prompt: Prompt) -> list[Span]:
        return (
            []
            if self._is_label(cell, prompt)
            else self._line_from(cell.stripped(LEADING, TRAILING))
        )

    def _is_label(self, cell: Span, prompt: Prompt | None = None) -> bool:
        """Return whether the cell is a label. After a colon, even "Invoice" is an answer."""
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
        """Return the answer's words on this line, up to the next label or a wide gap."""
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
        """Return where in the cell another field begins."""
        cuts = [
            other.start - cell.start
            for other in self._mentions.in_row(cell.row)
            if cell.part(1).holds(other) and other.after().text.startswith(":")
        ]
        if cell.scanned and (run_on := _RUN_ON_LABEL.search(cell.text)):
            cuts.append(run_on.start())
        if not cuts and (label := _NEXT_LABEL.search(cell.text)):
            cuts.append(label.start())
        return min(cuts, default=None)

    def _with_more_lines(self, line: list[Span], label: Span, features: list[str]) -> _Answer:
        spans, last = list(line), line[0]
        for _ in range(MAX_ANSWER_LINES):
            under = below(last.part(0, min(3, len(last.text))), 1.4 if last.scanned else 0.6)
            if under is None or abs(under.box[0] - line[0].box[0]) > 1.5 * under.height:
                break
            if ":" in under.text or self._is_label(under) or _is_next_field(under, last, label):
                break
            spans, last = spans + self._line_from(under), under
        return _Answer(spans, features + present(scanned_lines=spans != line and last.scanned))


def _repeats_name(text: str, field: WantedField) -> bool:
    """Return whether the text has only words of the field's name, as a heading or label does."""
    terms = terms_of(text)
    return bool(terms) and terms <= terms_of(field.name) and not any(map(str.isdigit, text))


def _widest_gap(cell: Span) -> float:
    if not cell.scanned:
        return PRINTED_GAP
    return 2 * TYPED_GAP if cell.text[0].islower() else TYPED_GAP


def _same_style(a: Span, b: Span) -> bool:
    first, second = a.words[0], b.words[0]
    if first.bold != second.bold or abs(first.size - second.size) > 0.5:
        return False
    return a.text.isupper() == b.text.isupper() and abs(a.height - b.height) < 0.2 * a.height


def _looks_like_next_label(cell: Span, label: Span) -> bool:
    return not cell.has_digit and cell.text.isupper() and _same_style(cell, label)


def _heads_next_box(cell: Span, label: Span) -> bool:
    """Return whether both are set alike, each with something in another type below it."""
    if cell.scanned or not _same_style(cell, label):
        return False
    pairs = ((head, below(head, 1.0)) for head in (label, cell))
    return all(under and _typeface(under) != _typeface(head) for head, under in pairs)


def _typeface(span: Span) -> tuple[bool, int]:
    return span.words[0].bold, round(span.words[0].size)


def _beside_features(prompt: Prompt, cell: Span) -> list[str]:
    label, distance = prompt.label, space(prompt.label, cell)
    styled = not prompt.has_colon and distance > 4 and _looks_like_next_label(cell, label)
    return present(
        after_colon=prompt.has_colon,
        beside=not prompt.has_colon,
        next_label=_heads_next_box(cell, label) or (styled and cell.scanned and distance >= 10),
        styled_as_label=styled,
        # In a text layer, a distant value is flush right or in a column of values.
        far_on_scan=cell.scanned and distance > (20 if prompt.has_colon else 10),
    )


def _stacked(label: Span) -> Iterator[Span]:
    """Yield the nearest cells below and above, within the label's share of the row."""
    height, beside = label.height, right_of(label)
    right = min(label.box[2] + 8 * height, beside.box[0] if beside else float("inf")) - height
    for rows, reach in ((label.row.following(), 2.6), (label.row.preceding(), 1)):
        near = (c for row in rows for c in row.cells if gap(c.box, label.box) < reach * height)
        within = (
            c for c in near if overlap(c.box, label.box) > 0 or label.box[0] < c.box[0] < right
        )
        if cell := next(within, None):
            yield cell


def _stacked_features(label: Span, cell: Span) -> list[str]:
    other, own = left_of(cell), right_of(cell)
    styled = _looks_like_next_label(cell, label)
    listed = own and own.row is not label.row and not cell.scanned
    return present(
        below=cell.box[1] > label.box[1],
        above=cell.box[1] <= label.box[1],
        styled_as_label=styled,
        next_label=(styled and abs(cell.box[0] - label.box[0]) < label.height)
        or (listed and own and _is_list_entry(cell, own, label)),
        distant=gap(cell.box, label.box) > 1.2 * label.height,
        claimed_by_another=other and other.text.endswith(":") and other.row is not label.row,
        wider_than_label=cell.box[0] < label.box[0] - 4 * label.height,
    )


def _is_list_entry(cell: Span, value: Span, label: Span) -> bool:
    """Return whether the cell is the next in a list of labels with values beside them."""
    if cell.has_digit or not _same_style(cell, label) or abs(cell.box[0] - label.box[0]) > 1:
        return False
    beside = right_of(label)
    return (
        beside is None
        or beside.has_digit
        or not (beside.text.endswith(":") or is_caption(beside) or value.has_digit)
    )


def _is_next_field(under: Span, last: Span, label: Span) -> bool:
    """Return whether the line below an answer has a label of its own, or is one."""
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
    """Return the answer as a value of the field's type."""
    days = [day for span in answer.spans for day in layout.days_in(span)]
    if field.choices:
        choice = choice_in(answer.text, field.choices)
        return Guess(choice, ["of_its_type"], answer.spans) if choice else None
    if field.type == "date":
        dated = (
            Guess(d.value.isoformat(), ["of_its_type"], [d.span], d.doubt, remark=d.remark)
            for d in days
        )
        return next(dated, None)
    if field.type == "number":
        first = answer.spans[0]
        opening = Span(first.row, max(first.start - 2, 0), min(first.start + 6, first.end))
        figures = (f for f in layout.figures_in(opening) if f.span.end > first.start)
        return next(
            (Guess(plain_decimal(f.value), ["of_its_type"], [f.span], f.doubt) for f in figures),
            None,
        )
    text = ticked(answer.text) if _BOX.match(answer.text) else answer.text
    doubt = "It is not clear which box is ticked." if _BOX.search(text) else None
    return Guess(text, _fit(text, field, dated=bool(days)), answer.spans, doubt) if text else None


def _fit(text: str, field: WantedField, *, dated: bool) -> list[str]:
    """Return the features of a text whose field's name suggests a date or a number."""
    name, has_digit = " ".join(TOKEN.findall(fold_letters(field.name))), any(map(str.isdigit, text))
    if says("date_name", name):
        return present(of_its_type=dated, lacks_digit=not has_digit, lacks_date=not dated)
    if says("number_name", name):
        return present(of_its_type=has_digit, lacks_digit=not has_digit)
    return present(one_letter=len(squash(text)) <= 1, prose=text.count(" ") > 3 * MAX_LABEL_WORDS)
