"""The labels of a generated document: those of its facts that are found on its pages."""

import re
from datetime import date
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import Any

import pymupdf
from babel.dates import format_date
from babel.numbers import get_currency_symbol

from evals.generators.layouts import Layout
from evals.generators.rendering import locale_of
from evals.values import letters_and_digits
from examples.invoices.facts import Invoice, Line

_DATE_PATTERNS = ("y-MM-dd", "dd.MM.y", "MM/dd/y", "long", "medium", "d MMM y", "MMM d y")


def page_text(pdf: Path) -> str:
    """Return the text of all pages."""
    with pymupdf.open(pdf) as document:
        return "\n".join(page.get_text() for page in document.pages())


def printed_truth(layout: Layout, invoice: Invoice, text: str) -> dict[str, Any]:
    """Return the true values. A fact that is not printed is None, or left out if it is derivable.

    Raise ValueError if the page lacks a fact that every layout prints: its driver is broken.
    """
    seller, locale, compact = invoice.seller, locale_of(invoice.seller), letters_and_digits(text)

    def words(value: str) -> str | None:
        return value if value and letters_and_digits(value) in compact else None

    def day(value: date | None) -> str | None:
        styles = product(_DATE_PATTERNS, (locale, seller.language))
        printed = value and any(words(format_date(value, *style)) for style in styles)
        return str(value) if printed else None

    def number(value: Decimal) -> str | None:
        whole, _, fraction = f"{abs(value):,.2f}".partition(".")
        fraction = fraction.rstrip("0")
        end = rf"[.,]{fraction}0*" if fraction else r"(?:[.,]0+)?"
        pattern = r"(?<![\d.,])" + whole.replace(",", r"[\s.,'’]?") + end + r"(?![.,]?\d)"
        return str(value) if re.search(pattern, text) else None

    def row(line: Line) -> dict[str, str]:
        cells = {
            "description": words(line.description),
            "quantity": number(line.quantity),
            "unit_price": number(line.unit_price),
            "line_total": number(line.total),
        }
        return {name: cell for name, cell in cells.items() if cell and name != layout.lacks_column}

    always = {
        "invoice_number": words(invoice.number),
        "invoice_date": day(invoice.issued),
        "seller_name": words(seller.name),
        "buyer_name": words(invoice.buyer.name),
        "total_amount": number(invoice.total),
    }
    if missing := [name for name, value in always.items() if value is None]:
        raise ValueError(f"Invoice {invoice.number} of {seller.name} lacks {', '.join(missing)}")
    signs = (invoice.currency, get_currency_symbol(invoice.currency, locale))
    sums = {"net_amount": number(invoice.net), "tax_amount": invoice.tax and number(invoice.tax)}
    # A line at its full amount, with its discount below, can be read as one row or as two.
    discounted = (it for it in invoice.lines if it.total != it.quantity * it.unit_price)
    one_reading = not any(number(it.quantity * it.unit_price) for it in discounted)
    return {
        **always,
        **{name: value for name, value in sums.items() if value},
        "due_date": day(invoice.due),
        "seller_vat_id": words(seller.vat_id),
        "iban": words(seller.iban),
        "currency": invoice.currency if any(sign in text for sign in signs) else None,
        **({"line_items": [row(line) for line in invoice.lines]} if one_reading else {}),
    }
