"""Previews of a document. This module is also the entry point of the renderer's worker."""

import codecs
import json
from collections.abc import Callable, Sequence

from alfred_gateway.cell_boxes import Line, lines_of, locate
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.review import ScannedPage
from alfred_shared.errors import Refused
from alfred_shared.files.containers import parts_of
from alfred_shared.files.pages import PageView, PageWord, open_pages
from alfred_shared.workers.child import serve_jobs

MAX_MEMORY_GIB = 3
MAX_TEXT_BYTES = 200_000
MAX_WORDS = 5000
MAX_SEARCHED_PAGES = 100
PIXELS_ACROSS = 1400

Preview = Callable[[bytes, int], bytes]
"""Takes a document and a page number, and returns the body of the HTTP response."""


def outline(data: bytes, _: int, scans: Sequence[ScannedPage] = ()) -> bytes:
    """Return each page's size and turn or, for a document without pages, its text."""
    sizes = [page.size for page in open_pages(data)]
    raw = b"" if sizes else b"\n".join(p.data for p in parts_of("", data) if not p.problem)
    encoding = "utf-16" if raw[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
    text = None if sizes else raw[:MAX_TEXT_BYTES].decode(encoding, "replace")
    turns = {scan.page: scan.turn for scan in scans if scan.turn}
    found = {"pages": sizes, "turns": turns, "text": text, "truncated": len(raw) > MAX_TEXT_BYTES}
    return json.dumps(found).encode()


def picture(data: bytes, number: int, scale: int = 1) -> bytes:
    page = _page(data, number)
    return page.png(scale * PIXELS_ACROSS / page.size[0])


def words(data: bytes, number: int, scans: Sequence[ScannedPage] = ()) -> bytes:
    found = [word for line in _lines(_page(data, number), number, scans) for word in line]
    return json.dumps([word._asdict() for word in found[:MAX_WORDS]]).encode()


def cells(data: bytes, _: int, tables: dict[str, Json], scans: Sequence[ScannedPage] = ()) -> bytes:
    """Return the page and box of the tables' rows and cells, by their pointers into the fields."""
    pages = enumerate(open_pages(data)[:MAX_SEARCHED_PAGES], 1)
    lines = [Line(n, words) for n, page in pages for words in _lines(page, n, scans)]
    found = {
        own + at: box for own, rows in tables.items() for at, box in locate(rows, lines).items()
    }
    return json.dumps(found).encode()


def _lines(page: PageView, number: int, scans: Sequence[ScannedPage]) -> list[list[PageWord]]:
    """Return the lines that OCR found on the page, or else those of its text layer."""
    if scan := next((scan for scan in scans if scan.page == number), None):
        return [[PageWord(*word) for word in line] for line in scan.lines]
    return lines_of(page.words()[:MAX_WORDS])


def _page(data: bytes, number: int) -> PageView:
    pages = open_pages(data)
    if not 1 <= number <= len(pages):
        raise Refused("unknown_page", f"The document has no page {number}.")
    return pages[number - 1]


if __name__ == "__main__":
    serve_jobs(lambda job, _: job(), MAX_MEMORY_GIB)
