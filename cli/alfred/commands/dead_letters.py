"""Commands for messages that were set aside."""

from typing import Annotated

import typer

from alfred.options import AsJson, run_async
from alfred.terminal.output import console, emit, fail, printable
from alfred_shared.errors import Refused, UsageError

app = typer.Typer()
letters = typer.Typer(help="List and replay messages that were set aside.", no_args_is_help=True)
app.add_typer(letters, name="dead-letters")

_EMBEDDED_SECONDS = 600


@letters.command("list")
def list_(
    limit: Annotated[int, typer.Option(min=1, help="How many, newest first.")] = 100,
    as_json: AsJson = False,
) -> None:
    """Show the dead letters that have not been replayed, each with its cause."""
    run_async(_list(limit, as_json))


@letters.command()
def replay(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Replay all that are listed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Put dead letters back on their topics. Nothing is written twice because of it."""
    if bool(ids) == every:
        raise UsageError("usage", "Give either ids or --all.")
    raise typer.Exit(run_async(_replay(ids, as_json)))


async def _list(limit: int, as_json: bool) -> None:
    from alfred.actions.session import reading
    from alfred.terminal.report import clock, table
    from alfred_shared.bus.dead_letters import DeadLetters

    async with reading() as session:
        found = await DeadLetters(session.context.database, session.context.blobs).waiting(limit)
    if as_json:
        for name, letter in found.items():
            emit({"id": name, **letter.model_dump(mode="json")})
        return
    shown = table(None, "Id", "When", "Topic", "Cause")
    shown.columns[0].no_wrap = True
    for name, letter in found.items():
        cause = f"{letter.error.code}: {letter.error.message}"
        shown.add_row(name, clock(letter.at), letter.source_topic, printable(cause))
    console().print(shown if found else "No dead letters.")


async def _replay(ids: list[str] | None, as_json: bool) -> int:
    from alfred.actions.session import acting
    from alfred_shared.bus.dead_letters import DeadLetters
    from alfred_shared.bus.local import LocalBus

    code = 0
    async with acting() as session:
        bus = session.context.bus
        store = DeadLetters(session.context.database, session.context.blobs)
        for name in ids or reversed(await store.waiting()):
            try:
                letter = await store.replay(name, bus)
            except Refused as refusal:
                fail(refusal, as_json=as_json, id=name)
                code = 1
                continue
            if as_json:
                emit({"id": name, "replayed": True, "topic": letter.source_topic})
            else:
                print(f"{name}: replayed on {letter.source_topic}")
        if isinstance(bus, LocalBus):
            await bus.idle(_EMBEDDED_SECONDS)
    return code
