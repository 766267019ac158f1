"""The words and form fields of a PDF page."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pymupdf

from alfred_extractor.files.legibility import is_legible
from alfred_extractor.files.page import Page, Widget, Word, enclose
from alfred_extractor.files.rotation import IDENTITY, OrientedPage, Transform
from alfred_shared.contracts.fields import Box
from alfred_shared.contracts.storable import UNSTORABLE
from alfred_shared.files.formats import damage_refused
from alfred_shared.files.pages import PdfPage

FEW_WORDS = 25
"""A scan may carry this many in a stamp, a header or a fax line."""
SCAN_SHARE = 0.5
MIN_PICTURE_WIDTH_SHARE = 0.3
MIN_PICTURE_HEIGHT = 12.0

# Ligatures are spelled out, and a glyph without a character is not passed off as its number.
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
_ASCENT, _DESCENT = 0.9, 0.25
_MAX_SLANT_DEGREES = 10
_BOLD_FONT = re.compile(r"bold|black|heavy|demi", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\x00-\x1f\u200b-\u200f\u2060\ufeff]")
_UNTICKED = (None, "", "Off", False)
_TICKED = (pymupdf.mupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)


def read_text_layer(view: PdfPage, number: int) -> OrientedPage:
    source = view.load()
    with damage_refused("PDF"):
        rect, rotation = source.rect, source.rotation
        # MuPDF's coordinates ignore /Rotate.
        size = (rect.height, rect.width) if rotation % 180 else (rect.width, rect.height)
        by_direction = _words_by_direction(source)
        direction = max(by_direction, key=lambda d: len(by_direction[d]), default=-rotation % 360)
        upright = Transform.within(-direction, *size) if direction else IDENTITY
        words = _turned(by_direction.pop(direction, []), upright)
        width, height = size[::-1] if direction % 180 else size
        sheet = OrientedPage(Page(number, width, height, words))
        if askew := (direction + rotation) % 360:
            sheet.turn = Transform.within(-askew, rect.width, rect.height)
        if not is_legible([word.text for word in words]):
            sheet.page.words, sheet.needs_ocr = [], True
        else:
            sheet.needs_ocr = len(words) < FEW_WORDS and _shows_more(source, len(words))
            _add_margin_text(sheet, by_direction, size, rotation)
        if source.first_widget:
            sheet.page.widgets = tuple(_widgets(source, upright))
    return sheet


def pictures_on(view: PdfPage) -> list[Box]:
    """Return the boxes of pictures wide enough for a letterhead, a footer or a table."""
    source = view.load()
    with damage_refused("PDF"):
        boxes = [box & source.rect for box in _picture_boxes(source)]
    least = MIN_PICTURE_WIDTH_SHARE * source.rect.width
    return [
        (box.x0, box.y0, box.x1, box.y1)
        for box in boxes
        if box.width >= least and box.height >= MIN_PICTURE_HEIGHT
    ]


def _picture_boxes(source: pymupdf.Page) -> list[pymupdf.Rect]:
    turn = source.rotation_matrix
    return [pymupdf.Rect(box) * turn for kind, box in source.get_bboxlog() if "-im" in kind]


def _shows_more(source: pymupdf.Page, words: int) -> bool:
    """Return whether the page is a scan, or has text drawn as outlines."""
    drawn = Counter(kind for kind, _ in source.get_bboxlog())
    pictured = sum(box.get_area() for box in _picture_boxes(source))
    if words:
        return bool(pictured > SCAN_SHARE * source.rect.get_area())
    return bool(pictured or drawn["fill-path"] or drawn["fill-text"])


def _words_by_direction(source: pymupdf.Page) -> dict[int, list[Word]]:
    """Group visible words by degrees clockwise, leaving out slanted text such as watermarks."""
    text = source.get_textpage(flags=_FLAGS)
    lines = {
        (block["number"], index): line
        for block in text.extractDICT()["blocks"]
        for index, line in enumerate(block.get("lines", ()))
    }
    found: dict[int, list[Word]] = defaultdict(list)
    seen = set()
    for left, top, right, bottom, spelled, block, index, _ in text.extractWORDS():
        line = lines.get((block, index))
        # Some programs embolden a word by printing it twice.
        place = (spelled, round(left / 2), round(top / 2))
        if not line or not line["spans"] or place in seen:
            continue
        seen.add(place)
        direction = 0 if line["dir"] == (1, 0) else _direction(*line["dir"])
        span = _span_at(line["spans"], (left + right) / 2)
        # Hidden text is a scanner's own OCR, of unknown quality, or meant to mislead.
        if direction is None or not span["alpha"]:
            continue
        size = span["size"]
        if direction == 0 and 0.6 * size < bottom - top < 2.2 * size:
            # Fonts disagree about their height; the baseline is the same for all.
            top, bottom = span["origin"][1] - _ASCENT * size, span["origin"][1] + _DESCENT * size
        bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(span["font"]))
        if not spelled.isprintable():
            spelled = _INVISIBLE.sub("", spelled).replace("\xad", "-")
        if spelled.strip():
            found[direction].append(Word(spelled, (left, top, right, bottom), size, bold))
    return found


def _direction(cos: float, sin: float) -> int | None:
    degrees = math.degrees(math.atan2(sin, cos))
    nearest = round(degrees / 90) * 90
    return nearest % 360 if abs(degrees - nearest) <= _MAX_SLANT_DEGREES else None


def _span_at(spans: list[dict[str, Any]], x: float) -> dict[str, Any]:
    for span in spans:
        if span["bbox"][0] <= x <= span["bbox"][2]:
            return span
    return spans[0]


def _turned(words: list[Word], turn: Transform) -> list[Word]:
    if turn != IDENTITY:
        for word in words:
            word.box = turn.box(word.box)
    return words


def _add_margin_text(
    sheet: OrientedPage,
    by_direction: dict[int, list[Word]],
    size: tuple[float, float],
    rotation: int,
) -> None:
    """Append sideways text below the page, apart from its lines. It often holds bank details."""
    if not by_direction:
        return
    margin = enclose(word.box for words in by_direction.values() for word in words)
    sheet.margin = Transform.within(rotation, *size).box(margin)
    foot = sheet.page.height
    for direction, words in by_direction.items():
        _, top, _, bottom = enclose(
            w.box for w in _turned(words, Transform.within(-direction, *size))
        )
        sheet.page.words += _turned(words, Transform(y=foot + 1 - top))
        foot += bottom - top + 1


def _widgets(source: pymupdf.Page, upright: Transform) -> Iterator[Widget]:
    for widget in source.widgets():
        value = widget.field_value
        hidden = widget.field_display == 1
        if value in _UNTICKED or hidden:
            continue
        if widget.field_type in _TICKED and value is True:
            value = "Yes"
        text = ", ".join(value) if isinstance(value, list) else str(value)
        label = widget.field_label or widget.field_name or ""
        # PyMuPDF returns a field's invalid bytes as lone surrogates, which cannot be encoded.
        label, text = (UNSTORABLE.sub("\ufffd", each) for each in (label, text))
        yield Widget(label, " ".join(text.split()), upright.box(tuple(widget.rect)))
