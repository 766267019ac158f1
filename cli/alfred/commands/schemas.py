"""The command that describes the public topics."""

from pathlib import Path
from typing import Annotated

import typer

from alfred.options import AsJson
from alfred.terminal.output import emit
from alfred_shared.errors import UsageError

app = typer.Typer()


@app.command()
def schemas(
    folder: Annotated[
        Path | None, typer.Argument(help="Write it here, with a JSON Schema for each message.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the AsyncAPI document of the public topics."""
    from alfred.actions.asyncapi import asyncapi, files

    if folder is None:
        if as_json:
            emit(asyncapi())
        else:
            print(files()["asyncapi.json"], end="")
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files().items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError("usage", f"Cannot write to {folder}: {error.strerror}.") from error
