"""Commands for what people confirmed: routes, look-up answers and suppliers' accounts."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from alfred.options import Api, AsJson, run_async
from alfred.terminal.output import console, emit, printable

if TYPE_CHECKING:
    from alfred_shared.storage.learned import Learned

group = typer.Typer(help="Choices that Alfred remembers.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="memories")

Kind = Annotated[
    str | None, typer.Option(help="Such as route, lookup, coding, tax_code or ignored.")
]


@group.command("list")
def list_memories(api: Api = None, kind: Kind = None, as_json: AsJson = False) -> None:
    """List what Alfred remembers."""
    run_async(_list(api, kind, as_json=as_json))


@group.command()
def forget(
    api: str,
    key: Annotated[str | None, typer.Argument(help="By default all of the API's.")] = None,
    kind: Kind = None,
    as_json: AsJson = False,
) -> None:
    """Forget memories, so that Alfred asks again."""
    run_async(_forget(api, kind, key, as_json=as_json))


@group.command()
def save(api: str, as_json: AsJson = False) -> None:
    """Write the remembered pairings and ignored keys into the API's profile."""
    from alfred.actions.save_memories import save_memories

    path, saved = run_async(save_memories(api))
    if as_json:
        emit({"path": str(path), **saved})
    else:
        console().print(printable(f"Wrote {' and '.join(saved)} of {api} to {path}."))


async def _list(api: str | None, kind: str | None, *, as_json: bool) -> None:
    from alfred.actions.session import reading
    from alfred_shared.storage import learned

    async with reading() as session:
        found = await learned.list_memories(session.context.database, api, kind)
    _show(None, found, as_json=as_json)


async def _forget(api: str, kind: str | None, key: str | None, *, as_json: bool) -> None:
    from alfred.actions.session import reading
    from alfred_shared.storage import learned

    keys = None if key is None else [key]
    async with reading() as session:
        database, by = session.context.database, session.actor.name
        gone = await learned.forget_memories(database, by, api, kind, keys)
    _show("Forgotten", gone, as_json=as_json)


def _show(title: str | None, memories: list["Learned"], *, as_json: bool) -> None:
    from alfred.terminal.report import clock, table

    if as_json:
        for memory in memories:
            emit(memory._asdict())
        return
    listing = table(title, "Kind", "API", "Key", "Value", "By", "When")
    for kind, api, key, value, by, at in memories:
        listing.add_row(*map(printable, (kind, api, key, json.dumps(value), by)), clock(at))
    console().print(listing if memories else "Nothing is remembered.")
