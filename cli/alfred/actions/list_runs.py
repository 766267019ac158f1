"""Lists runs for people, as JSON lines or as CSV."""

import sys
from typing import Literal

from alfred.actions.session import reading
from alfred.terminal.output import console, emit, say
from alfred_shared.runtime.run_export import csv_header, csv_row
from alfred_shared.storage.run_list import RunFilter

SHOWN = 50


async def list_runs(
    wanted: RunFilter, limit: int | None, form: Literal["text", "json", "csv"]
) -> None:
    """Print the runs that fit. An export has no limit unless one is given."""
    async with reading() as session:
        client, actor = session.run_client, session.actor
        if limit is None and form == "csv":
            found = [summary async for summary in client.all_runs(actor, wanted)]
        else:
            limit = limit or SHOWN
            found = await client.runs(actor, wanted, limit=limit + 1)
    shown = found[:limit]
    if form == "csv":
        sys.stdout.buffer.writelines([csv_header(), *map(csv_row, shown)])
    elif form == "json":
        for summary in shown:
            emit(summary.model_dump())
    elif shown:
        from alfred.terminal.run_list import print_runs

        print_runs(shown)
    else:
        console().print("No runs.")
    if len(found) > len(shown):
        say(f"More runs fit than these {len(shown)}. Raise --limit to see them.")
