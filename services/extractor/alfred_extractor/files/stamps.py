"""Removes what the recipient added to a page: stamps of receipt or booking, and notes."""

import re
from collections.abc import Sequence
from functools import lru_cache

from alfred_extractor.files.page import Line, Phrase, Word, enclose, group_lines
from alfred_extractor.layout.vocabulary import CACHED_TEXTS, cues, fold_letters
from alfred_shared.values import find_dates

MAX_LINES = 7
MAX_LINE_GAP = 1.3
MAX_VALUE_GAP = 8
"""Text heights between a stamp's label and its value."""


def is_note(text: str) -> bool:
    """Return whether an annotation brings its own labels, and so fills in no blank of the page."""
    folded = fold_letters(text).strip()
    return any(cues("stamp")[cue].search(folded) for cue in ("received", "handled", "note"))


def without_stamps(words: list[Word]) -> list[Word]:
    """Return the words less each stamp: a heading such as "Received" and the entries under it."""
    stamp = cues("stamp")
    if not any(map(_may_head, {word.text for word in words})):
        return words
    lines, stamped = group_lines(words), set[int]()
    for index, line in enumerate(lines):
        for heading in line.phrases:
            folded = fold_letters(heading.text)
            received = stamp["received"].match(folded)
            found = received or (stamp["handled"].match(folded) if _shouts(heading) else None)
            if not found or not _is_value(heading.text[found.end() :]):
                continue
            phrases = _stamp(heading, lines[index : index + MAX_LINES])
            others = (p for each in lines for p in each.phrases if p not in phrases)
            # Sellers print "PAID" too, above the only date of a receipt.
            if any(map(_has_date, phrases)) and (received or any(map(_has_date, others))):
                stamped.update(id(word) for phrase in phrases for word in phrase.words)
    return [word for word in words if id(word) not in stamped]


@lru_cache(maxsize=CACHED_TEXTS)
def _may_head(word: str) -> bool:
    return any(
        cues("stamp")[cue].match(f"{fold_letters(word)} le") for cue in ("received", "handled")
    )


def _stamp(heading: Phrase, lines: Sequence[Line]) -> list[Phrase]:
    phrases, labels = [heading, *_date_beside(heading, lines[0])], set()
    for line in lines[1:]:
        left, _, right, bottom = enclose(phrase.box for phrase in phrases)
        entry = next((p for p in line.phrases if p.box[0] < right and p.box[2] > left), None)
        if entry is None:
            continue
        label = cues("stamp")["entry"].match(fold_letters(entry.text))
        is_near = entry.box[1] - bottom <= MAX_LINE_GAP * (entry.box[3] - entry.box[1])
        is_entry = label[0] not in labels if label else _is_value(entry.text)
        if not is_near or not is_entry or (_has_date(entry) and any(map(_has_date, phrases))):
            break
        phrases.append(entry)
        if label:
            labels.add(label[0])
            if not entry.text[label.end() :].strip(" .:"):
                phrases += _beside(entry, line)
    return phrases


def _beside(label: Phrase, line: Line) -> list[Phrase]:
    reach = label.box[2] + MAX_VALUE_GAP * (label.box[3] - label.box[1])
    return [p for p in line.phrases if label.box[0] < p.box[0] < reach][:1]


def _date_beside(heading: Phrase, line: Line) -> list[Phrase]:
    beside = [] if _has_date(heading) else _beside(heading, line)
    return [phrase for phrase in beside if _has_date(phrase) and _is_value(phrase.text)]


def _shouts(phrase: Phrase) -> bool:
    return phrase.words[0].text.isupper()


def _has_date(phrase: Phrase) -> bool:
    return next(iter(find_dates(phrase.text)), None) is not None


def _is_value(text: str) -> bool:
    """Return whether the text has no more than a date, a time, a whole number and initials."""
    for start, end, _ in reversed(list(find_dates(text))):
        text = text[:start] + text[end:]
    return not re.search(r"[^\W\d]{4}|\d[.,]\d\d\b", text)
