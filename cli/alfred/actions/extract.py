"""The work behind `alfred extract` and `alfred layouts`."""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from alfred.terminal.output import console, emit, fail, printable
from alfred.terminal.report import COLOURS, clock, table
from alfred_extractor.extractor import Extraction, Extractor, open_extractor
from alfred_extractor.field_list import parse_field_list
from alfred_extractor.templates.store import TemplateStore
from alfred_extractor.workers.protocol import InputFile
from alfred_shared.config.settings import load_settings
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.errors import AlfredError, Refused, UsageError
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES, check_size
from alfred_shared.storage import learned
from alfred_shared.storage.database import open_database
from alfred_shared.workers.frames import WorkerBug

FILES_IN_FLIGHT = 16


async def extract_files(
    files: Sequence[str], fields: Path | None, locale: str | None, *, as_json: bool
) -> bool:
    """Print each file's fields, in the order given. Return whether all files were read."""
    settings = load_settings()
    wanted = _wanted(fields)
    if locale:
        _check_locale(locale)
    all_read = True
    async with (
        open_database(settings) as database,
        open_extractor(settings, TemplateStore(database)) as extractor,
    ):
        with _progress(len(files), shown=not as_json or not sys.stdout.isatty()) as advance:
            async for name, outcome in _outcomes(extractor, files, wanted, locale):
                if isinstance(outcome, AlfredError):
                    all_read = False
                    fail(outcome, as_json=as_json, file=name)
                elif as_json:
                    read = {key: _record(field) for key, field in outcome.fields.items()}
                    calls = len(outcome.model_calls)
                    emit({"file": name, "extracted": read, "model_calls": calls} | _unused(outcome))
                else:
                    _print(name, outcome.fields)
                    for file in _unused(outcome).get("unused", ()):
                        console().print(printable(f"Not used: {file['name']}. {file['reason']}"))
                advance()
    return all_read


def _unused(outcome: Extraction) -> dict[str, list[dict[str, str]]]:
    files = outcome.read.unused if outcome.read else []
    return {"unused": [{"name": name, "reason": why} for name, why in files]} if files else {}


def _wanted(path: Path | None) -> Sequence[WantedField]:
    try:
        return parse_field_list(path.read_bytes()) if path else INVOICE_FIELDS
    except OSError as error:
        raise UsageError("bad_fields", f"Cannot read {path}: {error.strerror}.") from error


def _check_locale(locale: str) -> None:
    from babel import Locale, UnknownLocaleError

    try:
        Locale.parse(locale.replace("-", "_"))
    except (UnknownLocaleError, ValueError) as error:
        raise UsageError("bad_locale", f"{locale} is not a locale such as de_DE.") from error


async def _outcomes(
    extractor: Extractor, files: Sequence[str], wanted: Sequence[WantedField], locale: str | None
) -> AsyncIterator[tuple[str, Extraction | AlfredError]]:
    async def outcome(name: str) -> tuple[str, Extraction | AlfredError]:
        try:
            return name, await extractor.read_any([load_file(name)], wanted, locale)
        except UsageError:
            raise
        except AlfredError as error:
            return name, error
        except WorkerBug as bug:
            return name, AlfredError("internal_error", f"Alfred failed on this file: {bug}.")

    pending: deque[asyncio.Task[tuple[str, Extraction | AlfredError]]] = deque()
    try:
        for name in files:
            pending.append(asyncio.create_task(outcome(name)))
            if len(pending) >= FILES_IN_FLIGHT:
                yield await pending.popleft()
        while pending:
            yield await pending.popleft()
    finally:
        for task in pending:
            task.cancel()
        await asyncio.gather(*pending, return_exceptions=True)


def load_file(name: str) -> InputFile:
    path = Path(name)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise Refused("document_not_found", f"Cannot read the file: {error.strerror}.") from error
    check_size(path.name, len(data))
    return InputFile(path.name, data)


@contextmanager
def _progress(total: int, *, shown: bool) -> Iterator[Callable[[], None]]:
    if total < 2 or not shown or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.progress import Progress

    # On one terminal, tables and bar share a console, which keeps the bar below them.
    terminal = console(stderr=not sys.stdout.isatty())
    with Progress(console=terminal, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("Reading", total=total)
        yield lambda: progress.advance(task)


def _record(field: Field) -> object:
    return field.model_dump(mode="json", exclude=None if field.note else {"note"})


def _print(name: str, fields: dict[str, Field]) -> None:
    shown = table(printable(name), "Field", "Value", "Confidence", "Source")
    tables = []
    for key, field in fields.items():
        value = field.value
        if isinstance(value, list) and value:
            tables.append(rows := table(printable(key), *map(printable, value[0])))
            for row in value:
                rows.add_row(*(printable(row.get(column) or "") for column in value[0]))
            value = f"{len(value)} rows"
        page = f", page {field.source.page}" if field.source and field.source.page else ""
        cells = (
            key,
            "" if value is None else value,
            "missing" if value is None else f"{field.confidence:.0%} {field.status}",
            "\n".join(filter(None, [f"{field.stage or ''}{page}", field.note])),
        )
        style = None if field.status == "confident" else COLOURS[field.status]
        shown.add_row(*map(printable, cells), style=style)
    for each in (shown, *tables):
        console().print(each)


async def show_layouts(*, as_json: bool) -> None:
    async with open_database(load_settings()) as database:
        stored = await learned.list_layouts(database)
    if as_json:
        for entry in stored:
            emit(entry._asdict())
        return
    shown = table(None, "Id", "Sender", "Fields", "Learned", "From run")
    for entry in stored:
        when = clock(entry.learned_at)
        cells = (entry.id, entry.sender, len(entry.fields), when, entry.request_id)
        shown.add_row(*map(printable, cells))
    console().print(shown if stored else "No layout yet. Approving a document teaches its layout.")


async def forget_layouts(name: str, *, as_json: bool) -> None:
    from alfred.actions.session import reading

    async with reading() as session:
        forgotten = await learned.forget_layouts(session.context.database, session.actor.name, name)
    for entry in forgotten:
        if as_json:
            emit({"id": entry.id, "sender": entry.sender, "forgotten": True})
        else:
            console().print(printable(f"Forgot {entry.id} ({entry.sender})."))
