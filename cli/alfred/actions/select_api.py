"""Selects the API that a command's options name."""

import os
from pathlib import Path

from alfred_shared.config.checks import base_url_fault
from alfred_shared.config.credentials import Credential, Secret
from alfred_shared.config.loader import located
from alfred_shared.config.profiles import Config, Profile
from alfred_shared.errors import UsageError

TOKEN_VARIABLE = "ALFRED_API_TOKEN"
KEY_VARIABLE = "ALFRED_API_KEY"


def chosen_profile(
    config: Config, spec: str | None, base_url: str | None, api: str | None
) -> tuple[str | None, Profile]:
    """Return a configured profile and its name, or for `--spec` None and an unnamed profile."""
    if spec is not None and api is not None:
        raise UsageError("usage", "Give either --spec or --api, not both.")
    if spec is not None:
        return None, _unnamed(spec, base_url)
    if base_url is not None:
        raise UsageError("usage", "--base-url goes with --spec. A profile has its own base_url.")
    known = ", ".join(config.apis)
    if api is not None:
        if api not in config.apis:
            message = f"There is no API named {api!r}. Configured: {known or 'none'}."
            raise UsageError("unknown_api", message)
        return api, config.apis[api]
    if len(config.apis) == 1:
        return next(iter(config.apis.items()))
    if config.apis:
        raise UsageError("usage", f"Choose an API with --api: {known}.")
    raise UsageError("usage", "Give --spec FILE, or write a profile with `alfred init SPEC`.")


def _unnamed(spec: str, base_url: str | None) -> Profile:
    if base_url is not None and (fault := base_url_fault(base_url)):
        raise UsageError("usage", f"--base-url {fault}.")
    credentials = (
        Credential(type="bearer", secret=Secret(env=TOKEN_VARIABLE)),
        Credential(type="api_key", secret=Secret(env=KEY_VARIABLE)),
    )
    return Profile(
        spec=located(spec, Path.cwd()),
        base_url=base_url,
        auth=tuple(c for c in credentials if c.secret and os.environ.get(c.secret.env or "")),
    )
