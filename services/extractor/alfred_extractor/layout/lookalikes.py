"""The letters and digits that OCR takes for each other."""

import re

_DIGIT_OF = {"O": "0", "o": "0", "I": "1", "l": "1", "L": "1", "Z": "2", "S": "5", "B": "8"}
_AS_DIGITS = str.maketrans(_DIGIT_OF)
_ALIKE = "OoIl"
"""Those that look alike in any typeface."""
_MIXED = re.compile(rf"\d[{_ALIKE}]+(?![a-z])|(?<![A-Za-z])[{_ALIKE}]+\d|[A-Z][OI]\d|[A-Z]0[A-Z]")


def as_digits(text: str) -> str:
    """Return the text with each letter that looks like a digit replaced by it."""
    return text.translate(_AS_DIGITS)


def mixes_lookalikes(text: str) -> bool:
    """Return whether a letter that looks like 0 or 1 stands among digits, or the reverse."""
    return _MIXED.search(text) is not None
