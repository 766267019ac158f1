"""Options that several commands share."""

from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

import typer

T = TypeVar("T")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON lines and nothing else.")]
Spec = Annotated[str | None, typer.Option(metavar="FILE", help="An OpenAPI spec: a file or URL.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Where the spec's API runs.")]
Api = Annotated[str | None, typer.Option(metavar="NAME", help="A profile in alfred.yaml.")]


def run_async(work: Coroutine[Any, Any, T]) -> T:
    import sys

    if sys.platform == "win32":
        from asyncio import run
    else:
        from uvloop import run
    return run(work)
