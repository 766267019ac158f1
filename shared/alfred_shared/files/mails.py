"""Takes the attachments and the text out of a MIME mail, an Outlook message or a signed file."""

import base64
import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage
from html.parser import HTMLParser

from alfred_shared.errors import Refused
from alfred_shared.files.formats import FilePart, format_of

_UNNAMED = "attachment"
_NO_DOCUMENT = re.compile(r"application/(x-)?(pkcs7-signature|pgp-signature|pgp-keys|applefile)")
_BREAKS = dict.fromkeys(("br", "p", "div", "tr", "li", "h1", "h2", "h3"), "\n") | {"td": "\t"}
_ENCRYPTED = Refused("document_encrypted", "The mail is encrypted. Send a decrypted copy.")


def mime_parts(name: str, data: bytes) -> Iterator[FilePart]:
    """Yield a mail's attachments, then its text."""
    mail = message_from_bytes(data, policy=policy.default)
    texts: list[str] = []
    yield from _attachments(mail, texts)
    yield _text_part(name, str(mail["Subject"] or ""), "\n".join(texts))


def _attachments(piece: EmailMessage, texts: list[str]) -> Iterator[FilePart]:
    """Yield the files below this piece of a mail, and add what it says to `texts`."""
    kind, name = piece.get_content_type(), piece.get_filename()
    if kind == "multipart/encrypted":
        raise _ENCRYPTED
    if kind == "multipart/alternative":
        versions: list[str] = []
        for inner in _inner(piece):
            said: list[str] = []
            yield from _attachments(inner, said)
            versions.append("\n".join(said))
        # The plain version comes first and keeps its columns, but may only point to the other.
        fullest = max((len(version.split()) for version in versions), default=0)
        texts += [version for version in versions if 2 * len(version.split()) >= fullest][:1]
    elif piece.is_multipart():
        for inner in _inner(piece):
            if inner["Subject"]:
                texts.append(str(inner["Subject"]))
            yield from _attachments(inner, texts)
    elif not _NO_DOCUMENT.fullmatch(kind):
        content = piece.get_payload(decode=True)
        assert isinstance(content, bytes)
        found = format_of(content)
        if kind == "text/html" or (kind == "text/plain" and not name and found != "pdf"):
            text = _decoded(content, piece.get_content_charset("utf-8"))
            text = html_text(text) if kind == "text/html" else text
            if not name:
                texts.append(text)
            elif text.strip():
                yield FilePart(name, "text", text.encode(errors="replace"))
        elif name or kind != "text/calendar":
            yield FilePart(name or _UNNAMED, found, content)


def _inner(piece: EmailMessage) -> list[EmailMessage]:
    payload = piece.get_payload()
    return [inner for inner in payload if isinstance(inner, EmailMessage)]


def _decoded(content: bytes, charset: str) -> str:
    try:
        return content.decode(charset, "replace")
    except LookupError:  # Such as `unknown-8bit`, which must not cost the mail its attachments.
        return content.decode(errors="replace")


def outlook_parts(name: str, data: bytes) -> Iterator[FilePart]:
    """Yield a `.msg` file's attachments, then its text."""
    from oxmsg import Message

    message = Message.load(data)
    for attachment in message.attachments:
        own, content = attachment.file_name or _UNNAMED, attachment.file_bytes
        if content is None:
            why = "It is an Outlook item or a link. Save it as a file, and send that."
            yield FilePart(own, "ole", b"", problem=Refused("document_unsupported", why))
        else:
            yield FilePart(own, format_of(content), content)
    yield _text_part(name, message.subject, message.body or html_text(message.html_body or ""))


def signed_parts(name: str, data: bytes) -> Iterator[FilePart]:
    """Yield what a PKCS #7 file signs, if it holds that. The signature is not verified."""
    from asn1crypto.cms import ContentInfo

    is_binary = data.startswith(b"\x30")
    info = ContentInfo.load(data if is_binary else base64.b64decode(re.sub(rb"-----.*", b"", data)))
    if info["content_type"].native != "signed_data":
        raise _ENCRYPTED
    if content := info["content"]["encap_content_info"]["content"].native:
        yield FilePart(name.removesuffix(".p7m"), format_of(content), content)


def _text_part(name: str, subject: str, body: str) -> FilePart:
    text = re.sub(r"[\x00-\x08\x0e-\x1f]", "", f"{subject}\n\n{body}")
    return FilePart(name, "text", text.encode(errors="replace"), is_mail_text=True)


def web_page_part(page: FilePart) -> FilePart:
    """Return an HTML file as its text."""
    from charset_normalizer import from_bytes

    markup = from_bytes(page.data, cp_isolation=["utf_8", "cp1252"], threshold=1).best()
    return replace(page, format="text", data=html_text(str(markup or "")).encode())


def html_text(markup: str) -> str:
    """Return the text, with a line for each block and a tab before each cell."""
    pieces: list[str] = []

    class Reader(HTMLParser):
        in_cell_start = False

        def handle_starttag(self, tag: str, attrs: object) -> None:
            # Word and most templates wrap a cell's text in a block, which starts no new line.
            if not (self.in_cell_start and tag in ("p", "div")):
                pieces.append(_BREAKS.get(tag, ""))
            self.in_cell_start |= tag == "td"

        def handle_data(self, data: str) -> None:
            if not self.cdata_elem:
                pieces.append(re.sub(r"\s+", " ", data))
                self.in_cell_start &= not data.strip()

    reader = Reader()
    reader.feed(markup)
    reader.close()
    return "".join(pieces)
