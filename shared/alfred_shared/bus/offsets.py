"""Tracks the offset that a partition can commit, and how often its consumers crashed.

Each commit's metadata (the note) says whether a consumer holds the partition, and counts crashes.
A new owner that still finds `held` knows that the last one crashed, at no cost to ordinary records.
"""

import re

SUSPICIOUS_CRASHES = 2

_NOTE = re.compile(r"(held|free):(\d{1,9})")


class Offsets:
    def __init__(self, first: int, note: str | None, backlog_end: int) -> None:
        """`backlog_end` is the offset below which the last owner may have been handling records."""
        found = _NOTE.fullmatch(note or "")
        self._crashes = int(found[2]) + (found[1] == "held") if found else 0
        self._backlog_end = backlog_end
        self._next = first
        self._pending: set[int] = set()

    def begin(self, offset: int) -> None:
        self._pending.add(offset)
        self._next = offset + 1

    def finish(self, offset: int) -> None:
        self._pending.discard(offset)

    def is_suspect(self, offset: int) -> bool:
        return self._crashes >= SUSPICIOUS_CRASHES and offset < self._backlog_end

    @property
    def pending(self) -> int:
        return len(self._pending)

    def commit(self, *, held: bool) -> tuple[int, str]:
        """Return the lowest unfinished offset, and the metadata to commit with it."""
        position = min(self._pending, default=self._next)
        crashes = self._crashes if position < self._backlog_end else 0
        return position, f"{'held' if held else 'free'}:{crashes}"
