"""Postcodes, and the line of an address that names the town."""

import re
from typing import NamedTuple

_BEFORE_TOWN = r"\d{4} ?[A-Z]{2}|\d{3} \d\d|\d{4}-\d{3}|\d\d-\d{3}|\d{4,5}"
_AFTER_REGION = r"\d{4,5}(?:-\d{4})?"
_WITH_LETTERS = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_TOWNS = (
    re.compile(rf"(?:[A-Z]{{1,2}}[- ])?(?P<code>{_BEFORE_TOWN}) (?P<city>[^\d,]+)"),
    re.compile(
        r"(?P<city>[^\d,]+?)(?:,? (?P<region>[A-Z]{2,3}))?,? "
        rf"(?P<code>{_AFTER_REGION}|{_WITH_LETTERS})"
    ),
)
_IN_TEXT = re.compile(
    # Before the town, as in most of Europe.
    rf"(?:^|[,.] ?| [-–|•·] )(?:[A-Z]{{1,2}}[- ]{{1,3}})?(?:{_BEFORE_TOWN}),? +[A-ZÀ-Ý'][^\W\d]"
    # After the state, as in the United States and Australia.
    rf"|[A-Za-z],? +[A-Z]{{2,3}},? +{_AFTER_REGION}\b"
    # British and Canadian. Without its space, it may as well be an article's code.
    rf"|\b(?=\w{{2,4}} )(?:{_WITH_LETTERS})\b"
    # The districts of Dublin, where many firms bill Europe from.
    r"|\bDublin \d\d?\b"
    # After the town, as in India.
    r"|^[A-Z][A-Za-z .]+(?:,| -|, [A-Za-z ]+) ?\d{5,6}\b"
)
_BESIDE_WORD = re.compile(
    r"\b\d{5}\b(?!-)[ ,.]*[A-Za-z]|[A-Za-z][ ,.]+\d{5}\b(?!-)|\b\d{5}[A-Z]{3}"
)


class Town(NamedTuple):
    postal_code: str
    city: str
    region: str | None


def parse_town(text: str) -> Town | None:
    """Return the parts of a text that is only a town with its postcode."""
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _TOWNS)), None)
    return Town(match["code"], match["city"], match.groupdict().get("region")) if match else None


def mentions_postcode(text: str) -> bool:
    """Return whether the text holds a postcode where some country's addresses have theirs."""
    return _IN_TEXT.search(text) is not None


def may_mention_postcode(text: str) -> bool:
    """Return whether five digits stand beside a word, in a text known to be an address."""
    return _BESIDE_WORD.search(text) is not None
