"""Compares what Alfred returned with a label. It shares no code with what it judges."""

from decimal import Decimal, InvalidOperation
from typing import Any
from unicodedata import normalize

_LONGEST_ADDITION = 120
"""A row's text may carry a second line of this many characters."""


def letters_and_digits(text: str) -> str:
    """Return the text without case, spaces and punctuation."""
    return "".join(char for char in normalize("NFKC", text).casefold() if char.isalnum())


def preferred(label: Any) -> Any:
    """Return the first spelling of a label that lists several."""
    return label[0] if label and isinstance(label, list) and isinstance(label[0], str) else label


def is_right(kind: str, label: Any, value: Any) -> bool:
    """Return whether a value is the label, or one of its spellings. None means not printed."""
    if isinstance(label, list):
        return any(is_right(kind, spelling, value) for spelling in label)
    if label is None or value is None:
        return label is value
    if kind != "number":
        return letters_and_digits(str(value)) == letters_and_digits(label)
    try:
        return Decimal(str(value)) == Decimal(label)
    except InvalidOperation:
        return False


def right_rows(columns: list[dict[str, Any]], labels: list[Any], rows: list[Any]) -> int:
    """Return how many labelled rows have a returned row of their own with every cell right."""
    kinds = {column["name"]: column["type"] for column in columns}

    def fits(name: str, label: Any, cell: Any) -> bool:
        if kinds[name] != "text" or not (isinstance(label, str) and isinstance(cell, str)):
            return is_right(kinds[name], label, cell)
        wanted, found = letters_and_digits(label), letters_and_digits(cell)
        return wanted in found and len(found) <= len(wanted) + _LONGEST_ADDITION

    unused = list(rows)
    for label in labels:
        for row in unused:
            if all(fits(name, cell, row.get(name)) for name, cell in label.items()):
                unused.remove(row)
                break
    return len(rows) - len(unused)
