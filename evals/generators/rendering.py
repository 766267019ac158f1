"""Installs the generators into the cache, and has them print invoices."""

import io
import json
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import pymupdf
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, get_currency_symbol
from PIL import Image, ImageFilter
from stdnum import iban

from evals.cache import cached_folder, digest
from evals.generators.facts import LOCALES
from evals.generators.layouts import Layout
from examples.invoices.facts import Invoice, Party, cents
from tools.programs import run, system_program

DRIVERS = Path(__file__).with_name("drivers")
_LABELS = (
    "title", "number", "issued", "due", "buyer", "seller", "description", "quantity", "price",
    "amount", "net", "tax", "total", "vat_id", "discount",
)  # fmt: skip


def render(layout: Layout, invoices: Sequence[Invoice], kinds: Sequence[str] = ()) -> list[Path]:
    """Return a cached PDF for each invoice. It holds no XML, so only its print can be read.

    `kinds` has each one's document type. A layout with `any_title` can print others than invoices.
    """
    typed = zip(invoices, kinds or ["invoice"] * len(invoices), strict=True)
    jobs = json.dumps([_job(invoice, kind) for invoice, kind in typed], default=str)
    driver = DRIVERS / layout.driver
    is_node = driver.suffix == ".cjs"
    pins = DRIVERS / ("package-lock.json" if is_node else "requirements.txt")

    def build(folder: Path) -> None:
        (folder / "jobs.json").write_text(jobs)
        if is_node:
            modules = cached_folder("node", digest(pins), _install_node) / "node_modules"
            run("env", f"NODE_PATH={modules}", "node", driver, layout.name, cwd=folder)
        else:
            environment = cached_folder("python", digest(pins, sys.version), _install_python)
            run(environment / "bin" / "python", driver, layout.name, cwd=folder)
        for path in folder.glob("*.pdf"):
            with pymupdf.open(path) as printed, pymupdf.open() as pages_only:
                pages_only.insert_pdf(printed)
                data = pages_only.tobytes()
            path.write_bytes(data)

    folder = cached_folder(layout.name, digest(jobs, driver, pins), build)
    return [folder / f"{index}.pdf" for index in range(len(invoices))]


def with_notes(pdf: bytes, notes: Sequence[str]) -> bytes:
    """Return the PDF with these lines in the middle of its last page's tallest free space."""
    with pymupdf.open(stream=pdf) as document:
        page, gaps, top = document[-1], [], 0.0
        rows = sorted(word[1:4:2] for word in page.get_text("words"))
        for start, end in (*rows, (page.rect.height, 0)):
            gaps.append((start - top, (start + top) / 2))
            top = max(top, end)
        page.insert_text((56, max(gaps)[1]), "\n".join(notes), fontsize=9)
        return bytes(document.tobytes(no_new_id=True))


def scan(pdf: Path | bytes, seed: str) -> bytes:
    """Return the PDF as an office scanner gives it: grey, skewed, blurred, noisy JPEG pages."""
    random = Random(seed)
    data = pdf.read_bytes() if isinstance(pdf, Path) else pdf
    with pymupdf.open(stream=data) as printed, pymupdf.open() as scanned:
        for page in printed.pages():
            pixels = page.get_pixmap(dpi=random.choice((130, 150, 200)), colorspace="gray")
            image = Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)
            image = image.rotate(random.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
            image = image.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 0.8)))
            noise = Image.frombytes("L", image.size, random.randbytes(image.width * image.height))
            jpeg = io.BytesIO()
            Image.blend(image, noise, 0.1).save(jpeg, "JPEG", quality=random.randint(35, 65))
            sheet = scanned.new_page(width=page.rect.width, height=page.rect.height)
            sheet.insert_image(sheet.rect, stream=jpeg.getvalue())
        return bytes(scanned.tobytes())


def locale_of(party: Party) -> str:
    """Return the locale in which the party writes dates and amounts."""
    return f"{party.language}_{party.country}"


def _install_python(folder: Path) -> None:
    uv = (sys.executable, "-m", "uv", "--quiet")
    run(*uv, "venv", "--allow-existing", "--python", sys.executable, folder)
    pins = DRIVERS / "requirements.txt"
    run(*uv, "pip", "install", "--python", folder, "--no-deps", "--compile-bytecode", "-r", pins)


def _install_node(folder: Path) -> None:
    for name in ("package.json", "package-lock.json"):
        shutil.copy(DRIVERS / name, folder)
    run(system_program("npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)


def _job(invoice: Invoice, kind: str) -> dict[str, Any]:
    """Return a driver's input: plain values, and under `shown` the sender's spelling of them."""
    seller, style = invoice.seller, invoice.layout
    locale = locale_of(seller)

    def day(value: date | None) -> str:
        numeric = {"US": "MM/dd/y", "NL": "dd-MM-y"}.get(seller.country, "dd/MM/y")
        numeric = "dd.MM.y" if seller.language in ("de", "pl", "cs") else numeric
        pattern = (numeric, numeric, "long", "y-MM-dd")[style % 4]
        return format_date(value, pattern, locale) if value else ""

    def money(value: Decimal) -> str:
        pattern = None if style % 3 else "#,##0.00 ¤¤"
        text = format_currency(value, invoice.currency, pattern, locale)
        return " ".join(text.replace("’", "'").split())

    def amounts(**values: Decimal) -> dict[str, Any]:
        return {**values, "shown": {name: money(value) for name, value in values.items()}}

    def party(who: Party) -> dict[str, Any]:
        grouped = iban.format(who.iban) if style % 5 else who.iban
        return asdict(who) | {
            "address": [who.street, f"{who.postcode} {who.town}"],
            "iban": grouped,
        }

    lines = []
    for line in invoice.lines:
        tax = cents(line.total * line.tax_rate / 100)
        row = amounts(price=line.unit_price, net=line.total, tax=tax, total=line.total + tax)
        row["shown"]["quantity"] = format_decimal(line.quantity, locale=locale)
        lines.append({"percent_off": 0, **asdict(line), **row})
    words = LOCALES["languages"][seller.language]
    labels = words.get("labels")
    if kind != "invoice":
        labels = "|".join([words["kinds"][kind], *labels.split("|")[3:]])
    job = amounts(net=invoice.net, tax=invoice.tax, total=invoice.total)
    job["shown"] |= {"issued": day(invoice.issued), "due": day(invoice.due)}
    return job | {
        "number": invoice.number,
        "issued": invoice.issued,
        "due": invoice.due,
        "seller": party(seller),
        "buyer": party(invoice.buyer),
        "currency": invoice.currency,
        "symbol": get_currency_symbol(invoice.currency, locale),
        "locale": locale,
        "labels": labels and dict(zip(_LABELS, labels.split("|"), strict=True)),
        "lines": lines,
        "rates": [
            {"rate": rate, **amounts(net=base, tax=tax, total=base + tax)}
            for rate, (base, tax) in invoice.taxes.items()
        ],
    }
