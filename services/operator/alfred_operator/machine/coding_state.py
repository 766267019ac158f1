"""What a step stores of its coding."""

from typing import Literal

from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.reserved_pointers import TAX


class Slot(Model):
    """One value to code: a property of the document, or of one of its lines."""

    pointer: str
    pattern: str
    """The pointer with `*` for the line."""
    name: str
    """Its name under the profile's `coding`, or else its operation and pattern."""
    description: str = ""
    case: str = ""
    """What a learned value holds for, such as one combination of tax category, rate and country."""
    taxes: dict[str, str] = {}
    """For `tax_codes`: the label of each combination that it stands for, by key."""
    unknown: tuple[str, ...] = ()
    """The keys of those that have no code."""
    value: Json = None
    """What replaces the value of the profile's rule."""
    reason: str = ""

    @property
    def asked_at(self) -> list[str]:
        return [TAX + key for key in self.taxes]

    @property
    def habit(self) -> str:
        """What the supplier's memory knows it by."""
        return f"{self.name} for {self.case}" if self.case else self.name


class CodingRecords(Model):
    records: tuple[Candidate, ...] = ()
    details: tuple[dict[str, Json], ...] = ()
    credited: tuple[dict[str, Json], ...] = ()
    """The details of the bill that the document credits, if it is listed."""
    complete: bool = False


class Coding(Model):
    stage: Literal["plain", "coded", "done"] = "done"
    """Which mapping is under way: by the profile's rules alone, or with the coding."""
    withheld: tuple[str, ...] = ()
    """The answers that the plain mapping leaves out."""
    slots: tuple[Slot, ...] = ()
    pins: dict[str, Json] = {}
    fields: tuple[str, ...] = ()
    """The fields that the tax codes follow from."""
    tax_answers: dict[str, Json] = {}
    listings: dict[str, CodingRecords] = {}
