"""What an operation's name and summary say about the deal that it records."""

import re
from functools import lru_cache
from itertools import pairwise

from alfred_shared.contracts.mapping import Side
from alfred_shared.doctypes.base import Party
from alfred_shared.text.terms import terms_in_order, terms_of

_BILL = re.compile(r"(?<![a-z])bills?(?![a-z])|Bills?(?![a-z])")
_SIDES: dict[str, Side] = {
    "purchase": "purchase", "seller": "purchase", "sale": "sale", "buyer": "sale"
}  # fmt: skip
OTHER_PARTY: dict[Side | None, Party] = {"purchase": "seller", "sale": "buyer"}


@lru_cache(maxsize=1024)
def side_of(purpose: str) -> Side | None:
    """Return the side that an operation's name and summary show. None if it may be either."""
    terms = terms_of(purpose)
    buying = bool(terms & {"purchase", "seller"} or _BILL.search(purpose))
    selling = "sale" in terms or ("buyer" in terms and not buying)
    return None if buying == selling else "purchase" if buying else "sale"


def side_asked(purpose: str, intent: str) -> Side | None:
    """Return the operation's side or, if it serves both, that of words such as "sales invoice"."""
    pairs = pairwise(terms_in_order(intent))
    sides = {_SIDES[kind] for kind, noun in pairs if kind in _SIDES and noun == "invoice"}
    return side_of(purpose) or (sides.pop() if len(sides) == 1 else None)
