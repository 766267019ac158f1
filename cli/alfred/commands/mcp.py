"""The command that serves an assistant over stdio."""

from pathlib import Path
from typing import Annotated

import typer

from alfred.options import Api, BaseUrl, Spec, run_async

app = typer.Typer()


@app.command()
def mcp(
    user: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Act as this AgentDesk user, with their roles."),
    ] = None,
    folder: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            resolve_path=True,
            help="Let the assistant submit files from here. Repeatable.",
        ),
    ] = None,
    spec: Spec = None,
    base_url: BaseUrl = None,
    api: Api = None,
) -> None:
    """Serve an assistant by the Model Context Protocol, on standard input and output."""
    from alfred.actions.serve_mcp import serve_stdio

    run_async(serve_stdio(user, tuple(folder or ()), spec, base_url, api))
