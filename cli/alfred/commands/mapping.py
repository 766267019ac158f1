"""`alfred map`."""

from typing import TYPE_CHECKING, Annotated

import typer

from alfred.options import AsJson, run_async

if TYPE_CHECKING:
    from alfred_shared.contracts.mapping import Mapped

app = typer.Typer()

_SHOWN_FROM = 0.01


@app.command("map")
def map_fields(
    explain: Annotated[
        bool, typer.Option("--explain", help="Also list read fields that have no place.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fill JSON Schemas from fields. Reads {"extracted", "schema", "locale"?} lines on stdin."""
    raise typer.Exit(run_async(_map_lines(explain, as_json)))


async def _map_lines(explain: bool, as_json: bool) -> int:
    """Map each line. Return the exit code: 1 if one was refused, else 3 if one needs input."""
    import sys

    from alfred.terminal.output import emit, fail
    from alfred_mapper.jsonl import map_line
    from alfred_shared.config.settings import load_settings
    from alfred_shared.errors import AlfredError
    from alfred_shared.llm import open_model

    model = open_model(load_settings())
    refused = incomplete = False
    try:
        for line in filter(bytes.strip, sys.stdin.buffer):
            try:
                mapped = await map_line(line, model, list_read=explain)
            except AlfredError as error:
                refused = True
                blank: dict[str, object] = {
                    "body": None,
                    "valid": False,
                    "decisions": [],
                    "warnings": [],
                    "missing": [],
                }
                fail(error, as_json=as_json, **(blank if as_json else {}))
                continue
            incomplete |= not mapped.valid
            if as_json:
                emit(mapped.model_dump())
            else:
                _show(mapped)
    finally:
        if model:
            await model.aclose()
    return 1 if refused else 3 if incomplete else 0


def _show(mapped: "Mapped") -> None:
    import json

    from rich.table import Column, Table

    from alfred.terminal.output import console, printable

    titles = ("Place", "Value", "From", "Rule", "Confidence")
    table = Table(*(Column(title, overflow="fold") for title in titles))
    for each in mapped.decisions:
        cells = each.pointer, json.dumps(each.value, ensure_ascii=False), each.field or each.source
        table.add_row(*map(printable, (*cells, each.rule)), f"{each.confidence:.2f}")
    console().print(table)
    console().print(
        printable(json.dumps(mapped.body, indent=2, ensure_ascii=False)), soft_wrap=True
    )
    for warning in mapped.warnings:
        console().print(printable(f"Warning: {warning}"), style="yellow")
    for spare in mapped.unplaced:
        likely = (each for each in spare.candidates if (each.score or 0) >= _SHOWN_FROM)
        offered = ", ".join(f"{each.value} ({each.score:.0%})" for each in likely)
        ranking = f" It could go to {offered}." if offered else ""
        console().print(printable(f"{spare.name}: {spare.why}.{ranking}"))
    for question in mapped.questions:
        console().print(
            printable(f"Question at {question.pointer or '/'}: {question.message}"), style="red"
        )
    console().print("Valid." if mapped.valid else "Not valid.")
