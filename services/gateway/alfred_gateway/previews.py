"""Previews of a document. This module is also the entry point of the renderer's worker."""

import codecs
import json
from collections.abc import Callable

from alfred_shared.errors import Refused
from alfred_shared.files.containers import parts_of
from alfred_shared.files.pages import PageView, open_pages
from alfred_shared.workers.child import serve_jobs

MAX_MEMORY_GIB = 3
MAX_TEXT_BYTES = 200_000
MAX_WORDS = 5000
PIXELS_ACROSS = 1400

Preview = Callable[[bytes, int], bytes]
"""Takes a document and a page number, and returns the body of the HTTP response."""


def outline(data: bytes, _: int) -> bytes:
    """Return the size of each page or, for a document without pages, its text."""
    sizes = [page.size for page in open_pages(data)]
    raw = b"" if sizes else b"\n".join(p.data for p in parts_of("", data) if not p.problem)
    encoding = "utf-16" if raw[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
    text = None if sizes else raw[:MAX_TEXT_BYTES].decode(encoding, "replace")
    found = {"pages": sizes, "text": text, "truncated": len(raw) > MAX_TEXT_BYTES}
    return json.dumps(found).encode()


def picture(data: bytes, number: int) -> bytes:
    page = _page(data, number)
    return page.png(PIXELS_ACROSS / page.size[0])


def words(data: bytes, number: int) -> bytes:
    found = _page(data, number).words()[:MAX_WORDS]
    return json.dumps([word._asdict() for word in found]).encode()


def _page(data: bytes, number: int) -> PageView:
    pages = open_pages(data)
    if not 1 <= number <= len(pages):
        raise Refused("unknown_page", f"The document has no page {number}.")
    return pages[number - 1]


if __name__ == "__main__":
    serve_jobs(lambda job, _: job(), MAX_MEMORY_GIB)
