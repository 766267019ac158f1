"""Plain text as a page in a fixed-width font, so that it is read like any other."""

import re

from alfred_extractor.files.page import Page, Word
from alfred_shared.errors import Refused

MAX_TEXT_BYTES = 2**20
_CHARACTER_WIDTH, _SIZE, _LINE_HEIGHT = 5.0, 10.0, 13.0
_MIN_WIDTH, _MIN_HEIGHT = 595.0, 842.0
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_RICH_TEXT = "{\\rtf"
_UNSUPPORTED = "The file is not a PDF, a picture, an e-invoice, a mail or text in UTF-8."


def text_page(data: bytes, number: int) -> Page:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refused("document_unsupported", _UNSUPPORTED) from error
    if _CONTROL.search(text) or text.startswith(_RICH_TEXT):
        raise Refused("document_unsupported", _UNSUPPORTED)
    if len(data) > MAX_TEXT_BYTES:
        raise Refused("document_too_large", f"Plain text may have {MAX_TEXT_BYTES >> 20} MiB.")
    words = []
    for row, line in enumerate(text.splitlines()):
        top = row * _LINE_HEIGHT
        for match in re.finditer(r"\S+", line.replace("\t", " \t").expandtabs()):
            left, right = (column * _CHARACTER_WIDTH for column in match.span())
            words.append(Word(match[0], (left, top, right, top + _SIZE), _SIZE))
    width = max([_MIN_WIDTH, *(word.box[2] for word in words)])
    return Page(number, width, max([_MIN_HEIGHT, *(word.box[3] for word in words)]), words)
