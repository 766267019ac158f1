"""Commands that look at runs and decide them."""

import json
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from alfred.options import Api, AsJson, run_async
from alfred.terminal.output import fail
from alfred_shared.errors import Refused, UsageError

if TYPE_CHECKING:
    from alfred_shared.contracts.decisions import Decision

app = typer.Typer()

Run = Annotated[str, typer.Argument(help="The run's request_id.")]
_DAY: dict[str, Any] = {
    "formats": ["%Y-%m-%d"],
    "metavar": "YYYY-MM-DD",
    "help": "By document date, this day included.",
}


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
    supplier: Annotated[str | None, typer.Option(help="Words of the supplier's name.")] = None,
    month: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m"], metavar="YYYY-MM", help="By document date."),
    ] = None,
    first: Annotated[datetime | None, typer.Option("--from", **_DAY)] = None,
    last: Annotated[datetime | None, typer.Option("--to", **_DAY)] = None,
    days: Annotated[float | None, typer.Option(min=0, help="Only runs this recent.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="50, or all with --csv.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
) -> None:
    """List runs, newest first."""
    import calendar
    import time
    from typing import get_args

    from alfred.actions.list_runs import list_runs
    from alfred_shared.contracts.messages.public import Status
    from alfred_shared.storage.run_list import RunFilter

    if not set(status or ()) <= set(get_args(Status)):
        raise UsageError("usage", f"--status is one of {', '.join(get_args(Status))}.")
    if as_json and as_csv:
        raise UsageError("usage", "Give either --json or --csv.")
    if month and (first or last):
        raise UsageError("usage", "Give either --month, or --from and --to.")
    if month:
        first, last = month, month.replace(day=calendar.monthrange(month.year, month.month)[1])
    if first and last and last < first:
        raise UsageError("usage", "--to lies before --from.")
    wanted = RunFilter(
        statuses=tuple(status or ()),
        api=api,
        operation=operation,
        search=search,
        supplier=supplier,
        since=None if days is None else time.time() - days * 86_400,
        first_day=first.date() if first else None,
        last_day=last.date() if last else None,
    )
    run_async(list_runs(wanted, limit, "csv" if as_csv else "json" if as_json else "text"))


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
