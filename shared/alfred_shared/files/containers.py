"""Unpacks mails, archives, signed files and e-invoices, however they are nested, within limits."""

import base64
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from alfred_shared.errors import Refused
from alfred_shared.files import office
from alfred_shared.files.formats import (
    MAX_DOCUMENT_BYTES,
    FilePart,
    OverLimit,
    damage_refused,
    format_of,
)

MAX_FILES = 1000
MAX_NESTING = 8
MAX_UNPACKED_BYTES = 2 * MAX_DOCUMENT_BYTES
LOGO_PIXELS = (150, 300)
"""A picture whose shorter or longer side is below these holds no legible document."""

_CLUTTER = re.compile(
    r"(^|/)(__MACOSX/.*|\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$"
    r"|\.(vcf|ics|p7s|xslt?|xsd|css)$"
    # The receipts that Italy's exchange system and certified mail add to each invoice
    r"|(^|/)daticert\.xml$|_MT_\w{3}\.xml$",
    re.IGNORECASE,
)
_ENCLOSURES = (
    "EmbeddedDocumentBinaryObject",
    "AttachmentBinaryObject",
    "Attachment",
    "AttachmentData",
)
_HTML = re.compile(rb"[^<]{0,99}(<[?!][^>]{0,999}>\s*){0,9}<html", re.IGNORECASE)
_KINDS = {"mail": "mail", "zip": "archive", "ole": "Office file", "signed": "signed file"}
_ZIP_ENCRYPTED = 0x1


@dataclass(slots=True)
class Budget:
    """What one file may still unpack to."""

    files: int = MAX_FILES
    size: int = MAX_UNPACKED_BYTES

    def check(self, files: int, size: int) -> None:
        if files > self.files:
            message = f"A mail or an archive may hold {MAX_FILES:,} files."
            raise OverLimit("too_many_attachments", message)
        if size > self.size:
            message = f"A file may unpack to {MAX_UNPACKED_BYTES >> 20} MiB."
            raise OverLimit("document_too_large", message)

    def spend(self, size: int) -> None:
        self.check(1, size)
        self.files, self.size = self.files - 1, self.size - size


def parts_of(name: str, data: bytes) -> list[FilePart]:
    """Return the file itself or the files in it, without logos, signatures and such clutter.

    A part that cannot be opened has a `problem`. Raises `OverLimit`.
    """
    return list(_unpacked(FilePart(name, format_of(data), data), Budget(), 0))


def _unpacked(part: FilePart, budget: Budget, depth: int) -> Iterator[FilePart]:
    if part.format == "xml" and _HTML.match(part.data):
        from alfred_shared.files.mails import web_page_part

        yield web_page_part(part)
        return
    if part.format == "xml":
        yield part
    elif part.problem or part.format not in _KINDS:
        yield part
        return
    elif depth >= MAX_NESTING:
        message = f"Mails and archives may be nested {MAX_NESTING} deep."
        raise OverLimit("nested_too_deeply", message)
    inside = []
    try:
        with damage_refused(_KINDS.get(part.format, "XML")):
            for inner in _contents(part, budget):
                budget.spend(len(inner.data))
                inside.append(inner)
    except OverLimit:
        raise
    except Refused as refusal:
        if part.format != "xml":  # Its reader reports the fault, with the line.
            yield replace(part, problem=refusal)
        return
    for inner in inside:
        if inner.is_mail_text or not (_CLUTTER.search(inner.name) or is_logo(inner)):
            enclosed = part.is_enclosure or part.format == "xml"
            name = re.split(r"[/\\]", inner.name)[-1].encode(errors="replace").decode()
            named = replace(inner, name=name, is_enclosure=enclosed)
            yield from _unpacked(named, budget, depth + 1)


def is_logo(part: FilePart) -> bool:
    if part.format != "image":
        return False
    from PIL import Image

    with suppress(Exception):  # Whoever reads the picture reports its damage.
        shorter, longer = sorted(Image.open(io.BytesIO(part.data)).size)
        return shorter < LOGO_PIXELS[0] or longer < LOGO_PIXELS[1]
    return False


def _contents(part: FilePart, budget: Budget) -> Iterator[FilePart]:
    if part.format == "xml":
        return _enclosures(part.data)
    if part.format == "zip":
        return _zip_parts(part, budget)
    from alfred_shared.files import mails

    if part.format == "ole":
        return _ole_parts(part)
    read = mails.mime_parts if part.format == "mail" else mails.signed_parts
    return read(part.name, part.data)


def _zip_parts(part: FilePart, budget: Budget) -> Iterator[FilePart]:
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(part.data)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        # Reading stops at the size that an entry declares, so the sum can be trusted.
        budget.check(len(entries), sum(entry.file_size for entry in entries))
        names = {entry.filename for entry in entries}
        if any(entry.flag_bits & _ZIP_ENCRYPTED for entry in entries):
            raise Refused("document_encrypted", "The archive needs a password. Send its files.")
        if "mimetype" in names and b"spreadsheet" in archive.read("mimetype"):
            yield from office.workbook_parts(part.name, part.data)
        elif names.isdisjoint(("[Content_Types].xml", "mimetype")):
            for entry in entries:
                with archive.open(entry) as file:
                    content = file.read(entry.file_size)
                yield FilePart(entry.filename, format_of(content), content)
        elif any(name.startswith("xl/") for name in names):
            yield from office.workbook_parts(part.name, part.data)
        elif any(name.startswith("word/") for name in names):
            yield from office.word_parts(part.name, part.data)
        else:
            raise _unsupported_office()


def _ole_parts(part: FilePart) -> Iterator[FilePart]:
    from olefile import OleFileIO

    from alfred_shared.files.mails import outlook_parts

    with OleFileIO(io.BytesIO(part.data)) as storage:
        if storage.exists("EncryptedPackage"):
            raise Refused("document_encrypted", "The file needs a password. Send an unlocked copy.")
        if storage.exists("__properties_version1.0"):
            return outlook_parts(part.name, part.data)
        if storage.exists("Workbook"):
            return office.workbook_parts(part.name, part.data)
    raise _unsupported_office()


def _unsupported_office() -> Refused:
    return Refused("document_unsupported", "This Office format is not read. Save it as a PDF.")


def _enclosures(xml: bytes) -> Iterator[FilePart]:
    """Yield the files that an e-invoice embeds, as EN 16931's BT-125."""
    if b"BinaryObject" not in xml and b"Attachment" not in xml:
        return
    from lxml import etree

    found = etree.iterparse(
        io.BytesIO(xml.lstrip()),
        tag=[f"{{*}}{tag}" for tag in _ENCLOSURES],
        resolve_entities=False,
        huge_tree=True,
    )
    for _, element in found:
        if content := base64.b64decode(element.text or ""):
            yield FilePart(element.get("filename") or "enclosure", format_of(content), content)
