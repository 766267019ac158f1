"""`alfred extract` and `alfred layouts`."""

from pathlib import Path
from typing import Annotated

import typer

from alfred.options import AsJson, run_async

app = typer.Typer()
layouts = typer.Typer(help="What Alfred has learned about senders' pages.", no_args_is_help=True)
app.add_typer(layouts, name="layouts")


@app.command()
def extract(
    files: Annotated[list[str], typer.Argument(help="PDFs, pictures, e-invoices, mails or text.")],
    fields: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A JSON list of fields. By default, an invoice's."),
    ] = None,
    locale: Annotated[
        str | None, typer.Option(help="How to read ambiguous dates and numbers, such as en_US.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read fields from documents, and call no API."""
    from alfred_extractor.workers import WORKER_MODULE
    from alfred_shared.workers.launch import start_early

    start_early(WORKER_MODULE)
    from alfred.actions.extract import extract_files

    if not run_async(extract_files(files, fields, locale, as_json=as_json)):
        raise typer.Exit(1)


@layouts.command("list")
def list_layouts(as_json: AsJson = False) -> None:
    """List the learned layouts."""
    from alfred.actions.extract import show_layouts

    run_async(show_layouts(as_json=as_json))


@layouts.command()
def forget(
    layout: Annotated[
        str, typer.Argument(help="A layout's id, or a sender's name for all of its.")
    ],
    as_json: AsJson = False,
) -> None:
    """Forget a layout. The sender's next document is read without it."""
    from alfred.actions.extract import forget_layouts

    run_async(forget_layouts(layout, as_json=as_json))
