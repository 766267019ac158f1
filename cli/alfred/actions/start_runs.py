"""Starts runs from the command line and waits for their results."""

import asyncio
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import typer

from alfred.actions.session import Session
from alfred.terminal.output import console, fail, printable
from alfred.terminal.report import exit_code, print_status, report
from alfred_shared.contracts.decisions import Answer, Approve, Decision, Reject, Start
from alfred_shared.contracts.messages.public import WAITING, Result
from alfred_shared.errors import AlfredError, Refused

T = TypeVar("T")

BATCH_WIDTH = 64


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
    result = await session.start(start.but(documents=documents), request_id)
    report(result, as_json=as_json)
    at_terminal = not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    while at_terminal and result.status in WAITING and (decision := _ask(result)):
        try:
            result = await session.decide(result.request_id, decision)
        except Refused as refusal:
            fail(refusal, as_json=False)
            break
        report(result if result.status in WAITING else _outcome_only(result), as_json=False)
    return exit_code([result.status])


async def run_batch(session: Session, start: Start, files: Sequence[Path], *, as_json: bool) -> int:
    """Start one run per file concurrently, and report them in the order given."""
    width = asyncio.Semaphore(BATCH_WIDTH)

    async def run(path: Path) -> Result | AlfredError:
        async with width:
            try:
                return await session.start(start.but(documents=(await session.document(path),)))
            except AlfredError as error:
                return error

    runs = [(path, asyncio.create_task(run(path))) for path in files]
    statuses = []
    for path, task in runs if as_json else _with_progress(runs):
        outcome = await task
        if isinstance(outcome, AlfredError):
            _not_started(outcome, as_json=as_json, file=str(path))
        elif as_json:
            report(outcome, as_json=True, file=str(path))
        else:
            print_status(outcome, f"{path}:")
        statuses.append(outcome.status if isinstance(outcome, Result) else "failed")
    if not as_json:
        counts = (f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))
        console().print(", ".join(counts), style="bold")
    return exit_code(statuses)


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
            question.pointer: typer.prompt(printable(question.pointer), "", show_default=False)
            for question in result.questions
        }
        if values := {pointer: value for pointer, value in typed.items() if value}:
            return Answer(values=values)
    return None
