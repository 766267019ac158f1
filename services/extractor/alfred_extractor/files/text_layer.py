"""The words, form fields and QR codes that a person sees on a PDF page."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import pymupdf

from alfred_extractor.files.legibility import is_legible
from alfred_extractor.files.page import Page, Widget, Word, enclose
from alfred_extractor.files.painting import Painting, read_painting
from alfred_extractor.files.qr_codes import codes_on
from alfred_extractor.files.rotation import IDENTITY, OrientedPage, Transform
from alfred_extractor.files.stamps import is_note, without_stamps
from alfred_extractor.files.strikes import lines_among, without_struck
from alfred_extractor.files.visibility import MIN_CONTRAST, PaintedWord, visible
from alfred_shared.contracts.fields import Box
from alfred_shared.contracts.storable import UNSTORABLE
from alfred_shared.files.formats import damage_refused
from alfred_shared.files.pages import PdfPage

FEW_WORDS = 25
"""A scan may carry this many in a stamp, a header or a fax line."""
SCAN_SHARE = 0.5
MIN_PICTURE_WIDTH_SHARE = 0.3
MIN_PICTURE_HEIGHT = 12.0
MIN_SIZE = 2.2
"""Nobody reads print of fewer points than this."""

_NOTES = (pymupdf.mupdf.PDF_ANNOT_STAMP, pymupdf.mupdf.PDF_ANNOT_FREE_TEXT)
_STRIKE_MARK = "\u0336"
_ASCENT, _DESCENT = 0.9, 0.25
_MAX_SLANT_DEGREES = 10
_BOLD_FONT = re.compile(r"bold|black|heavy|demi", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\x00-\x1f\u200b-\u200f\u2060\ufeff]")
_TEX_FONT = re.compile(r"\b(CM[A-Z]+|LM[A-Z][A-Za-z]+)\d")
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚¸", "\u0301\u0308\u0302\u0303\u030c\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(rf"([{''.join(_ACCENTS)}])([^\W\d])")
_UNTICKED = (None, "", "Off", False)
_TICKED = (pymupdf.mupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)


def read_text_layer(view: PdfPage, number: int) -> OrientedPage:
    source = view.load()
    with damage_refused("PDF"):
        rect, rotation = source.rect, source.rotation
        # MuPDF's coordinates ignore /Rotate.
        size = (rect.height, rect.width) if rotation % 180 else (rect.width, rect.height)
        painting = read_painting(source)
        by_direction = _words_by_direction(source, painting)
        direction = max(by_direction, key=lambda d: len(by_direction[d]), default=-rotation % 360)
        upright = Transform.within(-direction, *size) if direction else IDENTITY
        words = _turned(by_direction.pop(direction, []), upright)
        words = without_struck(words, lines_among(painting.shapes, words, source, upright))
        words = without_stamps(words)
        width, height = size[::-1] if direction % 180 else size
        sheet = OrientedPage(Page(number, width, height, words))
        if askew := (direction + rotation) % 360:
            sheet.turn = Transform.within(-askew, rect.width, rect.height)
        if not is_legible([word.text for word in words]):
            sheet.page.words, sheet.needs_ocr = [], True
        else:
            sheet.needs_ocr = len(words) < FEW_WORDS and _shows_more(source, len(words))
            _add_margin_text(sheet, by_direction, size, rotation)
        pictures = (shape.box for shape in painting.shapes if shape.colour is None)
        least = MIN_PICTURE_WIDTH_SHARE * rect.width
        sheet.has_wide_picture = any(max(b[2] - b[0], b[3] - b[1]) >= least for b in pictures)
        if not sheet.needs_ocr:
            sheet.page.codes = codes_on(source, painting.shapes, words)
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


def _words_by_direction(source: pymupdf.Page, painting: Painting) -> dict[int, list[Word]]:
    """Group the sender's visible words by degrees clockwise."""
    painted = visible(source, list(_painted_words(painting)), painting.shapes)
    found: dict[int, list[Word]] = defaultdict(list)
    seen = set()
    for word, _, _, direction in _without_notes(source, painted):
        # Some programs embolden a word by printing it twice.
        place = (word.text, round(word.box[0] / 2), round(word.box[1] / 2))
        if place not in seen:
            seen.add(place)
            found[direction].append(word)
    return found


def _painted_words(painting: Painting) -> Iterator[PaintedWord]:
    """Yield the words, leaving out slanted text such as watermarks, and tiny or unpainted text."""
    for place, words in groupby(painting.words, key=itemgetter(5, 6)):
        order, line = painting.lines.get(place, (0, {}))
        spans = line.get("spans")
        if not spans or (direction := _direction(*line["dir"])) is None:
            continue
        euros = [span["bbox"] for span in spans if _is_euro_font(span["font"])]
        for left, top, right, bottom, spelled, _, _, _ in words:
            if euros and any(left < (box[0] + box[2]) / 2 < right for box in euros):
                spelled = spelled.replace("e", "€", 1)
            span = spans[0] if len(spans) == 1 else _span_at(spans, (left + right) / 2)
            size = span["size"]
            is_tiny = size < MIN_SIZE and min(right - left, bottom - top) < 1.5 * MIN_SIZE
            # Hidden text is a scanner's own OCR, of unknown quality, or meant to mislead.
            if is_tiny or span["alpha"] < MIN_CONTRAST:
                continue
            if direction == 0 and 0.6 * size < bottom - top < 2.2 * size:
                # Fonts disagree about their height; the baseline is the same for all.
                baseline = span["origin"][1]
                top, bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
            if not spelled.isascii() and _TEX_FONT.search(span["font"]):
                spelled = _LOOSE_ACCENT.sub(_accented, spelled)
            if not spelled.isprintable():
                spelled = _INVISIBLE.sub("", spelled).replace("\xad", "-").replace("\x80", "€")
            if spelled.strip() and _STRIKE_MARK not in spelled:
                bold = _is_bold(span["font"], span["flags"])
                word = Word(spelled, (left, top, right, bottom), size, bold)
                yield word, order, span["color"], direction


def _accented(match: re.Match[str]) -> str:
    """Return the letter with the accent that TeX's own fonts set before it."""
    return unicodedata.normalize("NFC", match[2].replace("\u0131", "i") + _ACCENTS[match[1]])


@lru_cache(maxsize=256)
def _is_euro_font(font: str) -> bool:
    """Return whether it is one of LaTeX's eurosym fonts, whose "e" is the euro sign."""
    return re.search(r"fey[mb][rol]", font, re.IGNORECASE) is not None


@lru_cache(maxsize=256)
def _is_bold(font: str, flags: int) -> bool:
    return bool(flags & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(font))


def _without_notes(source: pymupdf.Page, words: list[PaintedWord]) -> list[PaintedWord]:
    """Return the words less those of stamp annotations and of typed notes."""
    for annotation in source.annots(_NOTES) if source.first_annot else ():
        own = annotation.get_text("words")
        text = " ".join(word[4] for word in own)
        if annotation.type[0] == pymupdf.mupdf.PDF_ANNOT_STAMP or is_note(text):
            noted, area = {word[4] for word in own}, annotation.rect
            words = [w for w in words if not (w[0].text in noted and area.intersects(w[0].box))]
    return words


@lru_cache(maxsize=64)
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
