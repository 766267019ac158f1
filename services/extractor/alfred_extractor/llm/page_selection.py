"""Chooses the pages that the LLM is shown."""

import io
from collections.abc import Sequence

from alfred_extractor.files.bundle import PagedDocument
from alfred_extractor.files.rotation import OrientedPage
from alfred_extractor.workers.protocol import PromptPages
from alfred_shared.contracts.fields import WantedField
from alfred_shared.text.normalise import plain

MAX_WORDS = 8000
MAX_PICTURES = 3
_PICTURE_SCALE = 2.0
_MIN_TERM_LETTERS = 4


def evidence_for(paper: PagedDocument, wanted: Sequence[WantedField]) -> PromptPages:
    """Return the first and last page, then those that mention the fields most, up to a budget."""
    terms = {
        term
        for field in wanted
        for term in plain(f"{field.name} {field.description}").split()
        if len(term) >= _MIN_TERM_LETTERS
    }
    ends = (paper.sheets[0], paper.sheets[-1])

    def relevance(sheet: OrientedPage) -> tuple[bool, int]:
        words = {word.text.lower().strip(":.,") for word in sheet.page.words}
        return any(sheet is end for end in ends), len(terms & words)

    chosen, budget, whole = [], MAX_WORDS, True
    for sheet in sorted(paper.sheets, key=relevance, reverse=True):
        whole = whole and len(sheet.page.words) <= budget
        if budget > 0:
            del sheet.page.words[budget:]
            budget -= len(sheet.page.words)
            chosen.append(sheet)
    scanned = [sheet.page.number for sheet in chosen if sheet.page.ocr][:MAX_PICTURES]
    pictures = []
    for number in sorted(scanned):
        if view := paper.views[number - 1]:
            view.image(_PICTURE_SCALE).save(buffer := io.BytesIO(), "JPEG", quality=80)
            pictures.append(buffer.getvalue())
    return PromptPages(sorted(chosen, key=lambda sheet: sheet.page.number), pictures, whole)
