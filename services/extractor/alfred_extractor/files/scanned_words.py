"""Keeps what OCR found, so that a person can click a scan's words."""

import math

from alfred_extractor.files.grouping import Grouping
from alfred_extractor.files.page import group_lines
from alfred_extractor.files.rotation import OrientedPage
from alfred_shared.contracts.review import ScannedPage, scanned_pages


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


def _as_seen(sheet: OrientedPage, number: int) -> ScannedPage:
    lines = [
        [(word.text, sheet.as_seen(word.box)) for phrase in line.phrases for word in phrase.words]
        for line in group_lines(sheet.page.words)
    ]
    turn = round(math.atan2(sheet.turn.sin, sheet.turn.cos) / (math.pi / 2)) % 4
    return ScannedPage(document=sheet.document, page=number, turn=turn, lines=lines)
