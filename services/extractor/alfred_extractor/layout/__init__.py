"""The layout reader: printed pages to fields, by label, position and arithmetic.

`Layout` finds a document's labels, dates and numbers. The subpackages turn them into guesses,
each scored by named weights, and `evidence` turns the best guess into a confident, uncertain or
missing field. The printed words that the reader knows are data, in `words/`.
"""

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.reader import invoice_count, read_fields, read_table

__all__ = ["Layout", "invoice_count", "read_fields", "read_table"]
