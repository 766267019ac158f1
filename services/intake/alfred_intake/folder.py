"""Finds the files in a folder that are new and completely written. It changes none."""

import asyncio
import hashlib
import os
import re
import stat
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from alfred_intake.outbox import AT_ONCE, Arrival
from alfred_shared.contracts.base_model import digest
from alfred_shared.errors import Unavailable
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES, media_type

PATIENCE_SECONDS = 3600
"""After so long without a change, a file that lacks its end is damaged, and its run says so."""
_TEMPORARY = re.compile(
    r"^[.~]|~$|\.(tmp|temp|part|partial|filepart|crdownload|download|lock)$"
    r"|^(thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
_ENDS = {
    "application/pdf": rb"%%EOF",
    "application/zip": rb"PK\x05\x06",
    "image/jpeg": rb"\xff\xd9",
    "image/png": rb"IEND",
    "message/rfc822": rb"--\s*\Z",
}
_TAIL_BYTES = 1024

Version = tuple[int, int, int]
"""A file's size, and when its content and its inode last changed."""


def is_complete(data: bytes) -> bool:
    """Return whether the data ends as its format must. A writer may stall for any time."""
    kind, tail = media_type(data), data[-_TAIL_BYTES:]
    if kind == "application/xml":
        root = re.search(rb"<([A-Za-z][\w:.-]*)", data[:65536])
        return root is None or b"</" + root[1] in tail
    if kind == "message/rfc822" and b"boundary=" not in data[:65536].lower():
        return True
    return bool(data) and (kind not in _ENDS or re.search(_ENDS[kind], tail) is not None)


class FolderReader:
    def __init__(self, folder: Path, settle_seconds: float) -> None:
        self._folder = folder
        self._settle = settle_seconds
        self._seen: dict[Path, tuple[Version, float]] = {}
        self._taken: dict[Path, Version] = {}

    async def batches(self) -> AsyncIterator[list[Arrival]]:
        """Yield the new files. Asking for the next batch says that the last is stored."""
        faults: list[OSError] = []
        versions = await asyncio.to_thread(lambda: dict(self._versions(faults)))
        now = time.monotonic()
        self._taken = {path: v for path, v in self._taken.items() if versions.get(path) == v}
        unchanged = {
            path: seen for path, seen in self._seen.items() if versions.get(path) == seen[0]
        }
        self._seen = {path: unchanged.get(path, (v, now)) for path, v in versions.items()}
        batch: dict[Path, Arrival] = {}
        for path, (version, since) in self._seen.items():
            if path in self._taken or now - since < self._settle:
                continue
            try:
                if item := await asyncio.to_thread(self._read, path, version, now - since):
                    batch[path] = item
            except OSError as fault:
                faults.append(fault)
            if (
                len(batch) == AT_ONCE
                or sum(len(i.data) for i in batch.values()) > MAX_DOCUMENT_BYTES
            ):
                yield list(batch.values())
                self._taken |= {path: versions[path] for path in batch}
                batch = {}
        if batch:
            yield list(batch.values())
            self._taken |= {path: versions[path] for path in batch}
        if faults:
            message = f"{faults[0].filename} cannot be read: {faults[0].strerror}."
            raise Unavailable("folder_unavailable", message)

    def _versions(self, faults: list[OSError]) -> Iterator[tuple[Path, Version]]:
        """Yield the regular files. A link is not followed, since it may lead anywhere."""
        for parent, folders, names in os.walk(self._folder, onerror=faults.append):
            folders[:] = sorted(name for name in folders if not _TEMPORARY.search(name))
            for name in sorted(name for name in names if not _TEMPORARY.search(name)):
                try:
                    found = (path := Path(parent, name)).lstat()
                except FileNotFoundError:
                    continue
                except OSError as fault:
                    faults.append(fault)
                    continue
                if stat.S_ISREG(found.st_mode):
                    yield path, _version(found)

    def _read(self, path: Path, version: Version, still_seconds: float) -> Arrival | None:
        size = version[0]
        with path.open("rb") as file:
            data = b"" if size > MAX_DOCUMENT_BYTES else file.read(size)
            if _version(os.fstat(file.fileno())) != version:
                return None
        if (
            size <= MAX_DOCUMENT_BYTES
            and still_seconds < PATIENCE_SECONDS
            and not is_complete(data)
        ):
            return None
        name = os.fsencode(path.name).decode(errors="replace")
        return Arrival(digest([name, size, hashlib.sha256(data).hexdigest()]), name, size, data)


def _version(found: os.stat_result) -> Version:
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns
