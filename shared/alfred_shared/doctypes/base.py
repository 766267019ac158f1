"""The value that describes a kind of document."""

from dataclasses import dataclass
from typing import Literal

from alfred_shared.contracts.fields import WantedField

Party = Literal["seller", "buyer"]
OPPOSITE: dict[Party, Party] = {"seller": "buyer", "buyer": "seller"}

KIND = WantedField(name="document_type", description="Kind of document")
"""The field whose value is the name of a document's type."""


@dataclass(frozen=True, kw_only=True)
class DocumentType:
    name: str
    """The value of the field `KIND`. Runs store it, so it never changes."""
    label: str
    """For people, with its article."""
    titles: tuple[str, ...]
    """Printed titles, in which `{a|b}` lists alternatives."""
    operations: tuple[str, ...]
    """An operation records this type if its name has all the terms of one of these phrases."""
    fields: tuple[WantedField, ...]
    codes: tuple[str, ...] = ()
    """Its UNTDID 1001 codes."""
    issuer: Party = "seller"
    number: str = "invoice_number"
    date: str = "invoice_date"
    amount: str = "total_amount"
    """The field that an approval limit sees."""
    lines: str = "line_items"
    series: str = "invoice"
    """An issuer uses a number once in each series. Stored keys hold this."""
    bills: bool = False
    """It is a bill: whatever books invoices takes it."""
    cited: bool = False
    """Invoices print its title beside the number of the document that led to them."""
    cites_invoice: bool = False
    """It prints the number of the invoice that it is about."""

    @property
    def issuer_name(self) -> str:
        return f"{self.issuer}_name"

    @property
    def issuer_ids(self) -> tuple[str, str]:
        """The fields that identify its issuer: the name and the VAT id."""
        return self.issuer_name, f"{self.issuer}_vat_id"
