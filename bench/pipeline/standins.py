"""What the limit has in place of the database and the metrics. Each costs next to nothing."""

import hashlib
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

from prometheus_client.metrics import MetricWrapperBase

from alfred_executor.writes.write_log import Lease
from alfred_shared.storage.blob_stores import FolderStore
from alfred_shared.telemetry import metrics

DOCUMENTS = "documents.pickle"


class MemoryBlobs(FolderStore):
    """Every process is given the documents in advance. Schemas pass through a folder, once."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "blobs")
        documents: list[bytes] = pickle.loads((folder / DOCUMENTS).read_bytes())
        self._documents = {hashlib.sha256(data).hexdigest(): data for data in documents}

    async def write(self, kind: str, name: str, data: bytes) -> None:
        if name not in self._documents:
            await super().write(kind, name, data)

    async def read(self, kind: str, name: str) -> bytes | None:
        return self._documents.get(name) or await super().read(kind, name)


class _Nothing:
    """Takes any call of a metric."""

    def __getattr__(self, name: str) -> Self:
        setattr(self, name, self)
        return self

    def __call__(self, *_: object) -> Self:
        return self


async def _no_effect(*_: object, **__: object) -> None:
    pass


async def _no_memories(*_: object) -> dict[str, Any]:
    return {}


@contextmanager
def no_database(base_url: str) -> Iterator[None]:
    """Runs live only in the operator's cache, and every write may be sent."""

    async def acquire(*_: object, **__: object) -> Lease:
        return Lease(base_url, doubt=False, age=0)

    async def record(*_: object) -> bool:
        return False

    replaced = {
        "alfred_operator.store.runs.RunStore.save": _no_effect,
        "alfred_operator.store.outbox.Outbox.write_marks": _no_effect,
        "alfred_operator.runner.CACHED_RUNS": 10**6,
        "alfred_executor.writes.write_log.WriteLog.acquire": acquire,
        "alfred_executor.writes.write_log.WriteLog.record": record,
        "alfred_shared.storage.memories.recall": _no_memories,
    }
    for name, metric in vars(metrics).items():
        if isinstance(metric, MetricWrapperBase):
            replaced[f"alfred_shared.telemetry.metrics.{name}"] = _Nothing()
    with ExitStack() as patches:
        for target, standin in replaced.items():
            patches.enter_context(patch(target, standin))
        yield
