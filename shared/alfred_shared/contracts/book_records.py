"""What the API's books hold, as the checks against them see it."""

from decimal import Decimal

from alfred_shared.contracts.base_model import Model


class BookRecord(Model):
    """A bill, an order or a supplier. A fact that the record lacks is empty."""

    id: str
    name: str = ""
    """Of a document, its number."""
    date: str = ""
    total: Decimal | None = None
    net: Decimal | None = None
    currency: str = ""
    supplier: str = ""
    order: str = ""
    iban: tuple[str, ...] = ()


class Listing(Model):
    """The records that matter to one check."""

    records: tuple[BookRecord, ...] = ()
    problem: str = ""
    """Why the check cannot be made."""
