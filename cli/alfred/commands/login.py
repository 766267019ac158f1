"""`alfred login`."""

from typing import Annotated

import typer

from alfred.options import Api, run_async
from alfred_shared.errors import UsageError

app = typer.Typer()


@app.command()
def login(
    api: Api = None,
    mailbox: Annotated[
        str | None, typer.Option(metavar="NAME", help="Sign in to this intake source instead.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the provider's page in a browser.")] = True,
) -> None:
    """Sign in with OAuth2 in a browser, to get an API's first refresh token."""
    from alfred.actions.login import log_in
    from alfred.actions.select_api import chosen_profile
    from alfred_shared.config.loader import load_config
    from alfred_shared.config.settings import load_settings

    config = load_config(load_settings())
    if mailbox is None:
        credentials = chosen_profile(config, None, None, api)[1].auth
    elif (source := config.intake.get(mailbox)) and source.mailbox and source.mailbox.oauth2:
        credentials = (source.mailbox.oauth2,)
    else:
        raise UsageError("usage", f"intake has no mailbox with oauth2 named {mailbox!r}.")
    run_async(log_in(credentials, browser=browser))
