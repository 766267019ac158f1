"""`alfred operations`, `alfred init` and `alfred doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from alfred.options import Api, AsJson, BaseUrl, Spec, run_async

app = typer.Typer()


@app.command()
def operations(
    spec: Spec = None, base_url: BaseUrl = None, api: Api = None, as_json: AsJson = False
) -> None:
    """List the operations of a spec, and say which of them cannot be used."""
    from alfred.actions.list_operations import show_operations
    from alfred.actions.select_api import chosen_profile
    from alfred_operator.catalog import load_catalog
    from alfred_shared.config.loader import load_config
    from alfred_shared.config.profiles import Config
    from alfred_shared.config.settings import load_settings

    config = Config() if spec else load_config(load_settings())
    _, profile = chosen_profile(config, spec, base_url, api)
    show_operations(load_catalog(profile), as_json=as_json)


@app.command()
def init(
    spec: Annotated[str, typer.Argument(help="An OpenAPI spec: a file or URL.")],
    name: Annotated[
        str | None, typer.Option(help="What to call the API. By default, from the spec's title.")
    ] = None,
    base_url: BaseUrl = None,
    overlay: Annotated[str | None, typer.Option(metavar="FILE", help="Fixes to the spec.")] = None,
    secret_env: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The variable with the token, key or password."),
    ] = None,
    sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An invoice from one of your suppliers.")
    ] = None,
    answer: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Answer a question.")
    ] = None,
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answers by key, in YAML or JSON.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="By default alfred.yaml; - prints the profile."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a profile that books supplier invoices. Reads the API, and never writes to it."""
    from alfred.actions.init_profile import Init, Options

    options = Options(
        spec=spec,
        name=name,
        base_url=base_url,
        overlay=overlay,
        secret_variables=secret_env or (),
        sample=sample,
        answers=answer or (),
        answers_file=answers,
        output=output,
        force=force,
        as_json=as_json,
    )
    Init(options).run()


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check configuration, specs, credentials, broker, database and model."""
    from alfred.actions.doctor import examine

    if not run_async(examine(as_json=as_json)):
        raise typer.Exit(1)
