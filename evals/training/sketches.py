"""Pages drawn as text, and the gallery of such drawings.

Two spaces part cells, `^` enlarges one, a line `~` jumps to the footer, and a line `=` ends a page.
"""

import re
import textwrap
import tomllib
from collections.abc import Iterator
from pathlib import Path

from alfred_extractor.files.page import Page, Word
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from evals.command import Json

GALLERY = Path(__file__).parents[2] / "tests" / "layout" / "gallery"
COLUMNS = ("description", "quantity", "unit_price", "line_total")
LETTER, HEIGHT, PITCH, MARGIN, FOOTER = 5.0, 10.5, 13.0, 40.0, 750.0


def sketch(text: str, *, ocr: bool = False, confidence: float = 1.0) -> list[Page]:
    sheets = re.split(r"^=$", textwrap.dedent(text).strip("\n"), flags=re.MULTILINE)
    return [
        Page(number, 595, 842, list(_words(sheet, confidence)), ocr)
        for number, sheet in enumerate(sheets, 1)
    ]


def _words(sheet: str, confidence: float) -> Iterator[Word]:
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


def wanted(*names: str) -> list[WantedField]:
    """Return fields by name: `name`, `name:type`, or one of the invoice's own."""
    known = {field.name: field for field in (*INVOICE_FIELDS, ADJUSTMENTS)}
    return [
        known[name]
        if name in known and not kind
        else WantedField.model_validate({"name": name, "type": kind or "text"})
        for name, _, kind in (name.partition(":") for name in names)
    ]


def gallery() -> Iterator[tuple[Path, str, Json, str]]:
    """Yield the file, title, true values and drawing of each document."""
    for path in sorted(GALLERY.glob("*.txt")):
        for entry in re.split(r"^#### ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            title, _, rest = entry.partition("\n")
            facts, _, drawing = rest.partition("\n----\n")
            yield path, title, tomllib.loads(facts), drawing
