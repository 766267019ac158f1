"""How far a partition may be committed, and how often its owners have died on it.

Each commit carries a note: whether a consumer holds the partition, and the count of crashes. An
owner that finds the note still saying `held` knows that the last one died. So crashes are
counted without any write for an ordinary record.
"""

import re

SUSPICIOUS_CRASHES = 2

_NOTE = re.compile(r"(held|free):(\d{1,9})")


class Offsets:
    def __init__(self, first: int, note: str | None, backlog_end: int) -> None:
        """`backlog_end` bounds the records that the last owner may have had in hand."""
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
        """The lowest offset that is not finished, and the note."""
        position = min(self._pending, default=self._next)
        crashes = self._crashes if position < self._backlog_end else 0
        return position, f"{'held' if held else 'free'}:{crashes}"
