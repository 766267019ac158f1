"""`alfred operations`, `alfred init` and `alfred doctor`."""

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
    output: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="By default alfred.yaml; - prints the profile."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a starting profile for a spec. Never overwrites a file."""
    from alfred.actions.init_profile import write_starter

    write_starter(spec, name, base_url, output, as_json=as_json)


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check configuration, specs, credentials, broker, database and model."""
    from alfred.actions.doctor import examine

    if not run_async(examine(as_json=as_json)):
        raise typer.Exit(1)
