"""An invoice as a PDF with a text layer."""

import textwrap
from decimal import Decimal
from functools import cache

import pymupdf
from stdnum import iban

from examples.invoices.facts import Invoice, Line
from examples.invoices.styles import make_style

_WIDTH, _HEIGHT = 595, 842
_LAST_ROW_Y = 730
_TOTALS_HEIGHT = 110
_FOOTER_Y = 782
_WRAP_AT = 36
_COLUMN_WIDTHS = {"position": 28, "quantity": 48, "unit_price": 68, "tax_rate": 44}
_TOTAL_WIDTH = 76
_GUTTER = 10


@cache
def _font(name: str) -> pymupdf.Font:
    return pymupdf.Font(name)


def text_pdf(invoice: Invoice) -> bytes:
    """About 20 rows fit the first page and 35 each later one."""
    return _Printer(invoice).print()


class _Printer:
    def __init__(self, invoice: Invoice) -> None:
        self.invoice = invoice
        self.style = make_style(invoice.layout, invoice.seller.language)
        self.words = self.style.words
        self.left, self.right = self.style.margin, _WIDTH - self.style.margin
        self.step = self.style.size * 1.4
        self.sheets: list[tuple[pymupdf.TextWriter, list[float]]] = []
        self.y = 0.0

    def print(self) -> bytes:
        self._new_page()
        self._letterhead()
        self._details()
        self._table()
        self._totals()
        document = pymupdf.open()
        for number, (writer, rules) in enumerate(self.sheets, 1):
            self.writer = writer
            self._footer(number)
            page = document.new_page(width=_WIDTH, height=_HEIGHT)
            writer.write_text(page)
            for y in rules:
                page.draw_line((self.left, y), (self.right, y), width=0.5)
        return bytes(document.tobytes(deflate=True, no_new_id=True))

    def _put(
        self,
        x: float,
        y: float,
        text: str,
        *,
        bold: bool = False,
        size: float = 0,
        end: bool = False,
    ) -> None:
        font, size = _font(self.style.fonts[bold]), size or self.style.size
        if text:
            x -= font.text_length(text, size) if end else 0
            self.writer.append((x, y), text, font=font, fontsize=size)

    def _new_page(self) -> None:
        self.writer = pymupdf.TextWriter((0, 0, _WIDTH, _HEIGHT))
        self.rules: list[float] = [_FOOTER_Y - 12]
        self.sheets.append((self.writer, self.rules))
        self.y = 70

    def _letterhead(self) -> None:
        seller, buyer, end = self.invoice.seller, self.invoice.buyer, self.style.name_on_right
        x = self.right if end else self.left
        self._put(x, 66, seller.name, bold=True, size=15, end=end)
        self._put(x, 82, seller.street, end=end)
        self._put(x, 82 + self.step, f"{seller.postcode} {seller.town}", end=end)
        if self.words["to"]:
            self._put(self.left, 150, self.words["to"] + self.style.colon, bold=True)
        else:
            back = f"{seller.name} · {seller.street} · {seller.postcode} {seller.town}"
            self._put(self.left, 148, back, size=6.5)
        for row, text in enumerate((buyer.name, buyer.street, f"{buyer.postcode} {buyer.town}")):
            self._put(self.left, 166 + row * self.step, text)

    def _details(self) -> None:
        invoice, style, words = self.invoice, self.style, self.words
        credit = invoice.credit_note
        details = [
            (words["credit_number" if credit else "number"], invoice.number),
            ("Datum" if credit and style.german else words["date"], style.day(invoice.issued)),
            (words["due"], style.day(invoice.due) if invoice.due else ""),
            (words["order"], invoice.order_number),
        ]
        self._put(self.left, 256, words["credit" if credit else "invoice"], bold=True, size=17)
        for index, (label, value) in enumerate(pair for pair in details if pair[1]):
            if style.arrangement == "strip":
                x = self.left + index * (self.right - self.left) / len(details)
                self._put(x, 284, label, bold=True)
                self._put(x, 284 + self.step, value)
            elif style.arrangement == "below":
                self._put(self.left, 280 + index * self.step, f"{label}: {value}")
            else:
                self._put(350, 166 + index * self.step, label + style.colon)
                self._put(self.right, 166 + index * self.step, value, end=True)
        self.y = {"beside": 296, "strip": 332, "below": 352}[style.arrangement]

    def _row(self, cells: dict[str, str], *, bold: bool = False) -> None:
        widths = {**_COLUMN_WIDTHS, "line_total": _TOTAL_WIDTH}
        free = self.right - self.left - sum(widths.get(name, 0) for name in self.style.columns)
        x = self.left
        for name in self.style.columns:
            width, text = widths.get(name, free), cells.get(name, "")
            if name == "position":
                self._put(x, self.y, text, bold=bold)
            elif name == "description":
                self._put(x + (_GUTTER if x > self.left else 0), self.y, text, bold=bold)
            else:
                self._put(x + width, self.y, text, bold=bold, end=True)
            x += width
        self.y += self.step

    def _heading(self) -> None:
        self._row(self.words, bold=True)
        self.rules.append(self.y - self.step + 4)
        self.y += 5

    def _table(self) -> None:
        self._heading()
        so_far = Decimal()
        for position, line in enumerate(self.invoice.lines, 1):
            if self.y > _LAST_ROW_Y - self.step:
                self._turn_page(so_far)
            self._item(position, line)
            so_far += line.total

    def _turn_page(self, so_far: Decimal) -> None:
        carried = {"description": self.words["carried"], "line_total": self.style.figure(so_far)}
        if self.style.carries_over:
            self._row(carried, bold=True)
        self._new_page()
        self._heading()
        if self.style.carries_over:
            self._row(carried, bold=True)

    def _item(self, position: int, line: Line) -> None:
        first, *rest = textwrap.wrap(line.description, _WRAP_AT)
        figure = self.style.figure
        self._row(
            {
                "position": str(position),
                "description": first,
                "quantity": figure(line.quantity),
                "unit_price": figure(line.unit_price),
                "tax_rate": f"{figure(line.tax_rate)} %",
                "line_total": figure(line.total),
            }
        )
        for text in rest:
            self._row({"description": text})
        self.y += 3

    def _totals(self) -> None:
        invoice, words = self.invoice, self.words
        if self.y > _FOOTER_Y - 20 - _TOTALS_HEIGHT:
            self._new_page()
        self.rules.append(self.y - 6)
        taxes = [(f"{words['tax']} {rate} %", tax) for rate, (_, tax) in invoice.taxes.items()]
        sums = [(words["net"], invoice.net), *taxes, (words["total"], invoice.total)]
        for index, (label, amount) in enumerate(sums, 1):
            self.y += self.step
            bold, text = index == len(sums), self.style.money(amount, invoice.currency)
            self._put(340, self.y, label + self.style.colon, bold=bold)
            self._put(self.right, self.y, text, bold=bold, end=True)
        if invoice.terms:
            self._put(self.left, self.y + 2 * self.step, f"{words['terms']}: {invoice.terms}")
        self._put(self.left, self.y + 3.5 * self.step, words["thanks"])

    def _footer(self, number: int) -> None:
        seller = self.invoice.seller
        columns = (
            (seller.name, f"{seller.street}, {seller.postcode} {seller.town}"),
            (f"IBAN: {iban.format(seller.iban)}", f"{self.words['vat_id']}: {seller.vat_id}"),
        )
        for column, texts in enumerate(columns):
            for row, text in enumerate(texts):
                self._put(self.left + column * 210, _FOOTER_Y + row * 11, text, size=8)
        page = self.words["page"].format(number, len(self.sheets))
        self._put(self.right, _FOOTER_Y + 24, page, size=8, end=True)
