"""Keeps what OCR found, so that a person can click a scan's words and a lesson needs no OCR."""

import math

from alfred_extractor.files.bundle import Bundle
from alfred_extractor.files.grouping import Grouping
from alfred_extractor.files.page import Word, group_lines
from alfred_extractor.files.rotation import OrientedPage, Transform
from alfred_shared.contracts.review import ScannedPage, UprightPage, scanned_pages


def scanned_words(found: Grouping) -> bytes | None:
    """Return the pages on which OCR read anything, as `scanned_pages` encodes them."""
    papers = (*(paper for group in found.groups for paper in group.papers), *found.rest)
    pages = [
        _as_seen(sheet, sheet.number)
        for paper in papers
        for sheet in paper.sheets
        # Only a text layer gives a font size.
        if sheet.number and not all(word.size for word in sheet.page.words)
    ]
    return scanned_pages().dump_json(pages) if pages else None


def restore_words(bundle: Bundle, stored: bytes) -> None:
    """Give the bundle's pages the words that `scanned_words` returned for the same files."""
    pages = {(p.document, p.page): p.upright for p in scanned_pages().validate_json(stored)}
    for sheet in (sheet for paper in bundle.papers for sheet in paper.sheets):
        if upright := pages.get((sheet.document, sheet.number or 0)):
            page = sheet.page
            page.width, page.height = upright.size
            page.words, page.ocr = [Word(*word) for word in upright.words], upright.is_picture
            sheet.turn = Transform(*upright.transform)
            sheet.needs_ocr = sheet.has_wide_picture = False


def _as_seen(sheet: OrientedPage, number: int) -> ScannedPage:
    lines = [
        [(word.text, sheet.as_seen(word.box)) for phrase in line.phrases for word in phrase.words]
        for line in group_lines(sheet.page.words)
    ]
    turn = round(math.atan2(sheet.turn.sin, sheet.turn.cos) / (math.pi / 2)) % 4
    upright = UprightPage(
        size=(sheet.page.width, sheet.page.height),
        transform=sheet.turn,
        words=[(w.text, w.box, w.size, w.bold, w.confidence) for w in sheet.page.words],
        is_picture=sheet.page.ocr,
    )
    return ScannedPage(
        document=sheet.document, page=number, turn=turn, lines=lines, upright=upright
    )
