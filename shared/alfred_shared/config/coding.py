"""The parts of a profile that say how a document is coded: tax codes, accounts, cost centres."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BeforeValidator, StringConstraints

from alfred_shared.contracts.base_model import Strict

_ONE_OR_MORE = BeforeValidator(lambda raw: raw if isinstance(raw, list | tuple) else [raw])

Category = Literal["S", "Z", "E", "AE", "K", "G", "O", "L", "M", "B", "none"]
Region = Annotated[str, StringConstraints(pattern="^([A-Z]{2}|home|abroad)$")]


class TaxCode(Strict):
    """The API's code for the combinations that meet every condition."""

    code: str | int
    category: Annotated[tuple[Category, ...], _ONE_OR_MORE] = ()
    """By default any under which the seller accounts for the tax."""
    rate: Annotated[tuple[Decimal, ...], _ONE_OR_MORE] = ()
    country: Annotated[tuple[Region, ...], _ONE_OR_MORE] = ("home",)
    """`EU` stands for the other member states."""


class History(Strict):
    """Where a supplier's bills in the books show a code."""

    lookup: str
    value: str
    """A pointer into a bill, with `*` for each line."""
    description: str | None = None


class CodedProperty(Strict):
    """A property whose value is learned for each supplier."""

    at: dict[str, str]
    """Its pointer in the body, by operation id."""
    choices: str | None = None
    """A look-up that lists the values that it can take."""
    history: History | None = None

    @property
    def lookups(self) -> list[str]:
        return list(filter(None, (self.choices, self.history.lookup if self.history else None)))
