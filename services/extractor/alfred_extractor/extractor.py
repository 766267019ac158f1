"""Extracts fields from documents, using the workers, the learned layouts and the LLM."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from alfred_extractor.templates.store import LayoutStore
from alfred_extractor.workers import WORKER_MODULE
from alfred_extractor.workers.protocol import (
    InputFile,
    LearnedLayout,
    NeedsOcr,
    Read,
    ReadResult,
    Teach,
    decode,
)
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.llm import open_model
from alfred_shared.workers.pool import WorkerPool

MAX_DEFAULT_WORKERS = 4
"""A container sees all of its host's cores, but seldom has the memory for a worker on each."""


@dataclass(frozen=True)
class Extraction:
    fields: dict[str, Field]
    model_calls: tuple[ModelCall, ...] = ()
    read: ReadResult | None = None
    """What the worker found besides the fields."""


class Extractor:
    def __init__(self, settings: Settings, layouts: LayoutStore) -> None:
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
        self._layouts = layouts

    async def read(
        self,
        files: Sequence[InputFile],
        wanted: Sequence[WantedField],
        locale: str | None,
        *,
        ocr: bool,
        apart: bool = False,
        attach: bool = False,
    ) -> Extraction:
        """Extract the fields. Without `ocr`, a scan raises `NeedsOcr` before the LLM is asked."""
        learned = await self._layouts.any()
        has_model = self.model is not None
        job = Read(tuple(files), tuple(wanted), locale, ocr, learned, has_model, apart, attach)
        output = await (self.scans if ocr else self.texts).run(job)
        return await self._completed(decode(output, ReadResult), locale)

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
    ) -> None:
        try:
            lesson = await self._teach(Teach(tuple(files), tuple(wanted), fields))
        except NeedsOcr:
            lesson = await self._teach(Teach(tuple(files), tuple(wanted), fields, ocr=True))
        if lesson:
            await self._layouts.keep(request_id, lesson)

    async def _teach(self, job: Teach) -> LearnedLayout | None:
        output = await (self.scans if job.ocr else self.texts).run(job)
        lesson: LearnedLayout | None = decode(output, LearnedLayout | None)
        return lesson

    async def _recall(self, query: bytes) -> list[str]:
        return await self._layouts.recall(decode(query, list[str]))

    async def _completed(self, reading: ReadResult, locale: str | None) -> Extraction:
        if not (self.model and reading.open and reading.evidence):
            return Extraction(reading.fields, read=reading)
        from alfred_extractor.llm.prompt import ask_model

        fields, calls = await ask_model(self.model, reading, reading.evidence, locale)
        return Extraction(fields, calls, reading)


@asynccontextmanager
async def open_extractor(settings: Settings, layouts: LayoutStore) -> AsyncIterator[Extractor]:
    extractor = Extractor(settings, layouts)
    try:
        yield extractor
    finally:
        extractor.texts.close()
        extractor.scans.close()
        if extractor.model:
            await extractor.model.aclose()
