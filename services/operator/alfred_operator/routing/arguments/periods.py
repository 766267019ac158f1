"""Finds days and periods: "3 March 2026", "Q2 2026", "last month", "in den letzten 7 Tagen"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from alfred_operator.routing.arguments.sentence import (
    IntentWord,
    Sentence,
    listed_words,
    word_class,
)
from alfred_shared.values import parse_date

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}


class Period(NamedTuple):
    first: date
    last: date


def period_at(sentence: Sentence, word: IntentWord, today: date) -> tuple[Period, int] | None:
    """Return the period that begins with this word, and how many words it takes."""
    for name, days in _DAYS_FROM_TODAY.items():
        if _is(word, name):
            return Period(today + timedelta(days), today + timedelta(days)), 1
    return _calendar(sentence, word) or _relative(sentence, word, today)


def is_time_unit(word: IntentWord) -> bool:
    return any(_is(word, name) for name in ("durations", "day", "week"))


def month_number(word: IntentWord) -> int:
    """Return the month that the word names, or 0."""
    day = parse_date(f"1 {word.text} 2000") if word.kind == "word" else None
    return day.value.month if day else 0


def _calendar(sentence: Sentence, word: IntentWord) -> tuple[Period, int] | None:
    following = sentence.at(word.index + 1)
    ordinals = listed_words("quarters", "periods")
    ordinal = next((n for n, each in enumerate(ordinals) if word.key.startswith(each)), None)
    if re.fullmatch(r"q[1-4]", word.key):
        month, months, length = int(word.key[1]) * 3 - 2, 3, 1
    elif ordinal is not None and _is(following, "quarter"):
        month, months, length = ordinal % 4 * 3 + 1, 3, 2
    elif _is(word, "year"):
        month, months, length = 1, 12, 1
    elif sentence.at(word.index - 1).is_in("places", "sources", "starts", "ends") and _year(word):
        month, months, length = 1, 12, 0
    else:
        month, months, length = 0, 1, 1
    length += sentence.at(word.index + length).key == "of"
    year = _year(sentence.at(word.index + length))
    if not (year and (month := month or month_number(word))):
        return None
    return _months(year * 12 + month - 1, months), length + 1


def _relative(sentence: Sentence, word: IntentWord, today: date) -> tuple[Period, int] | None:
    if not (_is(word, "this") or _is(word, "last")):
        return None
    back, unit = int(_is(word, "last")), sentence.at(word.index + 1)
    if back and re.fullmatch(r"\d{1,3}", unit.key):
        for name, days in (("day", 1), ("week", 7)):
            if _is(sentence.at(word.index + 2), name):
                return Period(today - timedelta(days * int(unit.key)), today), 3
    if _is(unit, "week"):
        monday = today - timedelta(today.weekday() + 7 * back)
        return Period(monday, monday + timedelta(6)), 2
    for name, months in _MONTHS_IN.items():
        if _is(unit, name):
            current = (today.year * 12 + today.month - 1) // months
            return _months((current - back) * months, months), 2
    return None


def _months(first: int, count: int) -> Period:
    """Return `count` months from the `first`, which is counted from January of the year 0."""
    start, end = (date(month // 12, month % 12 + 1, 1) for month in (first, first + count))
    return Period(start, end - timedelta(1))


def _year(word: IntentWord) -> int:
    return int(word.key) if re.fullmatch(r"(19|20)\d\d", word.key) else 0


def _is(word: IntentWord, name: str) -> bool:
    return word.key in word_class(name, "periods")
