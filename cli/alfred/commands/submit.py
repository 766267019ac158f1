"""The command that hands files to a deployment as a producer would."""

from pathlib import Path
from typing import Annotated

import typer

from alfred.options import Api, AsJson, run_async
from alfred_shared.errors import UsageError

app = typer.Typer()


@app.command()
def submit(
    intent: Annotated[str, typer.Argument(help="What to do with each document.")],
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files, and folders whose files are all taken.")
    ] = None,
    api: Api = None,
    operation: Annotated[
        str | None, typer.Option(metavar="ID", help="The operation or recipe to use.")
    ] = None,
    data: Annotated[str, typer.Option(metavar="JSON", help="Values, by name.")] = "{}",
    wait: Annotated[bool, typer.Option(help="Wait until each run ends or stops to ask.")] = True,
    timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Give up waiting after this silence.")
    ] = 300,
    as_json: AsJson = False,
) -> None:
    """Publish one request per file on alfred.requests."""
    from pydantic_core import from_json

    from alfred.actions.submit import files_in, submit_all

    try:
        values = from_json(data, allow_inf_nan=False)
    except ValueError as error:
        raise UsageError("usage", f"--data is not JSON: {error}") from error
    if not isinstance(values, dict):
        raise UsageError("usage", "--data must be a JSON object.")
    if not (intent.strip() or operation):
        raise UsageError("usage", "Say what to do, or give --operation.")
    request = {"api": api, "operation": operation, "data": values}
    files = files_in(paths) if paths else [None]
    work = submit_all(intent, files, request, timeout if wait else None, as_json=as_json)
    raise typer.Exit(run_async(work))
