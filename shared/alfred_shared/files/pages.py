"""A document as the pages that a person sees.

Every box, `Source.bbox` included, is in points from the top left corner of such a page, after
PDF rotation and EXIF orientation. A picture's shorter side counts as 595 points, like A4's. The
pages of a mail or an archive are those of its files, in order. PyMuPDF supports only one thread.
"""

import io
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from alfred_shared.contracts.fields import Box
from alfred_shared.errors import Refused
from alfred_shared.files.containers import parts_of
from alfred_shared.files.formats import FilePart, damage_refused

if TYPE_CHECKING:
    import pymupdf
    from PIL import Image

MAX_PAGES = 1000
MAX_PIXELS = 120_000_000
MAX_RENDERED_PIXELS = 16_000_000
PICTURE_POINTS = 595.0
_PICTURE_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
_EXIF_ORIENTATION = 0x0112
_SIDEWAYS = (5, 6, 7, 8)


class PageWord(NamedTuple):
    text: str
    bbox: Box


class PageView(ABC):
    @property
    @abstractmethod
    def size(self) -> tuple[float, float]:
        """Width and height in points."""

    @abstractmethod
    def words(self) -> list[PageWord]:
        """Return the words of the text layer and filled-in form fields. A scan has none."""

    @abstractmethod
    def image(self, scale: float, *, gray: bool = False) -> "Image.Image":
        """Render the page at `scale` pixels a point, or fewer to stay within the pixel limit."""

    @property
    def own_scale(self) -> float | None:
        """The scale at which `image` need not resample, if there is one."""
        return None

    def png(self, scale: float = 2.0) -> bytes:
        buffer = io.BytesIO()
        self.image(scale).save(buffer, "PNG", compress_level=2)
        return buffer.getvalue()

    def _bounded(self, scale: float) -> float:
        width, height = self.size
        return min(scale, math.sqrt(MAX_RENDERED_PIXELS / (width * height)))


class PdfPage(PageView):
    def __init__(self, document: "pymupdf.Document", index: int) -> None:
        self.document = document
        self.index = index

    def load(self) -> "pymupdf.Page":
        with damage_refused("PDF"):
            page: pymupdf.Page = self.document.load_page(self.index)
            return page

    @cached_property
    def size(self) -> tuple[float, float]:
        rect = self.load().rect
        return rect.width, rect.height

    def words(self) -> list[PageWord]:
        import pymupdf

        page = self.load()
        turn = page.rotation_matrix
        with damage_refused("PDF"):
            found = page.get_text("words")
        boxes = (pymupdf.Rect(word[:4]) * turn for word in found)
        return [PageWord(w[4], (b.x0, b.y0, b.x1, b.y1)) for w, b in zip(found, boxes, strict=True)]

    def image(self, scale: float, *, gray: bool = False) -> "Image.Image":
        import pymupdf
        from PIL import Image

        page, scale = self.load(), self._bounded(scale)
        with damage_refused("PDF"):
            for _, _, width, height, *_ in page.get_images():
                _check_pixels(width, height)
            colours = pymupdf.csGRAY if gray else pymupdf.csRGB
            pixels = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), colorspace=colours)
        return Image.frombytes("L" if gray else "RGB", (pixels.w, pixels.h), pixels.samples)


class PicturePage(PageView):
    def __init__(self, data: bytes, frame: int) -> None:
        self._data = data
        self._frame = frame

    def _open(self) -> "Image.Image":
        picture = _open_picture(self._data)
        picture.seek(self._frame)
        _check_pixels(*picture.size)
        return picture

    @cached_property
    def size(self) -> tuple[float, float]:
        with damage_refused("picture"):
            picture = self._open()
            width, height = picture.size
            # Pillow reports a TIFF's size already turned.
            if picture.format != "TIFF" and picture.getexif().get(_EXIF_ORIENTATION) in _SIDEWAYS:
                width, height = height, width
            # Faxes have pixels that are twice as high as wide.
            across, down = map(float, picture.info.get("dpi", (1, 1)))
            if picture.format == "TIFF" and across > 0 and down > 0:
                height = round(height * across / down)
        points = PICTURE_POINTS / max(1, min(width, height))
        return width * points, height * points

    @property
    def own_scale(self) -> float:
        with damage_refused("picture"):
            return min(self._open().size) / PICTURE_POINTS

    def words(self) -> list[PageWord]:
        return []

    def image(self, scale: float, *, gray: bool = False) -> "Image.Image":
        from PIL import Image, ImageOps

        scale, mode = self._bounded(scale), "L" if gray else "RGB"
        width, height = (max(1, round(side * scale)) for side in self.size)
        with damage_refused("picture"):
            picture = self._open()
            picture.draft(mode, (min(width, height),) * 2)
            picture = ImageOps.exif_transpose(picture)
            if picture.mode.startswith("I;16"):
                picture = picture.convert("I").point(lambda level: level / 256)
            if picture.has_transparency_data:
                paper = Image.new("RGBA", picture.size, "white")
                picture = Image.alpha_composite(paper, picture.convert("RGBA"))
            return picture.convert(mode).resize((width, height), Image.Resampling.BICUBIC)


def open_pages(data: bytes) -> Sequence[PageView]:
    """Return a PDF's, picture's or mail's pages; page N is at N - 1. XML and text have none.

    Raises `Refused`: `document_corrupt`, `document_encrypted`, `too_many_pages`, `too_many_pixels`.
    """
    parts = parts_of("", data)
    pages: list[PageView] = []
    for part in parts:
        try:
            pages += pages_of(part)
        except Refused:
            if len(parts) == 1:
                raise
    _check_pages(len(pages))
    return pages


def pages_of(part: FilePart) -> Sequence[PageView]:
    if part.problem:
        raise part.problem
    if part.format == "pdf":
        document = _open_pdf(part.data)
        return [PdfPage(document, index) for index in range(document.page_count)]
    if part.format != "image":
        return []
    with damage_refused("picture"):
        picture = _open_picture(part.data)
        _check_pixels(*picture.size)
        # Only a TIFF's frames are pages; a phone's JPEG may carry previews.
        frames = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    _check_pages(frames)
    return [PicturePage(part.data, frame) for frame in range(frames)]


def _open_pdf(data: bytes) -> "pymupdf.Document":
    import pymupdf

    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.reset_mupdf_warnings()
    with damage_refused("PDF"):
        document = pymupdf.open(stream=data, filetype="pdf")
        if document.needs_pass:
            raise Refused("document_encrypted", "The PDF needs a password. Send an unlocked copy.")
        if not document.page_count:
            raise Refused("document_corrupt", "The PDF is damaged: it has no pages.")
        _check_pages(document.page_count)
    return document


def _open_picture(data: bytes) -> "Image.Image":
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # `_check_pixels` refuses instead, and names the limit.
    return Image.open(io.BytesIO(data), formats=_PICTURE_FORMATS)


def _check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise Refused(
            "too_many_pages", f"The document has {count} pages; the limit is {MAX_PAGES}."
        )


def _check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        limit = MAX_PIXELS // 1_000_000
        message = f"A picture has {width} x {height} pixels; the limit is {limit} million."
        raise Refused("too_many_pixels", message)
