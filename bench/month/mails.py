"""Prints each document, and puts it into a mail."""

import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, time
from email.message import EmailMessage
from email.utils import format_datetime, formataddr

import pymupdf

from bench.month.quarter import COPY, Post
from evals.generators import Layout, render, scan, with_notes
from evals.generators.facts import LOCALES
from examples.invoices import cii_xml, ubl_xml

_XML = {"cii": cii_xml, "ubl": ubl_xml}


def mails(post: Sequence[Post]) -> dict[int, bytes]:
    """Return each mail by its serial number."""
    by_layout: dict[Layout, list[Post]] = defaultdict(list)
    for each in post:
        if each.supplier.form not in _XML:
            by_layout[each.supplier.layout].append(each)
    printed: dict[int, bytes] = {}
    with ThreadPoolExecutor(2) as pool:
        for pages in pool.map(_print, by_layout, by_layout.values()):
            printed |= pages
    return {each.serial: _mail(each, *_file(each, printed)) for each in post}


def serial_in(text: str) -> int | None:
    """Return the serial number in a mail's subject or its file's name."""
    found = re.search(r"post[- ]([a-j]{3})\b", text, re.I)
    return int("".join(str(ord(letter) - ord("a")) for letter in found[1])) if found else None


def _mark(post: Post) -> str:
    """Return the serial number in letters, which no reader can take for an invoice's."""
    return "".join(chr(ord("a") + int(digit)) for digit in f"{post.serial:03}")


def _print(layout: Layout, post: Sequence[Post]) -> dict[int, bytes]:
    kinds = ["invoice" if each.kind == COPY else each.kind for each in post]
    paths = render(layout, [each.invoice for each in post], kinds)
    return {each.serial: path.read_bytes() for each, path in zip(post, paths, strict=True)}


def _file(post: Post, printed: dict[int, bytes]) -> tuple[str, bytes]:
    supplier, invoice = post.supplier, post.invoice
    if supplier.form in _XML:
        return "xml", _XML[supplier.form](invoice)
    words, pdf = LOCALES["languages"][supplier.party.language], printed[post.serial]
    notes = [words["reverse_charge"]] if supplier.says_reverse_charge else []
    notes += [words["credits"].format(number=invoice.credited)] if invoice.credited else []
    if supplier.prints_rate:
        notes.append(words["exchange_rate"].format(currency=invoice.currency, rate=post.rate))
    pdf = with_notes(pdf, notes) if notes else pdf
    if supplier.form == "zugferd":
        with pymupdf.open(stream=pdf) as document:
            document.embfile_add("factur-x.xml", cii_xml(invoice))
            return "pdf", document.tobytes()
    # Every third copy is of the paper, so that not even its text is the same.
    if supplier.form == "scan" or (post.kind == COPY and post.serial % 3 == 0):
        return "pdf", scan(pdf, str(post.serial))
    return "pdf", pdf


def _mail(post: Post, suffix: str, data: bytes) -> bytes:
    party, mail = post.supplier.party, EmailMessage()
    mail["From"] = formataddr((party.name, f"office@supplier-{post.supplier.position}.example"))
    mail["To"] = "invoices@nordlicht.example"
    mail["Subject"] = f"Post {_mark(post)}"
    mail["Date"] = format_datetime(datetime.combine(post.arrives, time(9), UTC))
    mail["Message-ID"] = f"<{post.serial}@supplier.example>"
    mail.set_content(f"{LOCALES['languages'][party.language]['letter']}\n{party.name}\n")
    mail.add_attachment(data, "application", suffix, filename=f"post-{_mark(post)}.{suffix}")
    return mail.as_bytes(policy=mail.policy.clone(linesep="\r\n"))
