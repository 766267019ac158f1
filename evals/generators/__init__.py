"""Seeded invoices, printed by other people's generators and templates.

invoices = [make_invoice(LAYOUTS["dinbrief"], sender=2, index=index) for index in range(3)]
paths = render(LAYOUTS["dinbrief"], invoices)
printed_truth(LAYOUTS["dinbrief"], invoices[0], page_text(paths[0]))

An invoice is that of `examples.invoices`, so `dataclasses.replace` changes it, and `ubl_xml` and
`cii_xml` write it as an e-invoice.
"""

from evals.generators.facts import make_invoice, make_sender
from evals.generators.layouts import LAYOUTS, Layout
from evals.generators.rendering import render, scan, with_notes
from evals.generators.truth import page_text, printed_truth

__all__ = [
    "LAYOUTS",
    "Layout",
    "make_invoice",
    "make_sender",
    "page_text",
    "printed_truth",
    "render",
    "scan",
    "with_notes",
]
