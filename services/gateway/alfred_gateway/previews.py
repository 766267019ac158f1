"""What a person is shown of a document. These functions run in the renderer's process."""

import codecs
import json
from collections.abc import Callable

from alfred_shared.errors import Refused
from alfred_shared.files.formats import parts_of
from alfred_shared.files.pages import PageView, open_pages

MAX_TEXT_BYTES = 200_000
MAX_WORDS = 5000
PIXELS_ACROSS = 1400

Preview = Callable[[bytes, int], bytes]
"""From a document and a page's number to the body of a reply."""


def outline(data: bytes, _: int) -> bytes:
    """The size of each page or, where there are none, the text."""
    sizes = [page.size for page in open_pages(data)]
    raw = b"" if sizes else b"\n".join(part.data for part in parts_of("", data))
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
