"""The `alfred` command."""

import gc
import io
import os
import re
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from alfred import commands
from alfred.terminal.output import fail
from alfred_shared.errors import AlfredError, UsageError

LISTED_FIRST = ("run", "runs")
# Start-up creates many long-lived objects, which the garbage collector would scan repeatedly.
ALLOCATIONS_AT_THE_START = 500_000

_UNDECODED = re.compile(r"[\udc80-\udcff]")
_USE_UTF8 = "Convert it, or set the terminal or script to UTF-8."


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    modules = (module.name for module in iter_modules(commands.__path__))
    for name in dict.fromkeys([*LISTED_FIRST, *modules]):
        app.add_typer(import_module(f"{commands.__name__}.{name}").app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"alfred {version('alfred')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the release and exit.")
    ] = False,
) -> None:
    """Turn an intent and a document into the right call against a REST API."""


def main() -> None:
    gc.set_threshold(ALLOCATIONS_AT_THE_START)
    # pydantic would search all installed packages for them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    as_json = "--json" in sys.argv
    try:
        _check_arguments(sys.argv[1:])
        sys.exit(build_app()(standalone_mode=not as_json))
    except typer.TyperException as error:
        fail(UsageError("usage", error.format_message()), as_json=as_json)
        sys.exit(2)
    except AlfredError as error:
        fail(error, as_json=as_json)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except Exception as error:
        fail(described := _unexpected(error), as_json=as_json)
        sys.exit(2 if isinstance(described, UsageError) else 1)
    finally:
        gc.freeze()  # The last collection would only delay the exit.


def _check_arguments(arguments: list[str]) -> None:
    """Refuse text that is not UTF-8. A file's name may be any bytes."""
    for number, argument in enumerate(arguments, 1):
        if _UNDECODED.search(argument) and not os.path.lexists(argument):
            shown = _UNDECODED.sub("?", argument)[:80]
            raise UsageError("usage", f"Argument {number} ({shown}) is not UTF-8. {_USE_UTF8}")


def _unexpected(error: Exception) -> AlfredError:
    # pydantic wraps the encoder's error in one of its own.
    if isinstance(error, UnicodeError) or "surrogates not allowed" in str(error):
        message = f"A path, a variable or the input is not UTF-8. {_USE_UTF8}"
        return UsageError("usage", message)
    if isinstance(error, OSError):
        return AlfredError("system_error", str(error))
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{type(error).__name__} in {frame.filename}:{frame.lineno}"
    return AlfredError("internal_error", f"Alfred failed unexpectedly ({place}).")
