"""The extractor on the bus."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import Annotated, Any

from pydantic import Discriminator

from alfred_extractor.extractor import Extraction, Extractor, open_extractor
from alfred_extractor.templates.store import LayoutStore
from alfred_extractor.workers.protocol import InputFile, NeedsOcr
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.base import Command, Message, Topic
from alfred_shared.contracts.messages.commands import ExtractFields, LearnLayout, ReadScan
from alfred_shared.contracts.messages.replies import FieldsExtracted
from alfred_shared.files.formats import check_size
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import Subscription, decoder
from alfred_shared.storage.blobs import Blobs
from alfred_shared.telemetry import metrics

SERVICE = "extractor"
TEXTS_IN_FLIGHT = 256
SCANS_A_WORKER = 2
"""Kept low so that another replica can take over a backlog; higher when scans wait for an LLM."""
SCANS_A_WORKER_WITH_MODEL = 8

_count_of = cache(metrics.EXTRACTED_FIELDS.labels)
_confidence_of = cache(metrics.EXTRACTION_CONFIDENCE.labels)


class _Handlers:
    def __init__(self, extractor: Extractor, blobs: Blobs) -> None:
        self._extractor = extractor
        self._blobs = blobs

    async def extract(self, message: ExtractFields | LearnLayout) -> Sequence[Message]:
        """Extract fields or learn a layout. A redelivery replies again but learns nothing."""
        if isinstance(message, LearnLayout):
            await self._learn(message)
            return []
        wanted, locale = message.wanted, message.locale
        if not message.documents:
            return _reply(message, await self._extractor.read_intent(message.text, wanted, locale))
        files = await self._files(message.documents)
        try:
            return _reply(message, await self._extractor.read(files, wanted, locale, ocr=False))
        except NeedsOcr:
            documents = message.documents
            return [ReadScan(**message.ids(), documents=documents, wanted=wanted, locale=locale)]

    async def scan(self, command: ReadScan) -> Sequence[Message]:
        """Extract fields with OCR. A redelivery reads again and replies again."""
        files = await self._files(command.documents)
        read = await self._extractor.read(files, command.wanted, command.locale, ocr=True)
        return _reply(command, read)

    async def _learn(self, lesson: LearnLayout) -> None:
        stages = {field.stage for field in lesson.fields.values()}
        # An e-invoice has no layout worth keeping: its sender's next one is exact as well.
        if lesson.documents and "einvoice" not in stages:
            files = await self._files(lesson.documents)
            await self._extractor.learn(lesson.request_id, files, lesson.wanted, lesson.fields)

    async def _files(self, documents: Sequence[Document]) -> list[InputFile]:
        for document in documents:
            check_size(document.name, document.size)
        return [InputFile(d.name, await self._blobs.get("documents", d.sha256)) for d in documents]


def _reply(command: Command, extraction: Extraction) -> list[Message]:
    for field in extraction.fields.values():
        found = field.status != "missing"
        _count_of(field.stage if found else "none", field.status).inc()
        if found:
            _confidence_of(field.stage).observe(field.confidence)
    calls = extraction.model_calls
    return [
        FieldsExtracted(
            **command.ids(), fields=extraction.fields, content=extraction.content, model_calls=calls
        )
    ]


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    async with open_extractor(context.settings, LayoutStore(context.database)) as extractor:
        if context.serving:
            extractor.texts.warm()
        handlers = _Handlers(extractor, context.blobs)
        either = decoder(Annotated[ExtractFields | LearnLayout, Discriminator("type")])
        each = SCANS_A_WORKER_WITH_MODEL if extractor.model else SCANS_A_WORKER
        scans = each * extractor.scan_workers
        yield [
            Subscription(SERVICE, Topic.EXTRACT, either, handlers.extract, TEXTS_IN_FLIGHT),
            Subscription(SERVICE, Topic.SCANS, decoder(ReadScan), handlers.scan, scans),
        ]
