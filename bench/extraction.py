"""The extractor beside invoice2data and stock rapidocr, on generated documents. Linux only.

    python -m bench.extraction [text] [scans] [scaling] [learning]

Times are CPU time of warm processes; Alfred's count the service and its worker. Both OCR engines
get one thread. invoice2data is installed with pdfium on first use, under `.cache/`. The goal is
set against its plain `extract_data(path)`, which spends most of its time loading templates; its
time with the templates already loaded is shown too. Exits 1 if a goal is missed.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from alfred_extractor.extractor import Extractor, open_extractor
from alfred_extractor.meanings import same_value
from alfred_extractor.templates.store import TemplateStore
from alfred_extractor.workers.protocol import InputFile
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import Field, stated
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.files.pages import open_pages
from alfred_shared.storage.database import open_database
from examples.invoices import Invoice, make_invoice, scan, text_pdf, ubl_xml, zugferd_pdf

PEER = Path(__file__).parents[1] / ".cache" / "invoice2data"
FIRST_SEED = 500_000
TEXTS, SCANS, SENDERS = 150, 8, 48
ROWS_FOR_20_PAGES, ROWS_FOR_200_PAGES = 650, 6700

_TIMED = """
import sys, time
read(sys.argv[1])
started = time.process_time()
for path in sys.argv[2:]:
    read(path)
print((time.process_time() - started) / len(sys.argv[2:]))
"""
_INVOICE2DATA = r"""
from invoice2data import extract_data
from invoice2data.extract.invoice_template import InvoiceTemplate
from invoice2data.extract.loader import prepare_template, read_templates

ours = {"issuer": "any", "template_name": "any", "keywords": ["Nordlicht"], "required_fields": [],
        "fields": {"invoice_number": r"(\S*\d{6})", "iban": r"IBAN: (DE[\d ]+)"}}
templates = [*read_templates(), InvoiceTemplate(prepare_template(ours))]
def read(path):
    assert extract_data(path, templates)
"""
_INVOICE2DATA_STOCK = """
import logging
from invoice2data import extract_data as read

logging.disable()
"""
_RAPIDOCR = """
from rapidocr import RapidOCR

threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
read = RapidOCR(params={**threads, "Global.log_level": "error"})
"""


class Figure(NamedTuple):
    name: str
    value: float
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        return self.at_most is not None and self.value > self.at_most


@asynccontextmanager
async def fresh_extractor() -> AsyncIterator[Extractor]:
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(
            home=Path(home), database_url=None, llm="none", extract_workers=1, scan_workers=1
        )
        async with (
            open_database(settings) as database,
            open_extractor(settings, TemplateStore(database)) as extractor,
        ):
            yield extractor


def cpu_seconds(extractor: Extractor) -> float:
    pids = (*extractor.texts.pids, *extractor.scans.pids)
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    ticks = sum(int(stat[11]) + int(stat[12]) for stat in stats)
    return time.process_time() + ticks / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


async def read(extractor: Extractor, data: bytes) -> dict[str, Field]:
    return (await extractor.read_any([InputFile("invoice", data)], INVOICE_FIELDS)).fields


async def seconds_each(extractor: Extractor, documents: Sequence[bytes]) -> float:
    """The first document only warms up."""
    await read(extractor, documents[0])
    started = cpu_seconds(extractor)
    for data in documents[1:]:
        await read(extractor, data)
    return (cpu_seconds(extractor) - started) / len(documents[1:])


def peer_seconds_each(python: str, program: str, documents: Sequence[bytes], suffix: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.{suffix}") for index in range(len(documents))]
        for path, data in zip(paths, documents, strict=True):
            path.write_bytes(data)
        quiet = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}
        command = [python, "-c", program + _TIMED, *map(str, paths)]
        return float(subprocess.check_output(command, env=quiet))


def invoice2data_python() -> str:
    python = str(PEER / "bin" / "python")
    if not (PEER / "bin" / "invoice2data").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, PEER], check=True)
        install = ["pip", "install", "--python", python, "invoice2data[pdfium]"]
        subprocess.run([*uv, *install], check=True)
    return python


def invoices(count: int) -> list[Invoice]:
    return [make_invoice(FIRST_SEED + index, sender=index % SENDERS) for index in range(count + 1)]


async def text(extractor: Extractor) -> list[Figure]:
    documents = [text_pdf(invoice) for invoice in invoices(TEXTS)]
    ours = await seconds_each(extractor, documents)
    theirs = peer_seconds_each(invoice2data_python(), _INVOICE2DATA_STOCK, documents[:30], "pdf")
    tuned = peer_seconds_each(invoice2data_python(), _INVOICE2DATA, documents, "pdf")
    hybrid = await seconds_each(extractor, [zugferd_pdf(invoice) for invoice in invoices(TEXTS)])
    xml = await seconds_each(extractor, [ubl_xml(invoice) for invoice in invoices(TEXTS)])
    return [
        Figure("text PDF, ms", ours * 1000),
        Figure("text PDF by invoice2data, ms", theirs * 1000),
        Figure("text PDF, share of invoice2data's time", ours / theirs, at_most=1 / 6),
        Figure("two fields by invoice2data with a loaded template, ms", tuned * 1000),
        Figure("ZUGFeRD PDF, ms", hybrid * 1000),
        Figure("UBL, ms", xml * 1000),
        Figure("text worker, MB", peak_megabytes(*extractor.texts.pids), at_most=300),
    ]


async def scans(extractor: Extractor) -> list[Figure]:
    documents = [scan(invoice) for invoice in invoices(SCANS)]
    ours = await seconds_each(extractor, documents)
    theirs = peer_seconds_each(sys.executable, _RAPIDOCR, documents, "jpg")
    return [
        Figure("scanned page, s", ours),
        Figure("scanned page by stock rapidocr, s", theirs),
        Figure("scanned page, share of rapidocr's time", ours / theirs, at_most=1 / 6),
        Figure("scan worker, MB", peak_megabytes(*extractor.scans.pids)),
    ]


async def scaling(extractor: Extractor) -> list[Figure]:
    each, figures = [], []
    for rows in (ROWS_FOR_20_PAGES, ROWS_FOR_200_PAGES):
        data = text_pdf(make_invoice(FIRST_SEED, sender=0, rows=rows))
        pages, seconds = len(open_pages(data)), await seconds_each(extractor, [data] * 3)
        each.append(seconds / pages)
        megabytes = peak_megabytes(*extractor.texts.pids)
        figures.append(Figure(f"{pages} pages, ms a page", each[-1] * 1000))
        figures.append(Figure(f"{pages} pages, worker MB", megabytes, at_most=300))
    return [*figures, Figure("time a page, long over short", each[1] / each[0], at_most=1.5)]


async def learning(extractor: Extractor) -> list[Figure]:
    """Time the documents of senders whose layouts are learned. `make eval` has their accuracy."""
    for sender in range(SENDERS):
        first = make_invoice(FIRST_SEED - 1 - sender, sender=sender)
        fields, truth = await read(extractor, text_pdf(first)), first.truth()
        for field in INVOICE_FIELDS:
            if not same_value(field, fields[field.name].value, truth[field.name]):
                fields[field.name] = stated(truth[field.name], "person")
        await extractor.learn(
            str(sender), [InputFile("first", text_pdf(first))], INVOICE_FIELDS, fields
        )
    seconds = await seconds_each(extractor, [text_pdf(invoice) for invoice in invoices(TEXTS)])
    return [Figure("text PDF of a learned sender, ms", seconds * 1000)]


PARTS = {"text": text, "scans": scans, "scaling": scaling, "learning": learning}


async def run(parts: Sequence[str]) -> bool:
    met = True
    for part in parts:
        async with fresh_extractor() as extractor:
            for figure in await PARTS[part](extractor):
                record = {k: v for k, v in figure._asdict().items() if v is not None}
                record |= {"value": round(figure.value, 4), "missed": figure.missed}
                print(json.dumps(record), flush=True)
                met = met and not figure.missed
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description="The extractor beside its peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    sys.exit(0 if asyncio.run(run(parts)) else 1)


if __name__ == "__main__":
    main()
