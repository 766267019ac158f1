"""Starts runs from the command line and waits for their results."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import typer

from alfred.actions.interruption import Interruption
from alfred.actions.run_ids import BatchLog, origin, run_ids
from alfred.actions.session import Session
from alfred.terminal.output import console, fail, printable, say
from alfred.terminal.report import exit_code, print_status, report
from alfred_shared.contracts.decisions import Answer, Approve, Decision, Reject, Start
from alfred_shared.contracts.messages.public import WAITING, Result
from alfred_shared.errors import AlfredError, Refused, Unavailable

T = TypeVar("T")

BATCH_WIDTH = 64
_NOT_STARTED = Refused("not_started", "The command stopped before it came to this file.")


async def run_one(
    session: Session,
    start: Start,
    files: Sequence[Path],
    request_id: str | None,
    *,
    as_json: bool,
) -> int:
    try:
        documents = tuple([await session.document(path) for path in files])
    except Refused as refusal:
        _not_started(refusal, as_json=as_json)
        return 1
    start, interruption = (
        start.but(documents=documents),
        Interruption(session.context, as_json=as_json),
    )
    unfinished = await session.run_client.unfinished(session.actor)
    with run_ids(session.context.settings.home, [start], unfinished) as (own_id,):
        async with interruption.watching():
            if request_id is None:
                result = await session.start_or_retry(start, own_id)
            else:
                result = await session.start(start, request_id)
    report(result, as_json=as_json)
    at_terminal = not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    while (
        at_terminal
        and not interruption.cause
        and result.status in WAITING
        and (decision := _ask(result))
    ):
        try:
            async with interruption.watching():
                result = await session.decide(result.request_id, decision)
        except Refused as refusal:
            fail(refusal, as_json=False)
            break
        report(result if result.status in WAITING else _outcome_only(result), as_json=False)
    if interruption.cause and result.status == "cancelled":
        say("Run the same command again to finish.")
        return interruption.exit_code
    return exit_code([result.status])


async def run_batch(session: Session, start: Start, files: Sequence[Path], *, as_json: bool) -> int:
    """Start a run for each document concurrently, and report them in the order given."""
    width = asyncio.Semaphore(BATCH_WIDTH)
    interruption = Interruption(session.context, as_json=as_json)

    async def attempt(work: Callable[[], Awaitable[T]]) -> T | AlfredError:
        async with width:
            try:
                return _NOT_STARTED if interruption.cause else await work()
            except AlfredError as error:
                if isinstance(error, Unavailable):
                    interruption.stop(error)
                return error

    async def other(request_id: str) -> Result | AlfredError:
        async with width:
            try:  # It has started, so it is followed, and cancelled, after an interruption too.
                return await session.follow_other(request_id, again=origin(request_id) in resumed)
            except AlfredError as error:
                return error

    async def run(each: Start | AlfredError, request_id: str) -> list[Result | AlfredError]:
        if isinstance(each, AlfredError):
            return [each]
        first = await attempt(partial(session.start_or_retry, each, request_id))
        others = first.other_runs if isinstance(first, Result) else ()
        return [first, *await asyncio.gather(*map(other, others))]

    statuses: list[str] = []
    async with interruption.watching():
        read = await asyncio.gather(*(attempt(partial(session.document, path)) for path in files))
        starts = [
            d if isinstance(d, AlfredError) else start.but(documents=(d,), split=True) for d in read
        ]
        home = session.context.settings.home
        named = [s if isinstance(s, Start) else start for s in starts]
        log = BatchLog(home, session.actor.name, named)
        resumed = {*map(origin, await session.run_client.unfinished(session.actor)), *log.ids()}
        with run_ids(home, named, resumed) as ids:
            log.keep(ids)
            runs = list(zip(files, map(asyncio.create_task, map(run, starts, ids)), strict=True))
            for path, task in runs if as_json else _with_progress(runs):
                statuses += (_report_file(path, each, as_json=as_json) for each in await task)
    if not as_json:
        counts = (f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))
        console().print(", ".join(counts), style="bold")
    left = sum(status in ("cancelled", "unfinished") for status in statuses)
    if not (interruption.cause and left):
        log.drop()
        return exit_code(statuses)
    say(f"{left} of {len(statuses)} files are left. Run the same command again to finish.")
    return interruption.exit_code


def _report_file(path: Path, outcome: Result | AlfredError, *, as_json: bool) -> str:
    """Print what became of a file, and return the word under which it is counted."""
    if isinstance(outcome, AlfredError):
        _not_started(outcome, as_json=as_json, file=str(path))
        return (
            "unfinished"
            if outcome is _NOT_STARTED or isinstance(outcome, Unavailable)
            else "failed"
        )
    if as_json:
        report(outcome, as_json=True, file=str(path))
    else:
        print_status(outcome, f"{path}:")
    return outcome.status


def _with_progress(items: Sequence[T]) -> Iterable[T]:
    from rich.progress import track

    return track(items, "Running", console=console(), transient=True)


def _not_started(error: AlfredError, *, as_json: bool, **record: str) -> None:
    # Only a refusal is certain to write nothing: a stored request may yet be carried out.
    if as_json and isinstance(error, Refused):
        record["status"] = "failed"
    fail(error, as_json=as_json, **record)


def _outcome_only(result: Result) -> Result:
    """Return the result without the plan, which the user has just seen and approved."""
    calls = tuple(
        call.but(decisions=(), warnings=(), body=None)
        for call in result.calls
        if call.status != "planned"
    )
    return result.but(fields={}, calls=calls)


def _ask(result: Result) -> Decision | None:
    """Prompt the user for a decision. Return None to leave the run waiting."""
    with suppress(typer.Abort):
        if result.plan_hash and not result.resumable:
            choice = typer.prompt("Send it? [y]es, [n]o, [l]ater", default="l").strip().lower()
            if choice in ("y", "yes"):
                return Approve(plan_hash=result.plan_hash)
            return Reject() if choice in ("n", "no") else None
        typed = {
            q.pointer: typer.prompt(printable(q.label or q.pointer), "", show_default=False)
            for q in result.questions
        }
        if values := {pointer: value for pointer, value in typed.items() if value}:
            return Answer(values=values)
    return None
