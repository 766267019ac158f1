"""Dates in sentences about paying."""

import re

from alfred_extractor.doctypes.trade.sums.captions import cues_of
from alfred_extractor.layout.spans import Span, above, below
from alfred_extractor.layout.vocabulary import says

LINE_GAP = 0.7
NEARBY = 60
"""Characters on either side of a date that speak about it."""
_SENTENCE_END = re.compile(r"(?:^|(?<=[a-z]{4}))[.!](?: |$)")
_CLAUSE_END = re.compile(r"[,;] | oder | or | ou ")
_END_OF_PERIOD = re.compile(r"\d\d[./]\d+[./]\d+\W+\w+( \w+)?\W*$")


def is_deadline(day: Span) -> bool:
    """Return whether the date follows "by" or "on" in a sentence about paying."""
    own = day.before().folded
    if own.strip() and not says("until", own) and not says("on_day", own):
        return False
    before, after = _sentence_before(day), _sentence_after(day)
    if _END_OF_PERIOD.search(before) and not says("payment", before[-NEARBY // 2 :]):
        return False
    if says("until", before):
        return says("payment", f"{before} {after}")
    return says("on_day", before) and says("falls_due", f"{before[-NEARBY:]} {after[:NEARBY]}")


def is_for_discount(day: Span) -> bool:
    """Return whether the clause around the date offers a discount for paying early."""
    before = re.split(r"\d{4}\b", _CLAUSE_END.split(_sentence_before(day))[-1])[-1]
    after = _CLAUSE_END.split(day.row.folded[day.end :])[0].partition(" bis ")[0]
    after = _SENTENCE_END.split(after)[0]
    if says("in_full", f"{before[-NEARBY // 2 :]} {after[: NEARBY // 3]}"):
        return False
    return bool(cues_of(f"{before} {after}") & {"early_payment", "discount"})


def is_for_instalment(day: Span) -> bool:
    """Return whether the date's sentence is about the payments that follow this bill."""
    return says("instalment", _SENTENCE_END.split(day.before().folded)[-1])


def mistakes_discount_date(concept: str | None, value: Span) -> bool:
    """Return whether this value for the concept makes a cash discount's date the due date."""
    return concept == "due_date" and is_for_discount(value)


def _sentence_before(day: Span) -> str:
    over = above(day.cell, LINE_GAP)
    opening = over.folded if over and over.word_count > 5 else ""
    return _SENTENCE_END.split(f"{opening} {day.before().folded}")[-1]


def _sentence_after(day: Span) -> str:
    under = below(day.cell, LINE_GAP)
    rest = under.folded if under and (under.text[0].islower() or day.cell.word_count > 7) else ""
    return _SENTENCE_END.split(f"{day.after().folded} {rest}")[0]
