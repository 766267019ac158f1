"""Prints a list of runs in the terminal's width: the document, and below it the run."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from alfred.terminal.output import console, printable
from alfred.terminal.report import COLOURS, clock, held_up
from alfred_shared.runtime.run_client import RunSummary

_DATE = len("2026-12-31")
_LONGEST_NUMBER = 20
_LEAST_SUPPLIER = 8


def print_runs(runs: Sequence[RunSummary]) -> None:
    """Shorten only suppliers, numbers and titles, so that amounts and ids stay whole."""
    totals = [printable(" ".join(filter(None, (run.total, run.currency)))) for run in runs]
    total = max(map(cell_len, ("Total", *totals)))
    status = max(len(run.status) for run in runs)
    numbers = max(cell_len(run.number or "Number") for run in runs)
    room = max(console().width - _DATE - total - status - 7, 2 * _LEAST_SUPPLIER)
    number = min(numbers, max(room // 2, _LONGEST_NUMBER), room - _LEAST_SUPPLIER)
    room = min(room, number + max(cell_len(run.supplier or run.title) for run in runs) + 8)

    def line(date: str, about: Sequence[tuple[str, int]], amount: str, state: Text) -> Text:
        cells = [_cell(date, _DATE), *(_cell(text, width) for text, width in about)]
        return Text(" ").join([*cells, Text(" " * (total + 1 - cell_len(amount)) + amount), state])

    heading = [("Supplier", room - number), ("Number", number)]
    console().print(line("Date", heading, "Total", Text(" Status")), style="bold", soft_wrap=True)
    for run, amount in zip(runs, totals, strict=True):
        named = [(run.supplier or "", room - number), (run.number or "", number)]
        about = named if run.supplier or run.number else [(run.title, room + 1)]
        state = Text(f" {run.status}", COLOURS.get(run.status, "red"))
        console().print(line(run.date or "", about, amount, state), soft_wrap=True)
        details = [run.request_id, clock(run.created_at)[:-3], run.operation or ""]
        console().print(printable(f"  {'  '.join(details).rstrip()}"), style="dim")
        if run.waiting:
            console().print(printable(f"  {held_up(run.waiting)}"))


def _cell(text: str, width: int) -> Text:
    cell = Text(printable(text))
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell
