"""Detects a file's format from its content, checks its size, and splits a mail into parts."""

import re
from dataclasses import dataclass
from typing import Literal

from alfred_shared.errors import Refused

Format = Literal["pdf", "image", "xml", "mail", "text"]

MAX_DOCUMENT_BYTES = 50 * 2**20
MAX_ATTACHMENTS = 50
MAX_LOGO_BYTES = 64 * 2**10
_HEAD_BYTES = 1024  # ISO 32000 readers look this far for the header.
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/tiff": rb"II[*+]\x00|MM\x00[*+]",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\x00{4}",
    "application/xml": rb"(\xef\xbb\xbf)?\s*<[?!A-Za-z]|\xff\xfe<\x00|\xfe\xff\x00<",
}
_FORMATS: dict[str, Format] = {
    "application/pdf": "pdf",
    "application/xml": "xml",
    "message/rfc822": "mail",
}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER = re.compile(rb"(?im)^(?:mime-version|message-id|received|content-type):")


@dataclass(frozen=True, slots=True)
class FilePart:
    """A file, or a piece of a mail."""

    name: str
    format: Format
    data: bytes
    is_mail_text: bool = False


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


def format_of(data: bytes) -> Format:
    """Return the reader for the data. Unknown types go to the text reader, which may refuse."""
    kind = media_type(data)
    return "image" if kind.startswith("image/") else _FORMATS.get(kind, "text")


def parts_of(name: str, data: bytes) -> list[FilePart]:
    """Return the file itself or, for a mail, its readable attachments and then its text."""
    kind = format_of(data)
    if kind != "mail":
        return [FilePart(name, kind, data)]
    try:
        return _mail_parts(name, data)
    except (RecursionError, LookupError, ValueError) as error:
        raise Refused("document_corrupt", "The mail is damaged or nested too deeply.") from error


def _mail_parts(name: str, data: bytes) -> list[FilePart]:
    from email import message_from_bytes, policy

    mail = message_from_bytes(data, policy=policy.default)
    parts = []
    for piece in mail.walk():
        content = piece.get_payload(decode=True)
        if not isinstance(content, bytes) or piece.get_content_type() == "text/html":
            continue
        kind = format_of(content)
        # Phones send photos inline too, so size tells them from a signature's logo.
        is_inline = kind == "image" and piece["Content-ID"] and not piece.is_attachment()
        is_logo = is_inline and len(content) <= MAX_LOGO_BYTES
        if kind in ("pdf", "image", "xml") and not is_logo:
            parts.append(FilePart(piece.get_filename() or name, kind, content))
    if len(parts) > MAX_ATTACHMENTS:
        raise Refused("too_many_attachments", f"A mail may have {MAX_ATTACHMENTS} attachments.")
    body = mail.get_body(("plain", "html"))
    text = str(body.get_content()) if body else ""
    if body and body.get_content_subtype() == "html":
        text = _html_text(text)
    text = f"{mail['Subject'] or ''}\n\n{text}"
    return [*parts, FilePart(name, "text", text.encode(errors="replace"), is_mail_text=True)]


def _html_text(markup: str) -> str:
    from html.parser import HTMLParser

    pieces: list[str] = []
    breaks = dict.fromkeys(("br", "p", "div", "tr", "li", "h1", "h2", "h3"), "\n") | {"td": "\t"}

    class Reader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            pieces.append(breaks.get(tag, ""))

        def handle_data(self, data: str) -> None:
            if not self.cdata_elem:
                pieces.append(re.sub(r"\s+", " ", data))

    Reader().feed(markup)
    return "".join(pieces)
