"""Options that several commands share."""

import sys
from collections.abc import Coroutine
from importlib import import_module
from typing import Annotated, Any, TypeVar

import typer

T = TypeVar("T")

_MISSING: Any = None
"""In `sys.modules`, it makes an import fail."""

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON lines and nothing else.")]
Spec = Annotated[str | None, typer.Option(metavar="FILE", help="An OpenAPI spec: a file or URL.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Where the spec's API runs.")]
Api = Annotated[str | None, typer.Option(metavar="NAME", help="A profile in alfred.yaml.")]


def run_async(work: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        from asyncio import run
    else:
        from uvloop import run
    _import_lean()
    return run(work)


def _import_lean() -> None:
    """Keep structlog and httpx from importing the extras of their consoles, which take 50 ms."""
    sys.modules.setdefault("httpx._main", _MISSING)
    if sys.modules.setdefault("rich", _MISSING) is _MISSING:
        try:
            import_module("structlog")
        finally:
            del sys.modules["rich"]
