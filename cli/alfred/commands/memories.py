"""Commands for what people confirmed: routes, look-up answers and suppliers' accounts."""

import json
from typing import Annotated

import typer

from alfred.options import Api, AsJson, run_async
from alfred.terminal.output import console, emit, printable
from alfred_shared.errors import Refused

group = typer.Typer(help="Choices that Alfred remembers.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="memories")

Kind = Annotated[
    str | None, typer.Option(help="Such as route, lookup, coding, tax_code or ignored.")
]


@group.command("list")
def list_memories(api: Api = None, kind: Kind = None, as_json: AsJson = False) -> None:
    """List what Alfred remembers."""
    run_async(_show({"api": api, "kind": kind}, forget=False, as_json=as_json))


@group.command()
def forget(
    api: str,
    key: Annotated[str | None, typer.Argument(help="By default all of the API's.")] = None,
    kind: Kind = None,
    as_json: AsJson = False,
) -> None:
    """Forget memories, so that Alfred asks again."""
    run_async(_show({"api": api, "kind": kind, "key": key}, forget=True, as_json=as_json))


@group.command()
def save(api: str, as_json: AsJson = False) -> None:
    """Write the remembered pairings and ignored keys into the API's profile."""
    from alfred.actions.save_memories import save_memories

    path, saved = run_async(save_memories(api))
    if as_json:
        emit({"path": str(path), **saved})
    else:
        console().print(printable(f"Wrote {' and '.join(saved)} of {api} to {path}."))


async def _show(wanted: dict[str, str | None], *, forget: bool, as_json: bool) -> None:
    from alfred.actions.session import reading
    from alfred.terminal.report import clock, table
    from alfred_shared.storage.tables.operator import memories

    matching = [memories.c[name] == value for name, value in wanted.items() if value is not None]
    async with reading() as session:
        rows = await session.context.database.fetch(
            memories.delete().where(*matching).returning(*memories.c)
            if forget
            else memories.select().where(*matching).order_by(*memories.primary_key)
        )
    if forget and not rows:
        raise Refused("unknown_memory", "Nothing like that is remembered.")
    if as_json:
        for row in rows:
            emit(row._asdict() | {"value": json.loads(row.value)})
        return
    listing = table("Forgotten" if forget else None, "Kind", "API", "Key", "Value", "By", "When")
    for *cells, confirmed_at in rows:
        listing.add_row(*map(printable, cells), clock(confirmed_at))
    console().print(listing if rows else "Nothing is remembered.")
