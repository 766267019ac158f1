"""Commands that start a run."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from alfred.options import Api, AsJson, BaseUrl, Spec, run_async
from alfred_shared.errors import UsageError

app = typer.Typer()

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Approve the write in advance.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Plan the call, and write nothing.")]
Force = Annotated[bool, typer.Option("--force", help="Book even a duplicate.")]
RequestId = Annotated[
    str | None, typer.Option(metavar="ID", help="Repeating an id shows its run, and starts none.")
]


@app.command()
def run(
    intent: Annotated[str, typer.Argument(help="What to do, in German or English.")],
    files: Annotated[list[Path] | None, typer.Argument(help="The documents.")] = None,
    spec: Spec = None,
    base_url: BaseUrl = None,
    api: Api = None,
    operation: Annotated[
        str | None, typer.Option(metavar="ID", help="The operation or recipe to use.")
    ] = None,
    data: Annotated[str, typer.Option(metavar="JSON", help="Values, by name.")] = "{}",
    yes: Yes = False,
    dry_run: DryRun = False,
    force: Force = False,
    batch: Annotated[bool, typer.Option("--batch", help="Make one run per document.")] = False,
    request_id: RequestId = None,
    as_json: AsJson = False,
) -> None:
    """Turn an intent and its documents into a call."""
    if batch and (request_id or not files):
        raise UsageError("usage", "--batch needs files, and takes no --request-id.")
    if not (intent.strip() or operation):
        raise UsageError("usage", "Say what to do, or give --operation.")
    if files and not os.environ.get("ALFRED_KAFKA"):
        from alfred_extractor.workers import WORKER_MODULE
        from alfred_shared.workers.launch import start_early

        start_early(WORKER_MODULE)
    start = {"intent": intent, "operation": operation, "data": _json("--data", data)}
    start |= {"yes": yes, "dry_run": dry_run, "force": force}
    work = _start(start, (spec, base_url, api), files or [], request_id, batch, as_json)
    raise typer.Exit(run_async(work))


@app.command()
def call(
    operation_id: str,
    spec: Spec = None,
    base_url: BaseUrl = None,
    api: Api = None,
    args: Annotated[
        str, typer.Option(metavar="JSON", help='{"path", "query", "header", "body"}')
    ] = "{}",
    file: Annotated[Path | None, typer.Option(help="The file, for an upload.")] = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    force: Force = False,
    request_id: RequestId = None,
    as_json: AsJson = False,
) -> None:
    """Call one operation with exactly these arguments."""
    start = {"operation": operation_id, "args": _json("--args", args)}
    start |= {"yes": yes, "dry_run": dry_run, "force": force}
    work = _start(start, (spec, base_url, api), [file] if file else [], request_id, False, as_json)
    raise typer.Exit(run_async(work))


def _json(option: str, text: str) -> Any:
    from pydantic_core import from_json

    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise UsageError("usage", f"{option} is not JSON: {error}") from error


async def _start(
    members: dict[str, Any],
    where: tuple[str | None, str | None, str | None],
    files: list[Path],
    request_id: str | None,
    batch: bool,
    as_json: bool,
) -> int:
    from pydantic import ValidationError

    from alfred.actions.session import acting
    from alfred.actions.start_runs import run_batch, run_one
    from alfred_shared.contracts.base_model import explain
    from alfred_shared.contracts.decisions import Start
    from alfred_shared.contracts.messages.public import MAX_DOCUMENTS, Request

    try:
        start = Start(**members)
        if request_id is not None:
            Request(request_id=request_id)
    except ValidationError as error:
        raise UsageError("usage", explain(error)) from error
    if not batch and len(files) > MAX_DOCUMENTS:
        raise UsageError("usage", f"One run takes {MAX_DOCUMENTS} documents. Use --batch.")
    async with acting() as session:
        start = start.but(api=await session.api_name(*where))
        if batch:
            return await run_batch(session, start, files, as_json=as_json)
        return await run_one(session, start, files, request_id, as_json=as_json)
