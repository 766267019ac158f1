"""What the extractor reports about a request's files, beside their fields."""

from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.fields import Document


class Piece(Model):
    """One of several documents, as files of its own."""

    label: str
    documents: tuple[Document, ...]


class UnusedFile(Model):
    name: str
    reason: str


class FileReport(Model):
    pieces: tuple[Piece, ...] = ()
    """Set, in place of any field, where the files hold several documents."""
    unused: tuple[UnusedFile, ...] = ()
    attachment: Document | None = None
    """The document without its mail or archive, in a form that people can read."""
    words: Document | None = None
    """What OCR found, as `scanned_pages` encodes it."""
    is_business: bool = True
    """False if no file has a price or the marks of a bill."""
