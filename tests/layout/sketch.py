"""Pages drawn as text.

Two spaces part cells, `^` enlarges one, a line `~` jumps to the footer, and a line `=` ends a page.
"""

import re
import textwrap

from alfred_extractor.files.page import Page, Word
from alfred_extractor.layout.reader import read_fields
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS

LETTER, HEIGHT, PITCH, MARGIN, FOOTER = 5.0, 10.5, 13.0, 40.0, 750.0


def sketch(text, *, ocr=False, confidence=1.0):
    sheets = re.split(r"^=$", textwrap.dedent(text).strip("\n"), flags=re.MULTILINE)
    return [
        Page(number, 595, 842, list(_words(sheet, confidence)), ocr)
        for number, sheet in enumerate(sheets, 1)
    ]


def _words(sheet, confidence):
    top = MARGIN
    for line in sheet.split("\n"):
        top = max(top, FOOTER) if line == "~" else top + PITCH
        for cell in re.finditer(r"\S+(?: \S+)*", "" if line == "~" else line):
            large = cell[0].startswith("^")
            grow = 3 if large else 0
            for word in re.finditer(r"[^ ^]+", cell[0]):
                left = MARGIN + LETTER * (cell.start() + word.start() - large)
                box = (left, top - grow, left + LETTER * len(word[0]), top + HEIGHT + grow)
                yield Word(word[0], box, 9 + 2 * grow, large, confidence)


def wanted(*names):
    """Fields by name: `name`, `name:type`, or one of the invoice's own."""
    known = {field.name: field for field in (*INVOICE_FIELDS, ADJUSTMENTS)}
    parts = (name.partition(":") for name in names)
    return [
        known[name] if name in known and not kind else WantedField(name=name, type=kind or "text")
        for name, _, kind in parts
    ]


def read(text, *names, locale=None, **how):
    return read_fields(sketch(text, **how), wanted(*names), locale)


def read_one(text, name, **how):
    return next(iter(read(text, name, **how).values()))
