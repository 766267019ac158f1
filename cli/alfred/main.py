"""The `alfred` command."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from alfred import commands
from alfred.output import fail
from alfred_shared.errors import AlfredError, UsageError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Turn an intent and a document into the right call against a REST API.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    try:
        build_app()()
    except AlfredError as error:
        fail(error, as_json="--json" in sys.argv)
        sys.exit(2 if isinstance(error, UsageError) else 1)
