"""What an operation's name and summary say about the deal that it records."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from alfred_shared.text.terms import terms_in_order, terms_of

_BILL = re.compile(r"(?<![a-z])bills?(?![a-z])|Bills?(?![a-z])")
_KINDS = {"purchase": "seller", "seller": "seller", "sale": "buyer", "buyer": "buyer"}
_SETTLED = {"seller": " (here a purchase)", "buyer": " (here a sale)"}


@lru_cache(maxsize=1024)
def side_of(purpose: str) -> Literal["seller", "buyer"] | None:
    """The other party: the seller of a purchase, the buyer of a sale. None if it may be either."""
    if purpose.endswith(tuple(_SETTLED.values())):
        return "seller" if purpose.endswith(_SETTLED["seller"]) else "buyer"
    terms = terms_of(purpose)
    buying = bool(terms & {"purchase", "seller"} or _BILL.search(purpose))
    selling = "sale" in terms or ("buyer" in terms and not buying)
    if buying == selling:
        return None
    return "seller" if buying else "buyer"


def with_side(purpose: str, intent: str) -> str:
    """The purpose, settled by words such as "sales invoice" if the operation serves both sides.

    Nothing else of the intent is taken: its names and numbers would defeat every cache.
    """
    pairs = pairwise(terms_in_order(intent))
    sides = {_KINDS[kind] for kind, noun in pairs if kind in _KINDS and noun == "invoice"}
    return purpose + _SETTLED[sides.pop()] if len(sides) == 1 and not side_of(purpose) else purpose
