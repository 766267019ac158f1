"""Finds and decodes QR codes. A text page is rendered only where its drawing looks like one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pymupdf

from alfred_extractor.files.page import Word, enclose
from alfred_extractor.files.painting import Shape
from alfred_shared.contracts.fields import Box

if TYPE_CHECKING:
    from PIL import Image

MIN_SIDE, MAX_SIDE = 36.0, 260.0
MAX_ASPECT = 1.05
LETTERHEAD = 110.0
"""A square that begins within this many points of the top is a logo, unless a code is announced."""
MAX_MODULE = 6.0
MIN_MODULES = 100
"""A code that is drawn module by module, or run by run, has more shapes than this."""
CELL = 64
QUIET_ZONE = 8
SCALE, MAX_PIXELS = 3.0, 4_000_000
MAX_REGIONS = 6
MAX_DECODED_SIDE = 65535
"""The decoder's limit, in pixels."""
_ANNOUNCED = (
    " qr",
    "-qr",
    "girocode",
    "giro-code",
    "mit code",
    "zahlteil",
    "payment part",
    "section paiement",
    "sezione pagamento",
)


def decode_codes(picture: "Image.Image") -> tuple[str, ...]:
    """Return the text of each QR code in the picture."""
    if min(picture.size) < MIN_SIDE or max(picture.size) > MAX_DECODED_SIDE:
        return ()
    import zxingcpp

    found = zxingcpp.read_barcodes(
        picture,
        formats=zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode),
        text_mode=zxingcpp.TextMode.Plain,
    )
    return tuple(code.text for code in found)


def codes_on(
    source: pymupdf.Page, shapes: Sequence[Shape], words: Sequence[Word]
) -> tuple[str, ...]:
    """Return the text of the QR codes that a PDF page shows as pictures or drawings."""
    regions = list(dict.fromkeys(_regions(shapes)))[:MAX_REGIONS]
    found = [text for region in regions for text in _decoded(source, region)]
    text = " ".join([word.text for word in words]).lower() if shapes and not found else ""
    if any(notice in text for notice in _ANNOUNCED):
        found += _decoded(source, enclose(shape.box for shape in shapes))
    return tuple(dict.fromkeys(found))


def _regions(shapes: Sequence[Shape]) -> Iterator[Box]:
    """Yield square pictures and paths, and the area that is crowded with small shapes."""
    modules = []
    for shape in shapes:
        left, top, right, bottom = shape.box
        width, height = right - left, bottom - top
        short, long = (width, height) if width < height else (height, width)
        if short <= MAX_MODULE and long < MAX_SIDE:
            modules.append(shape.box)
        elif MIN_SIDE <= long <= min(MAX_SIDE, MAX_ASPECT * short) and top > LETTERHEAD:
            yield from () if shape.is_rectangle else (shape.box,)
    if len(modules) >= MIN_MODULES:
        cells = [(box[0] // CELL, box[1] // CELL) for box in modules]
        crowded = {cell for cell, count in Counter(cells).items() if 4 * count >= MIN_MODULES}
        if crowded:
            left, top, right, bottom = enclose((x - 1, y - 1, x + 2, y + 2) for x, y in crowded)
            yield left * CELL, top * CELL, right * CELL, bottom * CELL


def _decoded(source: pymupdf.Page, region: Box) -> tuple[str, ...]:
    from PIL import Image

    margin = (-QUIET_ZONE, -QUIET_ZONE, QUIET_ZONE, QUIET_ZONE)
    clip = ((pymupdf.Rect(region) + margin) * source.rotation_matrix) & source.rect
    if clip.is_empty:
        return ()
    scale = min(SCALE, (MAX_PIXELS / clip.get_area()) ** 0.5)
    pixels = source.get_pixmap(
        matrix=pymupdf.Matrix(scale, scale), clip=clip, colorspace=pymupdf.csGRAY
    )
    return decode_codes(Image.frombytes("L", (pixels.w, pixels.h), pixels.samples))
