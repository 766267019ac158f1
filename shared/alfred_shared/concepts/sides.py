"""What an operation's name and summary say about the deal that it records."""

import re
from functools import lru_cache
from typing import Literal

from alfred_shared.concepts.terms import terms_of

_BILL = re.compile(r"(?<![a-z])bills?(?![a-z])|Bills?(?![a-z])")


@lru_cache(maxsize=1024)
def side_of(purpose: str) -> Literal["seller", "buyer"] | None:
    """The other party: the seller of a purchase, the buyer of a sale. None if it may be either."""
    terms = terms_of(purpose)
    buying = bool(terms & {"purchase", "seller"} or _BILL.search(purpose))
    selling = "sale" in terms or ("buyer" in terms and not buying)
    if buying == selling:
        return None
    return "seller" if buying else "buyer"
