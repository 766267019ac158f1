"""Commands that look at runs and decide them."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from alfred.options import Api, AsJson, run_async
from alfred.terminal.output import console, emit, fail, printable
from alfred_shared.errors import Refused, UsageError

if TYPE_CHECKING:
    from alfred_shared.contracts.decisions import Decision

app = typer.Typer()

Run = Annotated[str, typer.Argument(help="The run's request_id.")]


@app.command()
def show(run: Run, as_json: AsJson = False) -> None:
    """Show a run with its audit trail."""
    from alfred.actions.session import reading
    from alfred.terminal.report import exit_code, report

    async def work() -> int:
        async with reading() as session:
            result = await session.run_client.result(session.actor, run)
        report(result, as_json=as_json, history=True)
        return exit_code([result.status])

    raise typer.Exit(run_async(work()))


@app.command()
def approve(
    run: Run,
    plan: Annotated[
        str | None, typer.Option(metavar="HASH", help="Only if this is still the plan.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Approve a waiting run, and send its calls."""
    from alfred_shared.contracts.decisions import Approve

    _decide(run, Approve(plan_hash=plan or ""), as_json)


@app.command()
def reject(
    run: Run,
    reason: Annotated[str, typer.Option(help="For the audit trail.")] = "",
    as_json: AsJson = False,
) -> None:
    """Reject a waiting run."""
    from alfred_shared.contracts.decisions import Reject

    _decide(run, Reject(reason=reason[:2000]), as_json)


@app.command()
def answer(
    run: Run,
    settings: Annotated[
        list[str],
        typer.Option("--set", metavar="POINTER=VALUE", help="An empty value leaves it out."),
    ],
    as_json: AsJson = False,
) -> None:
    """Answer a question or correct a value. The new plan needs approval."""
    from alfred_shared.contracts.decisions import Answer

    values = {}
    for setting in settings:
        pointer, equals, text = setting.partition("=")
        if not (pointer and equals):
            raise UsageError("usage", f"--set takes POINTER=VALUE, not {setting!r}.")
        values[pointer] = _value(text)
    _decide(run, Answer(values=values), as_json)


@app.command()
def settle(
    run: Run,
    written: Annotated[bool, typer.Option("--written/--not-written", help="What you found.")],
    as_json: AsJson = False,
) -> None:
    """Say whether the write of an outcome_unknown took place."""
    from alfred_shared.contracts.decisions import Settle

    _decide(run, Settle(written=written), as_json)


@app.command()
def resume(run: Run, as_json: AsJson = False) -> None:
    """Go on with a half-written recipe, or with a run whose command was killed."""
    from alfred_shared.contracts.decisions import Resume

    _decide(run, Resume(), as_json)


@app.command()
def cancel(
    run: Run,
    reason: Annotated[str, typer.Option(help="For the audit trail.")] = "",
    as_json: AsJson = False,
) -> None:
    """Stop a run that is running or waiting."""
    from alfred_shared.contracts.decisions import Cancel

    _decide(run, Cancel(reason=reason[:2000]), as_json)


@app.command()
def retry(run: Run, as_json: AsJson = False) -> None:
    """Take up a failed, cancelled, rejected or half-written run, with its corrections."""
    from alfred_shared.contracts.decisions import Retry

    _decide(run, Retry(), as_json)


@app.command()
def skip(run: Run, as_json: AsJson = False) -> None:
    """Finish a half-written recipe without the call at which it stopped."""
    from alfred_shared.contracts.decisions import Skip

    _decide(run, Skip(), as_json)


@app.command()
def runs(
    status: Annotated[list[str] | None, typer.Option(help="Can be repeated.")] = None,
    api: Api = None,
    operation: Annotated[str | None, typer.Option(metavar="ID")] = None,
    search: Annotated[str | None, typer.Option(help="A supplier, number or file name.")] = None,
    days: Annotated[float | None, typer.Option(min=0, help="Only runs this recent.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 50,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    import time
    from typing import get_args

    from alfred.actions.session import reading
    from alfred.terminal.report import clock, held_up, table
    from alfred_shared.contracts.messages.public import Status
    from alfred_shared.runtime.run_client import RunSummary

    if not set(status or ()) <= set(get_args(Status)):
        raise UsageError("usage", f"--status is one of {', '.join(get_args(Status))}.")

    async def work() -> list[RunSummary]:
        async with reading() as session:
            return await session.run_client.runs(
                session.actor,
                statuses=status or (),
                api=api,
                operation=operation,
                search=search,
                since=None if days is None else time.time() - days * 86_400,
                limit=limit,
            )

    found = run_async(work())
    if as_json:
        for summary in found:
            emit(summary.model_dump())
        return
    listing = table(None, "Run", "Started", "Status", "Operation", "About")
    listing.columns[0].no_wrap = True
    for s in found:
        about = f"{s.title}\n{held_up(s.waiting)}" if s.waiting else s.title
        cells = (s.request_id, clock(s.created_at), s.status, s.operation or "", about)
        listing.add_row(*map(printable, cells))
    console().print(listing if found else "No runs.")


def _value(text: str) -> Any:
    """Parse quoted text, objects and lists as JSON. Keep other text, so `0815` keeps its zero."""
    if text.startswith(("{", "[", '"')) or text == "null":
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            pass
    return text or None


def _decide(run: str, decision: "Decision", as_json: bool) -> None:
    raise typer.Exit(run_async(_see_through(run, decision, as_json)))


async def _see_through(run: str, decision: "Decision", as_json: bool) -> int:
    from alfred.actions.interruption import Interruption
    from alfred.actions.session import acting
    from alfred.terminal.report import exit_code, print_status, report
    from alfred_shared.contracts.decisions import Approve, Cancel

    async with acting() as session:
        before = await session.run_client.result(session.actor, run)
        if isinstance(decision, Approve) and not decision.plan_hash:
            decision = Approve(plan_hash=before.plan_hash or "")
        try:
            async with Interruption(session.context, as_json=as_json).watching():
                result = await session.decide(run, decision)
        except Refused as refusal:
            result = await session.run_client.result(session.actor, run)
            sent = result.status == "succeeded" and decision == Approve(
                plan_hash=result.plan_hash or ""
            )
            if not sent:
                if as_json:
                    error = {"code": refusal.code, "message": refusal.message}
                    report(result, as_json=True, error=error)
                else:
                    fail(refusal, as_json=False)
                    print_status(result)
                return exit_code([result.status]) or 1
    report(result, as_json=as_json)
    as_asked = isinstance(decision, Cancel) and result.status == "cancelled"
    return 0 if as_asked else exit_code([result.status])
