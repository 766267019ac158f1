"""Extracts fields from documents, using the workers, the learned templates and the LLM."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from alfred_extractor.hints.index import PartyIndex
from alfred_extractor.hints.listings import PartyIndexes
from alfred_extractor.templates.store import TemplateStore
from alfred_extractor.workers import WORKER_MODULE
from alfred_extractor.workers.protocol import (
    InputFile,
    LearnedTemplate,
    NeedsOcr,
    Query,
    Read,
    ReadResult,
    Teach,
    decode,
)
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.contracts.parties import Hints, KnownParty
from alfred_shared.doctypes import type_named
from alfred_shared.llm import open_model
from alfred_shared.storage.blobs import Blobs
from alfred_shared.workers.pool import WorkerPool

MAX_DEFAULT_WORKERS = 4
"""A container sees all of its host's cores, but seldom has the memory for a worker on each."""


@dataclass(frozen=True)
class Extraction:
    fields: dict[str, Field]
    model_calls: tuple[ModelCall, ...] = ()
    read: ReadResult | None = None
    """What the worker found besides the fields."""
    issuer: KnownParty | None = None


class Extractor:
    def __init__(self, settings: Settings, templates: TemplateStore, blobs: Blobs | None) -> None:
        cores = min(MAX_DEFAULT_WORKERS, os.cpu_count() or 1)
        self.text_workers = settings.extract_workers or cores
        self.scan_workers = settings.scan_workers or cores
        self.texts = WorkerPool(
            WORKER_MODULE, self.text_workers, settings.extract_timeout, self._recall
        )
        self.scans = WorkerPool(
            WORKER_MODULE, self.scan_workers, settings.extract_timeout, self._recall
        )
        self.model = open_model(settings)
        self._templates = templates
        self._indexes = PartyIndexes(blobs) if blobs else None

    async def read(
        self,
        files: Sequence[InputFile],
        wanted: Sequence[WantedField],
        locale: str | None,
        *,
        ocr: bool,
        apart: bool = False,
        attach: bool = False,
        hints: Hints | None = None,
    ) -> Extraction:
        """Extract the fields. Without `ocr`, a scan raises `NeedsOcr` before the LLM is asked."""
        learned = await self._templates.any()
        has_model = self.model is not None
        index = await self._index(hints.parties if hints else None)
        options = (ocr, learned, has_model, apart, attach, hints)
        job = Read(tuple(files), tuple(wanted), locale, *options)
        reading = decode(await (self.scans if ocr else self.texts).run(job), ReadResult)
        extraction = await self._completed(reading, locale)
        if not (index and (doctype := type_named(reading.doctype))):
            return extraction
        from alfred_extractor.hints.reading import checked_against

        fields, issuer = checked_against(extraction.fields, job.wanted, doctype, index.find)
        return replace(extraction, fields=fields, issuer=issuer)

    async def read_any(
        self, files: Sequence[InputFile], wanted: Sequence[WantedField], locale: str | None = None
    ) -> Extraction:
        try:
            return await self.read(files, wanted, locale, ocr=False)
        except NeedsOcr:
            return await self.read(files, wanted, locale, ocr=True)

    async def read_intent(
        self, text: str, wanted: Sequence[WantedField], locale: str | None = None
    ) -> Extraction:
        from alfred_extractor.intent import read_intent

        return await self._completed(read_intent(text, wanted), locale)

    async def learn(
        self,
        request_id: str,
        files: Sequence[InputFile],
        wanted: Sequence[WantedField],
        fields: dict[str, Field],
        words: bytes | None = None,
    ) -> None:
        job = Teach(tuple(files), tuple(wanted), fields, words=words)
        try:
            lesson = await self._teach(job)
        except NeedsOcr:
            lesson = await self._teach(replace(job, ocr=True))
        if lesson:
            await self._templates.keep(request_id, lesson)

    async def _teach(self, job: Teach) -> LearnedTemplate | None:
        output = await (self.scans if job.ocr else self.texts).run(job)
        lesson: LearnedTemplate | None = decode(output, LearnedTemplate | None)
        return lesson

    async def _recall(self, payload: bytes) -> list[str]:
        """Answer a worker's query with templates or parties, each as JSON."""
        query = decode(payload, Query)
        if query.listing is None:
            return await self._templates.recall(query.keys)
        index = await self._index(query.listing)
        return [party.model_dump_json() for party in index.find(query.keys)] if index else []

    async def _index(self, listing: str | None) -> PartyIndex | None:
        return await self._indexes.get(listing) if listing and self._indexes else None

    async def _completed(self, reading: ReadResult, locale: str | None) -> Extraction:
        if not (self.model and reading.open and reading.evidence):
            return Extraction(reading.fields, read=reading)
        from alfred_extractor.llm.prompt import ask_model

        fields, calls = await ask_model(self.model, reading, reading.evidence, locale)
        return Extraction(fields, calls, reading)


@asynccontextmanager
async def open_extractor(
    settings: Settings, templates: TemplateStore, blobs: Blobs | None = None
) -> AsyncIterator[Extractor]:
    """Yield an extractor. Only with `blobs` can it use a listing of parties."""
    extractor = Extractor(settings, templates, blobs)
    try:
        yield extractor
    finally:
        extractor.texts.close()
        extractor.scans.close()
        if extractor.model:
            await extractor.model.aclose()
