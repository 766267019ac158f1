"""Names a command's runs so that the same command, run again, finds those left unfinished.

An id is the command's random token followed by a digest of what the run is asked to do. A command
locks its token while it lives, so that two which run side by side never share a run.
"""

import secrets
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from alfred_shared.contracts.base_model import digest
from alfred_shared.contracts.decisions import Start

_TOKEN_DIGITS, _DIGEST_DIGITS = 12, 20


@contextmanager
def run_ids(home: Path, starts: Sequence[Start], unfinished: Iterable[str]) -> Iterator[list[str]]:
    """Yield an id for each start: those of an earlier command if it left one of them unfinished."""
    digests = _digests(starts)
    wanted = set(digests)
    left = sorted(each for each in map(origin, unfinished) if each[_TOKEN_DIGITS:] in wanted)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (home / "commands.lock").open("ab") as locks:
        tokens = dict.fromkeys(each[:_TOKEN_DIGITS] for each in left)
        free = [token for token in tokens if _lock(locks, token)]
        token = free[0] if free else secrets.token_hex(_TOKEN_DIGITS // 2)
        _lock(locks, token)
        earlier = {each[_TOKEN_DIGITS:]: each for each in left if each[:_TOKEN_DIGITS] in free}
        yield [earlier.get(each, token + each) for each in digests]


class BatchLog:
    """A file with a batch's ids, kept while files are left: these may have no run to show it."""

    def __init__(self, home: Path, user: str, starts: Sequence[Start]) -> None:
        self._path = home / "batches" / digest([user, sorted(_digests(starts))])[:32]

    def ids(self) -> list[str]:
        with suppress(OSError):
            return self._path.read_text().split()
        return []

    def keep(self, ids: Sequence[str]) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            self._path.write_text("\n".join(ids))

    def drop(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def origin(request_id: str) -> str:
    """Return the id of the run that this one was split from, or else its own."""
    return request_id.partition("~")[0]


def _digests(starts: Sequence[Start]) -> list[str]:
    """Return a digest of each start. A file that is named twice makes two runs."""
    seen: Counter[str] = Counter()
    digests = []
    for start in starts:
        content = digest(start.model_dump(mode="json", exclude_defaults=True))
        seen[content] += 1
        digests.append(digest([content, seen[content]])[:_DIGEST_DIGITS])
    return digests


def _lock(locks: BinaryIO, token: str) -> bool:
    """Lock the token's byte of the file, and return False if another process has it."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        fcntl.lockf(locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, int(token, 16))
    except (BlockingIOError, PermissionError, ValueError):
        return False
    return True
