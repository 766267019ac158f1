"""The extractor on the bus."""

import asyncio
import hashlib
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import Annotated, Any

from pydantic import Discriminator

from alfred_extractor.extractor import Extraction, Extractor, open_extractor
from alfred_extractor.templates.store import TemplateStore
from alfred_extractor.workers.protocol import InputFile, NeedsOcr, ReadResult
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.files import FileReport, Piece, UnusedFile
from alfred_shared.contracts.messages.base import Command, Message, Topic
from alfred_shared.contracts.messages.commands import ExtractFields, LearnLayout, ReadScan
from alfred_shared.contracts.messages.replies import FieldsExtracted
from alfred_shared.files.formats import check_size
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import Subscription, decoder
from alfred_shared.runtime.uncancellable import Uncancellable
from alfred_shared.storage.blobs import Blobs
from alfred_shared.telemetry import metrics

SERVICE = "extractor"
TEXTS_IN_FLIGHT = 256
SCANS_A_WORKER = 2
"""Kept low so that another replica can take over a backlog; higher when scans wait for an LLM."""
SCANS_A_WORKER_WITH_MODEL = 8

_MAX_SHOWN = 300
_LESSON_SECONDS = 300
_TO_SCAN = ReadScan.model_fields.keys() - {"type"}

_count_of = cache(metrics.EXTRACTED_FIELDS.labels)
_confidence_of = cache(metrics.EXTRACTION_CONFIDENCE.labels)


class _Handlers:
    def __init__(self, extractor: Extractor, blobs: Blobs) -> None:
        self._extractor = extractor
        self._blobs = blobs
        self.lessons = Uncancellable()
        """Without a broker, nothing would deliver a cancelled lesson again."""
        self._slots = asyncio.Semaphore(TEXTS_IN_FLIGHT)

    async def extract(self, message: ExtractFields | LearnLayout) -> Sequence[Message]:
        """Extract fields or learn a template. A redelivery replies again but learns nothing."""
        if isinstance(message, LearnLayout):
            await self.lessons.run(self._learn(message), _LESSON_SECONDS)
            return []
        wanted, locale = message.wanted, message.locale
        if not message.documents:
            return _reply(message, await self._extractor.read_intent(message.text, wanted, locale))
        try:
            async with self._slots:
                return await self._read(message, ocr=False)
        except NeedsOcr:
            return [ReadScan(**{name: getattr(message, name) for name in _TO_SCAN})]

    async def scan(self, command: ReadScan) -> Sequence[Message]:
        """Extract fields with OCR. A redelivery reads again and replies again."""
        return await self._read(command, ocr=True)

    async def _read(self, command: ExtractFields | ReadScan, *, ocr: bool) -> Sequence[Message]:
        extraction = await self._extractor.read(
            await self._files(command.documents),
            command.wanted,
            command.locale,
            ocr=ocr,
            apart=command.apart,
            attach=command.attach,
            hints=command.hints,
        )
        assert extraction.read is not None
        return _reply(command, extraction, await self._report(extraction.read, command.documents))

    async def _report(self, read: ReadResult, given: Sequence[Document]) -> FileReport:
        """Store the files that the worker made, and describe them."""
        words = InputFile("words.json", read.words) if read.words else None
        made = [*(f for _, files in read.pieces for f in files), read.attachment, words]
        known = {document.sha256: document for document in given}
        same = {file: known.get(hashlib.sha256(file.data).hexdigest()) for file in made if file}
        new = [file for file, document in same.items() if document is None]
        stored = {file: document for file, document in same.items() if document}
        stored |= zip(new, await self._blobs.put_documents(new), strict=True)
        return FileReport(
            pieces=tuple(
                Piece(label=_shown(label), documents=tuple(stored[file] for file in files))
                for label, files in read.pieces
            ),
            unused=tuple(UnusedFile(name=_shown(n), reason=_shown(why)) for n, why in read.unused),
            attachment=stored[read.attachment] if read.attachment else None,
            words=stored[words] if words else None,
            is_business=read.is_business,
        )

    async def _learn(self, lesson: LearnLayout) -> None:
        stages = {field.stage for field in lesson.fields.values()}
        # An e-invoice needs no template: its sender's next one is exact as well.
        if lesson.documents and "einvoice" not in stages:
            async with self._slots:
                files = await self._files(lesson.documents)
                stored = lesson.words
                words = await self._blobs.get("documents", stored.sha256) if stored else None
                await self._extractor.learn(
                    lesson.request_id, files, lesson.wanted, lesson.fields, words
                )

    async def _files(self, documents: Sequence[Document]) -> list[InputFile]:
        for document in documents:
            check_size(document.name, document.size)
        return [InputFile(d.name, await self._blobs.get("documents", d.sha256)) for d in documents]


def _shown(text: str) -> str:
    return "".join(filter(str.isprintable, text))[:_MAX_SHOWN]


def _reply(
    command: Command, extraction: Extraction, files: FileReport | None = None
) -> list[Message]:
    for field in extraction.fields.values():
        found = field.status != "missing"
        _count_of(field.stage if found else "none", field.status).inc()
        if found:
            _confidence_of(field.stage).observe(field.confidence)
    calls = extraction.model_calls
    return [
        FieldsExtracted(
            **command.ids(),
            fields=extraction.fields,
            content=extraction.read.content if extraction.read else None,
            files=files or FileReport(),
            issuer=extraction.issuer,
            model_calls=calls,
        )
    ]


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    templates = TemplateStore(context.database)
    async with open_extractor(context.settings, templates, context.blobs) as extractor:
        if context.serving:
            extractor.texts.warm()
        handlers = _Handlers(extractor, context.blobs)
        either = decoder(Annotated[ExtractFields | LearnLayout, Discriminator("type")])
        each = SCANS_A_WORKER_WITH_MODEL if extractor.model else SCANS_A_WORKER
        scans = each * extractor.scan_workers
        # Without a broker, a lesson waits for its turn in the handler, where a stop spares it.
        texts = TEXTS_IN_FLIGHT if context.settings.kafka else sys.maxsize
        try:
            yield [
                Subscription(SERVICE, Topic.EXTRACT, either, handlers.extract, texts),
                Subscription(SERVICE, Topic.SCANS, decoder(ReadScan), handlers.scan, scans),
            ]
        finally:
            await handlers.lessons.drain()
