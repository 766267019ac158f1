"""Invoices whose item table is set in a random house style, with their true rows."""

import random
import textwrap
from dataclasses import dataclass
from decimal import Decimal

from alfred_extractor.files.page import Page, Word

HEIGHT, LETTER, PITCH, FOOT = 10.0, 4.4, 11.5, 700
HEADINGS = (
    ("Pos.", "Art.-Nr.", "Bezeichnung", "Menge", "Einheit", "Einzelpreis", "USt.", "Gesamt"),
    ("#", "SKU", "Description", "Qty", "Unit", "Unit price", "VAT", "Amount"),
    ("N°", "Réf.", "Désignation", "Qté", "Unité", "P.U. HT", "TVA", "Montant HT"),
    ("Nr.", "Code", "Omschrijving", "Aantal", "Eenheid", "Prijs", "Btw", "Totaal"),
)
SUMS = (
    ("Übertrag", "Summe netto", "MwSt. 20 %", "Rechnungsbetrag"),
    ("Carried forward", "Subtotal", "VAT 20%", "Total"),
    ("À reporter", "Total HT", "TVA 20 %", "Total TTC"),
    ("Transport", "Subtotaal", "Btw 20%", "Te betalen"),
)
WIDTHS = (24, 50, 165, 44, 44, 66, 38, 72)
WORDS = "steel bracket left cable 2,5 mm blue 12 V service kit large with cover oak M8 500 ml set"
TEXT = 2


@dataclass
class Style:
    language: int
    columns: list[int]
    heading_side: str
    figure_side: str
    level: str
    """Where the figures stand beside a wrapped description."""
    padding: float
    repeats_header: bool
    carries: bool
    grouping: str
    point: str

    def money(self, value):
        return f"{value:,.2f}".translate({44: self.grouping, 46: self.point})


def _style(chance):
    columns = [c for c in range(8) if c in (2, 3, 5, 7) or chance.random() < 0.5]
    if chance.random() < 0.3:
        columns.sort(key=lambda column: {3: 0.4, 4: 0.5}.get(column, column))
    level = chance.choice(["top", "top", "middle", "bottom"])
    return Style(
        chance.randrange(4),
        columns,
        chance.choice(["same", "same", "left", "centre"]),
        chance.choice(["right", "right", "left", "centre"]),
        level,
        chance.choice([0, 4, 9] if level == "top" else [4, 9]),
        chance.random() < 0.7,
        chance.random() < 0.5,
        *chance.choice([(".", ","), (",", "."), (" ", ","), ("'", "."), ("", ",")]),
    )


class _Paper:
    def __init__(self, style):
        self.style, self.pages, self.top = style, [], 0.0
        self.turn()

    def turn(self):
        self.pages.append(Page(len(self.pages) + 1, 595, 842, []))
        self.put("Invoice 2025-117 of 14.03.2025", 40, 50)
        self.put("Tools Direct Ltd, 5 Forge Lane, Derby DE1 3AH, Tel. 01332 555 010", 40, 790)
        self.put(f"Page {len(self.pages)}", 500, 790)
        self.top = 110.0

    def put(self, text, left, top):
        for word in text.split():
            box = (left, top, left + LETTER * len(word), top + HEIGHT)
            self.pages[-1].words.append(Word(word, box, 9))
            left = box[2] + 2.5

    def cell(self, text, column, top, side=None):
        columns = self.style.columns
        left = 40 + sum(WIDTHS[c] for c in columns[: columns.index(column)])
        spare = WIDTHS[column] - 9 - LETTER * len(text) + (LETTER - 2.5) * text.count(" ")
        side = side or ("left" if column in (0, 1, 2, 4) else self.style.figure_side)
        self.put(text, left + spare * {"left": 0, "centre": 0.5, "right": 1}[side], top)

    def header(self):
        side = None if self.style.heading_side == "same" else self.style.heading_side
        for column in self.style.columns:
            self.cell(HEADINGS[self.style.language][column], column, self.top, side)
        self.top += PITCH + 5

    def total(self, kind, value):
        self.put(SUMS[self.style.language][kind], 220, self.top)
        self.cell(self.style.money(value), 7, self.top)
        self.top += PITCH + 3

    def item(self, cells, lines):
        drop = {"top": 0, "middle": 0.5, "bottom": 1}[self.style.level] * PITCH * (len(lines) - 1)
        for index, line in enumerate(lines):
            self.cell(line, TEXT, self.top + index * PITCH)
        for column in set(self.style.columns) - {TEXT}:
            self.cell(cells[column], column, self.top + drop)
        self.top += len(lines) * PITCH + self.style.padding


def typeset(seed, count):
    """The pages, the rows as they should be read, and the total."""
    chance = random.Random(seed)
    style = _style(chance)
    paper, rows, net = _Paper(style), [], Decimal(0)
    paper.header()
    for number in range(1, count + 1):
        if paper.top > FOOT:
            _next_page(paper, net)
        text = " ".join(
            ["Widget", *chance.choices(WORDS.split(), k=chance.choice([1, 2, 3, 8, 14])), "grey"]
        )
        quantity, price = (
            chance.choice([1, 1, 2, 5, 40]),
            Decimal(chance.randrange(50, 200000)) / 100,
        )
        amount = quantity * price
        figures = (str(quantity), "pcs", style.money(price), "20%", style.money(amount))
        paper.item((str(number), f"A-{number + 100}", "", *figures), textwrap.wrap(text, 33))
        rows.append((text, Decimal(quantity), price, amount))
        net += amount
    paper.top += 8
    tax = (net / 5).quantize(Decimal("0.01"))
    for kind, value in enumerate((net, tax, net + tax), 1):
        paper.total(kind, value)
    return paper.pages, rows, net + tax


def _next_page(paper, net):
    if paper.style.carries:
        paper.total(0, net)
    paper.turn()
    if paper.style.repeats_header:
        paper.header()
    if paper.style.carries:
        paper.total(0, net)
