"""Stops a command in good order: on Ctrl-C, on SIGTERM, or when it cannot store its work."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NoReturn

from alfred.terminal.output import fail, say
from alfred_shared.bus.local import LocalBus
from alfred_shared.errors import AlfredError, Unavailable
from alfred_shared.runtime.context import Context

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RESERVE_BYTES = 4 * 2**20
# How long the disk may go on failing before the command ends without its report.
_DISK_SECONDS = 3.0
_AGAIN = "Run the same command again to finish."


class Interruption:
    def __init__(self, context: Context, *, as_json: bool) -> None:
        self.cause: AlfredError | None = None
        self.exit_code = 1
        self._context = context
        self._as_json = as_json
        self._reserve = context.settings.home / "reserve"
        self._first_fault: float | None = None

    def stop(self, cause: AlfredError) -> None:
        """Begin no more writes, and have the runs under way cancelled."""
        if self.cause is None:
            self.cause = cause
            self._context.interrupted.set()
            say(f"{cause.message} Stopping, once any write in flight has finished.")
        if isinstance(cause, Unavailable):
            with suppress(OSError):
                self._reserve.unlink()

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        context = self._context
        loop = asyncio.get_running_loop()
        if context.settings.database_url is None:
            _set_aside(self._reserve)
        context.database.on_disk_fault = self._on_disk_fault
        before = {
            number: signal.signal(
                number, lambda n, _: loop.call_soon_threadsafe(self._on_signal, n)
            )
            for number in _SIGNALS
        }
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
            if self.cause and isinstance(context.bus, LocalBus):
                await context.bus.abort()

    def _on_signal(self, number: int) -> None:
        again = self.exit_code != 1
        self.exit_code = 128 + number
        if again:
            self._quit(AlfredError("interrupted", "Interrupted twice."))
        self.stop(AlfredError("interrupted", "Interrupted."))

    def _on_disk_fault(self, fault: Unavailable) -> None:
        now = asyncio.get_running_loop().time()
        self._first_fault = self._first_fault or now
        self.stop(fault)
        if now - self._first_fault > _DISK_SECONDS:
            self._quit(fault)

    def _quit(self, cause: AlfredError) -> NoReturn:
        """End as a crash would, which loses nothing. Handlers would wait for the cause to pass."""
        message = f"{cause.message} A write in flight may end as outcome_unknown. {_AGAIN}"
        with suppress(OSError):
            fail(AlfredError(cause.code, message), as_json=self._as_json)
            sys.stdout.flush()
        os._exit(self.exit_code)


def _set_aside(reserve: Path) -> None:
    """Keep some space to give up when the disk fills, so that sent writes can still be recorded."""
    with suppress(OSError):
        if not (reserve.exists() and reserve.stat().st_size):
            reserve.write_bytes(bytes(_RESERVE_BYTES))
