"""The layout reader: printed pages to fields, by label, position and arithmetic."""

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.reader import invoice_count, read_fields, read_table

__all__ = ["Layout", "invoice_count", "read_fields", "read_table"]
