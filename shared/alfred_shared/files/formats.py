"""What kind of file some bytes are. The content decides, never the name."""

import re
from dataclasses import dataclass
from typing import Literal

from alfred_shared.errors import Refused

Format = Literal["pdf", "image", "xml", "mail", "text"]

MAX_ATTACHMENTS = 50
MAX_LOGO_BYTES = 64 * 2**10
_HEAD_BYTES = 1024  # ISO 32000 readers look this far for the header.
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP|BM....\x00{4}", re.DOTALL
)
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<[?!A-Za-z]|\xff\xfe<\x00|\xfe\xff\x00<")
_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER = re.compile(rb"(?im)^(?:mime-version|message-id|received|content-type):")


@dataclass(frozen=True, slots=True)
class Part:
    """A file, or a piece of a mail."""

    name: str
    format: Format
    data: bytes
    is_mail_text: bool = False


def format_of(data: bytes) -> Format:
    if _IMAGE.match(data):
        return "image"
    if _XML.match(data):
        return "xml"
    if (headers := _HEADERS.match(data[:65536])) and _MAIL_HEADER.search(headers[0]):
        return "mail"
    return "pdf" if b"%PDF-" in data[:_HEAD_BYTES] else "text"


def parts_of(name: str, data: bytes) -> list[Part]:
    """The file itself or, for a mail, its readable attachments and then its text."""
    kind = format_of(data)
    if kind != "mail":
        return [Part(name, kind, data)]
    try:
        return _mail_parts(name, data)
    except (RecursionError, LookupError, ValueError) as error:
        raise Refused("document_corrupt", "The mail is damaged or nested too deeply.") from error


def _mail_parts(name: str, data: bytes) -> list[Part]:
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
            parts.append(Part(piece.get_filename() or name, kind, content))
    if len(parts) > MAX_ATTACHMENTS:
        raise Refused("too_many_attachments", f"A mail may have {MAX_ATTACHMENTS} attachments.")
    body = mail.get_body(("plain", "html"))
    text = str(body.get_content()) if body else ""
    if body and body.get_content_subtype() == "html":
        text = _html_text(text)
    text = f"{mail['Subject'] or ''}\n\n{text}"
    return [*parts, Part(name, "text", text.encode(errors="replace"), is_mail_text=True)]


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
