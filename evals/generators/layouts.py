"""The third-party layouts, and what each can print."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Layout:
    name: str
    """The package's name, and that of its function in the driver."""
    driver: Literal["libraries.py", "templates.py", "node.cjs"]
    countries: tuple[str, ...]
    held_out: bool = False
    mixed_rates: bool = False
    line_discounts: bool = False
    untaxed: bool = False
    needs_due_date: bool = False
    whole_quantities: bool = False
    any_title: bool = False
    """It prints the title, labels and sums that it is given."""
    most_lines: int = 32
    lacks_column: str = ""
    """A column of the labels that its table does not print, or prints only with tax."""

    def country_of(self, sender: int) -> str:
        return self.countries[sender % len(self.countries)]


LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout("invoicegenerator", "libraries.py", ("IE", "GB", "US"), mixed_rates=True),
        Layout("larzpdf", "libraries.py", ("US", "GB")),
        Layout("dinbrief", "libraries.py", ("DE", "AT"), mixed_rates=True, line_discounts=True),
        Layout("billingyard", "templates.py", ("CZ",), mixed_rates=True, needs_due_date=True),
        Layout("gen_invoice", "templates.py", ("GB", "US", "IE")),
        Layout("pyinvoicer", "templates.py", ("GB", "IE"), untaxed=True),
        Layout("yinv", "templates.py", ("US", "GB", "IE")),
        Layout(
            "microinvoice", "node.cjs", ("FR", "DE", "NL", "GB", "ES", "IT"), most_lines=9,
            lacks_column="unit_price", any_title=True,
        ),
        Layout(
            "jspdf", "node.cjs", ("NL", "DE", "IT", "FR", "ES", "IE"), mixed_rates=True,
            any_title=True,
        ),
        Layout("swissqrbill", "node.cjs", ("CH",), most_lines=9, lacks_column="unit_price"),
        Layout(
            "erechnung", "libraries.py", ("DE",), held_out=True, mixed_rates=True,
            line_discounts=True, needs_due_date=True,
        ),
        Layout(
            "pyinvoice", "libraries.py", ("GB", "US", "IE"), held_out=True, whole_quantities=True,
        ),
        Layout("invoicepy", "templates.py", ("IE", "GB"), held_out=True, mixed_rates=True),
        Layout("brena", "templates.py", ("PL",), held_out=True, mixed_rates=True),
        Layout(
            "pdf_invoice", "node.cjs", ("FR", "DE", "NL", "GB", "ES", "US"), held_out=True,
            mixed_rates=True, needs_due_date=True, lacks_column="line_total",
        ),
    )
}  # fmt: skip
