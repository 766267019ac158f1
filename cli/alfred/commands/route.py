"""`alfred route`."""

from typing import Annotated

import typer

from alfred.options import Api, AsJson, BaseUrl, Spec

app = typer.Typer()


@app.command()
def route(
    spec: Spec = None,
    base_url: BaseUrl = None,
    api: Api = None,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="How many candidates to list.")] = 5,
    with_document: Annotated[
        bool, typer.Option("--with-document", help="Route as if a document were attached.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show which operation each intent on stdin leads to. Calls no API."""
    from alfred.actions.route import route_intents

    if not route_intents(spec, base_url, api, top, has_documents=with_document, as_json=as_json):
        raise typer.Exit(1)
