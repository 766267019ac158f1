"""Distributes messages from the progress topic to the streams that follow each run."""

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import ValidationError

from alfred_shared.contracts.messages.public import Progress
from alfred_shared.runtime.service import Record

MAX_CACHED_RUNS = 2000
MAX_CACHED_CHARACTERS = 4_000_000

_GIVEN_UP = ("cancelled", "failed")


@dataclass(eq=False)
class Follower:
    """Holds the latest state and no queue, so a slow reader costs no memory."""

    moved: asyncio.Event = field(default_factory=asyncio.Event)
    """The database has something new of the runs in `stale`."""
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    """There is something to send."""
    stale: set[str] = field(default_factory=set)
    texts: dict[str, Progress] = field(default_factory=dict)
    """What is not sent yet, by run."""
    closed: bool = False

    def close(self) -> None:
        self.closed = True
        self.moved.set()
        self.ready.set()


class ProgressHub:
    def __init__(self) -> None:
        self._followers: defaultdict[str, set[Follower]] = defaultdict(set)
        self._texts: OrderedDict[str, Progress] = OrderedDict()
        self._characters = 0

    def hear(self, record: Record) -> bool:
        """Pass a record to its run's followers. Return whether the run's state changed."""
        try:
            progress = Progress.model_validate_json(record.value)
        except ValidationError:
            return False
        followers = self._followers.get(progress.request_id, ())
        if progress.text is None:
            if progress.stage in _GIVEN_UP:
                self._forget(progress.request_id)  # A retry must not begin with this text.
            for follower in followers:
                follower.stale.add(progress.request_id)
                follower.moved.set()
            return True
        self._remember(progress)
        for follower in followers:
            follower.texts[progress.request_id] = progress
            follower.ready.set()
        return False

    @contextmanager
    def follow(self, request_ids: Collection[str]) -> Iterator[Follower]:
        """Follow runs, starting with the text that the LLM has produced so far."""
        texts = {each: self._texts[each] for each in request_ids if each in self._texts}
        follower = Follower(stale=set(request_ids), texts=texts)
        for each in request_ids:
            self._followers[each].add(follower)
        try:
            yield follower
        finally:
            follower.close()
            for each in request_ids:
                self._followers[each].discard(follower)
                if not self._followers[each]:
                    del self._followers[each]

    def close(self) -> None:
        """End every stream. Browsers reconnect, to another replica if this one is gone."""
        for followers in self._followers.values():
            for follower in followers:
                follower.close()

    def _remember(self, progress: Progress) -> None:
        self._forget(progress.request_id)
        self._texts[progress.request_id] = progress
        self._characters += len(progress.text or "")
        while len(self._texts) > MAX_CACHED_RUNS or self._characters > MAX_CACHED_CHARACTERS:
            self._forget(next(iter(self._texts)))

    def _forget(self, request_id: str) -> None:
        if progress := self._texts.pop(request_id, None):
            self._characters -= len(progress.text or "")
