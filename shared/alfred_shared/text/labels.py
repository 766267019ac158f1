"""Plain names for properties and fields, as a form or a sentence shows them."""

import re
from functools import lru_cache

from alfred_shared.doctypes.trade.business_names import BUSINESS_NAMES
from alfred_shared.schema import pointers
from alfred_shared.text.normalise import split_camel_case

WHOLE = "The request"
"""The label of the empty pointer."""

_ACRONYMS = frozenset({"id", "vat", "iban", "bic", "url", "uuid", "sku", "api"})
_GENERIC = frozenset({"id", "uuid", "value", "name", "code", "type", "number", "amount"})
"""Such a name needs its object's: `contact/id` is the contact ID."""
_LINE = re.compile(r" in line \d+$")


@lru_cache(maxsize=4096)
def label_of(pointer: str, concept: str | None = None) -> str:
    """Return a label such as "Account code in line 2". A `concept` replaces the property's name."""
    tokens = pointers.split(pointer)
    rows = [token for token in tokens if token == "*" or token.isdecimal()]
    names = [token for token in tokens if token not in rows]
    if not names:
        return WHOLE
    name = concept or names[-1]
    if name.lower() in _GENERIC and not concept and names[-2:] == tokens[-2:]:
        name = " ".join(names[-2:])
    label = BUSINESS_NAMES.get(name) or _words(name)
    label = label[:1].upper() + label[1:]
    if not rows:
        return label
    if rows[-1] == "*":
        return f"{label} in every line"
    return f"{label} in line {int(rows[-1][:9]) + 1}"


def for_every_line(label: str) -> str:
    """Return the label of a cell's whole column."""
    return _LINE.sub(" in every line", label)


def _words(name: str) -> str:
    words = re.findall(r"[^\W_]+", split_camel_case(name).lower())
    return " ".join(word.upper() if word in _ACRONYMS else word for word in words) or name
