"""A profile's `checks`: what a document is compared with in the API before it is written."""

import re
from decimal import Decimal
from typing import Self

from pydantic import ConfigDict, field_validator, model_validator

from alfred_shared.contracts.base_model import Strict


class Check(Strict):
    """Reads the records of a look-up. Each other key that a record answers is a pointer into it."""

    lookup: str

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, raw: object) -> object:
        return {"lookup": raw} if isinstance(raw, str) else raw

    @property
    def pointers(self) -> dict[str, str]:
        """Where a record has each fact."""
        return self.model_dump(exclude={"lookup", "tolerance", "numbers"}, exclude_none=True)


class BookedCheck(Check):
    """The look-up lists the documents in the books, with their numbers as names."""

    date: str | None = None
    total: str | None = None
    net: str | None = None
    currency: str | None = None
    supplier: str | None = None
    """An id or a name, where the look-up lists the documents of several suppliers."""
    order: str | None = None
    """The number of the order that a document was billed against."""


class IbanCheck(Check):
    """The look-up is the one that finds the supplier, or one that reads the supplier's record."""

    iban: str


class OrderCheck(Check):
    """The look-up lists the open orders, with their numbers as names."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    total: str | None = None
    net: str | None = None
    currency: str | None = None
    tolerance: str = "0"
    """An amount, or a share of the order such as `2%`."""
    numbers: str = "*"
    """What your own order numbers look like (shell-style). Any other is the supplier's."""

    @field_validator("tolerance")
    @classmethod
    def _amount_or_share(cls, text: str) -> str:
        if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,4})? ?%?", text):
            raise ValueError("is an amount such as 5.50, or a share such as 2%")
        return text

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if (self.total is None) == (self.net is None):
            raise ValueError("give either total or net")
        return self

    def allowance(self, ordered: Decimal) -> Decimal:
        """Return by how much an order of this amount may be exceeded."""
        number = Decimal(self.tolerance.rstrip("% "))
        return ordered * number / 100 if self.tolerance.endswith("%") else number


class BookChecks(Strict):
    booked: BookedCheck | None = None
    iban: IbanCheck | None = None
    order: OrderCheck | None = None

    @property
    def declared(self) -> dict[str, Check]:
        return {name: check for name, check in self if check is not None}
