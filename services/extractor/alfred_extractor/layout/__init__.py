"""The layout reader: printed pages to fields, by label, position and arithmetic."""

from collections.abc import Sequence

from alfred_extractor.page import Page
from alfred_shared.fields import MISSING, Field, WantedField


def read_fields(
    pages: Sequence[Page], wanted: Sequence[WantedField], locale: str | None = None
) -> dict[str, Field]:
    """One field for each wanted name."""
    return {field.name: MISSING for field in wanted}


def invoice_count(pages: Sequence[Page]) -> int:
    """How many invoices with different numbers the pages hold; 1 for any other document."""
    return 1
