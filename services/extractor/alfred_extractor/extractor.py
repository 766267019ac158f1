"""Documents and wanted fields in, fields out: the workers, the learned layouts and the model."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from alfred_extractor.templates.store import LayoutStore
from alfred_extractor.workers.pool import Pool
from alfred_extractor.workers.protocol import File, NeedsOcr, Read, Reading, Teach
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.contracts.messages.public import MAX_DOCUMENT_BYTES
from alfred_shared.errors import Refused
from alfred_shared.llm import open_model

MAX_DEFAULT_WORKERS = 4
"""A container sees all of its host's cores, but seldom has the memory for a worker on each."""


@dataclass(frozen=True)
class Extraction:
    fields: dict[str, Field]
    model_calls: tuple[ModelCall, ...] = ()


def check_size(name: str, size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise Refused(
            "document_too_large", f"{name} is larger than {MAX_DOCUMENT_BYTES >> 20} MiB."
        )


class Extractor:
    def __init__(self, settings: Settings, layouts: LayoutStore) -> None:
        cores = min(MAX_DEFAULT_WORKERS, os.cpu_count() or 1)
        self.text_workers = settings.extract_workers or cores
        self.scan_workers = settings.scan_workers or cores
        self.texts = Pool(self.text_workers, settings.extract_timeout, layouts.recall)
        self.scans = Pool(self.scan_workers, settings.extract_timeout, layouts.recall)
        self.model = open_model(settings)
        self._layouts = layouts

    async def read(
        self, files: Sequence[File], wanted: Sequence[WantedField], locale: str | None, *, ocr: bool
    ) -> Extraction:
        """Without `ocr`, raises `NeedsOcr` for a scan, before any model is asked."""
        learned = await self._layouts.any()
        job = Read(tuple(files), tuple(wanted), locale, ocr, learned, self.model is not None)
        return await self._completed(await (self.scans if ocr else self.texts).run(job), locale)

    async def read_any(
        self, files: Sequence[File], wanted: Sequence[WantedField], locale: str | None = None
    ) -> Extraction:
        try:
            return await self.read(files, wanted, locale, ocr=False)
        except NeedsOcr:
            return await self.read(files, wanted, locale, ocr=True)

    async def read_intent(
        self, text: str, wanted: Sequence[WantedField], locale: str | None = None
    ) -> Extraction:
        from alfred_extractor.intent import read_intent

        return await self._completed(read_intent(text, wanted, locale), locale)

    async def learn(
        self,
        request_id: str,
        files: Sequence[File],
        wanted: Sequence[WantedField],
        fields: dict[str, Field],
    ) -> None:
        try:
            lesson = await self.texts.run(Teach(tuple(files), tuple(wanted), fields))
        except NeedsOcr:
            lesson = await self.scans.run(Teach(tuple(files), tuple(wanted), fields, ocr=True))
        if lesson:
            await self._layouts.keep(request_id, lesson)

    async def _completed(self, reading: Reading, locale: str | None) -> Extraction:
        if not (self.model and reading.open and reading.evidence):
            return Extraction(reading.fields)
        from alfred_extractor.llm.prompt import ask_model

        return Extraction(*await ask_model(self.model, reading, reading.evidence, locale))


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
