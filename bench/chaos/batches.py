"""A person who runs a batch, presses Ctrl-C once its first write arrives, and runs it again."""

import asyncio
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from alfred_shared.contracts.messages.public import Result
from bench.chaos.api import Books
from bench.chaos.cases import OPERATION, Case
from bench.chaos.judge import Strike
from bench.chaos.scenarios import COMMAND, Blow

_POLL_SECONDS = 0.01
_AGAIN_SECONDS = 1.0


class Batches:
    def __init__(
        self, folder: Path, env: Mapping[str, str], books: Books, hear: Callable[[Result], None]
    ) -> None:
        """`hear` gets each result that the command prints, so that the judge sees those too."""
        self.strikes: list[Strike] = []
        self._folder = folder
        self._env = {**os.environ, **env}
        self._books = books
        self._hear = hear

    async def interrupt_and_finish(self, cases: Sequence[Case]) -> None:
        """Repeat the command until it has an end for each file. Other faults may also stop it."""
        for case in cases:
            (self._folder / case.id).write_bytes(case.message)
        before = len(self.strikes)
        while await self._run(cases, interrupt=len(self.strikes) == before) < len(cases):
            await asyncio.sleep(_AGAIN_SECONDS)

    async def _run(self, cases: Sequence[Case], *, interrupt: bool) -> int:
        """Return the number of files for which the command reported an end."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "alfred", "run", "", *(case.id for case in cases)),
            *("--api", cases[0].api, "--operation", OPERATION, "--batch", "--yes", "--json"),
            cwd=self._folder,
            env=self._env,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
        )
        output, numbers = asyncio.create_task(process.communicate()), {c.number for c in cases}
        try:
            while interrupt and not output.done():
                if any(call.number in numbers for call in self._books.log[-200:]):
                    process.send_signal(signal.SIGINT)
                    now = time.time()
                    self.strikes.append(Strike(Blow.INTERRUPT, COMMAND, COMMAND, now, now))
                    break
                await asyncio.sleep(_POLL_SECONDS)
            lines = map(json.loads, (await output)[0].splitlines())
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        results = [Result.model_validate(line) for line in lines if "request_id" in line]
        for result in results:
            self._hear(result)
        return sum(result.status != "cancelled" for result in results)
