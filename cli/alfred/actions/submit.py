"""Submits files through the client, and reports each one's result."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from alfred.client import Client
from alfred.terminal.output import emit, fail, printable
from alfred.terminal.report import exit_code, print_status, report
from alfred_shared.bus import check_broker
from alfred_shared.config.settings import load_settings
from alfred_shared.errors import AlfredError, Unavailable, UsageError
from alfred_shared.telemetry.logs import configure_logging

WIDTH = 32


def files_in(paths: Sequence[Path]) -> list[Path | None]:
    """Expand each folder to the files below it, skipping hidden ones."""
    files: list[Path | None] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = (each for each in sorted(path.rglob("*")) if each.is_file())
        files += (f for f in found if not any(p.startswith(".") for p in f.relative_to(path).parts))
    if not files:
        raise UsageError("usage", "These folders hold no files.")
    return list(dict.fromkeys(files))


async def submit_all(
    intent: str,
    files: Sequence[Path | None],
    request: Mapping[str, Any],
    timeout: float | None,
    *,
    as_json: bool,
) -> int:
    """Return the exit code. Without `timeout`, no result is awaited."""
    settings = load_settings()
    configure_logging(settings)
    await check_broker(settings)
    width = asyncio.Semaphore(WIDTH)
    statuses = []
    async with Client(settings, results=timeout is not None) as client:

        async def send(file: Path | None) -> str:
            async with width:
                return await client.submit(intent, *filter(None, [file]), **request)

        last_news = time.monotonic()
        for file, sending in [(file, asyncio.create_task(send(file))) for file in files]:
            about = {"file": str(file)} if file else {}
            try:
                about["request_id"] = await sending
                left = None if timeout is None else last_news + timeout - time.monotonic()
                statuses.append(await _report(client, about, left, as_json=as_json))
                last_news = time.monotonic()
            except AlfredError as error:
                fail(error, as_json=as_json, **about)
                statuses.append("failed")
    return exit_code(statuses)


async def _report(
    client: Client, about: dict[str, str], timeout: float | None, *, as_json: bool
) -> str:
    request_id, file = about["request_id"], about.get("file")
    if timeout is None:
        if as_json:
            emit(about)
        else:
            print(printable(f"{file}: {request_id}" if file else request_id))
        return "succeeded"
    try:
        result = await client.result(request_id, timeout=timeout)
    except TimeoutError:
        message = f"No result yet. The request stands: see `alfred show {request_id}`."
        raise Unavailable("no_result_yet", message) from None
    if as_json:
        report(result, as_json=True, history=False, **about)
    else:
        print_status(result, f"{file}:" if file else "")
    return result.status
