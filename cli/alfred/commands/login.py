"""`alfred login`."""

from typing import Annotated

import typer

from alfred.options import Api, run_async

app = typer.Typer()


@app.command()
def login(
    api: Api = None,
    browser: Annotated[bool, typer.Option(help="Open the provider's page in a browser.")] = True,
) -> None:
    """Sign in with OAuth2 in a browser, to get an API's first refresh token."""
    from alfred.actions.login import log_in
    from alfred.actions.select_api import chosen_profile
    from alfred_shared.config.loader import load_config
    from alfred_shared.config.settings import load_settings

    _, profile = chosen_profile(load_config(load_settings()), None, None, api)
    run_async(log_in(profile.auth, browser=browser))
