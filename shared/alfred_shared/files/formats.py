"""Detects a file's format from its content, and checks its size."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from alfred_shared.errors import Refused

Format = Literal["pdf", "image", "xml", "mail", "zip", "ole", "signed", "table", "text"]

MAX_DOCUMENT_BYTES = 50 * 2**20
_HEAD_BYTES = 1024  # ISO 32000 readers look this far for the header.
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/tiff": rb"II[*+]\x00|MM\x00[*+]",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\x00{4}",
    "application/zip": rb"PK\x03\x04|PK\x05\x06",
    "application/x-ole-storage": rb"\xd0\xcf\x11\xe0",
    "application/pkcs7-mime": rb"\x30.{1,5}\x06.\x2a\x86\x48\x86\xf7\x0d\x01[\x07\x09]"
    rb"|(-----BEGIN \w+-----)?\s*MI.{1,6}(YJKoZIhvcNAQc|GCSqGSIb3DQEH)",  # The same in Base64
    "application/xml": rb"(\xef\xbb\xbf)?\s*<[?!A-Za-z]|\xff\xfe<\x00|\xfe\xff\x00<",
}
_FORMATS: dict[str, Format] = {
    "application/pdf": "pdf",
    "application/xml": "xml",
    "message/rfc822": "mail",
    "application/zip": "zip",
    "application/x-ole-storage": "ole",
    "application/pkcs7-mime": "signed",
}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER = re.compile(rb"(?im)^(?:mime-version|message-id|received|content-type):")


@dataclass(frozen=True, slots=True)
class FilePart:
    """A file, or a piece of a mail, an archive or a workbook."""

    name: str
    format: Format
    data: bytes
    is_mail_text: bool = False
    is_enclosure: bool = False
    """An e-invoice carries it as evidence."""
    original: bytes | None = None
    """The file, where `data` is the text that was taken from it."""
    problem: Refused | None = None
    """Why it cannot be read."""


class OverLimit(Refused):
    """A limit on what a file may hold is passed. It refuses the whole file, not one part."""


def check_size(name: str, size: int) -> None:
    """Refuse a document that is empty or over the size limit."""
    if size == 0:
        raise Refused("document_empty", f"{name} is empty.")
    if size > MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES >> 20
        raise Refused("document_too_large", f"{name} is larger than the limit of {limit} MiB.")


def media_type(data: bytes) -> str:
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return kind
    if (headers := _HEADERS.match(data[:65536])) and _MAIL_HEADER.search(headers[0]):
        return "message/rfc822"
    if b"%PDF-" in data[:_HEAD_BYTES]:
        return "application/pdf"
    return "application/octet-stream" if _BINARY.search(data[:2048]) else "text/plain"


def essence(media_type: str) -> str:
    """Return a media type in lower case, without parameters such as `charset`."""
    return media_type.partition(";")[0].strip().lower()


def format_of(data: bytes) -> Format:
    """Return the reader for the data. Unknown types go to the text reader, which may refuse."""
    kind = media_type(data)
    return "image" if kind.startswith("image/") else _FORMATS.get(kind, "text")


@contextmanager
def damage_refused(kind: str) -> Iterator[None]:
    """Turn any decoder error into `document_corrupt`: the decoders share no error class."""
    try:
        yield
    except (Refused, MemoryError):
        raise
    except Exception as error:
        raise Refused("document_corrupt", f"The {kind} is damaged and cannot be read.") from error


def read_document(path: Path) -> bytes:
    """Return a file's bytes, or just enough of a file that is too large for `check_size`."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise Refused("unreadable_file", f"{path} cannot be read: {error.strerror}.") from error
