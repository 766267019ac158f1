"""Prints a result, as JSON or for people."""

import json
import shlex
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from alfred.terminal.output import console, emit, printable
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import ApiReply
from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.contracts.messages.public import WAITING, CallRecord, Result, Wait
from alfred_shared.contracts.reserved_pointers import FIELDS, UNUSED
from alfred_shared.doctypes.base import KIND
from alfred_shared.schema.pointers import for_every_row

if TYPE_CHECKING:
    from rich.table import Table

COLOURS = {
    "succeeded": "green",
    "confident": "green",
    "planned": "cyan",
    "running": "cyan",
    "needs_approval": "yellow",
    "needs_input": "yellow",
    "cancelled": "yellow",
    "uncertain": "yellow",
    "missing": "dim",
}
SHOWN_CHARACTERS = 4000
SHOWN_DECISIONS = 40
_KIND = f"{FIELDS}/{KIND.name}"
_OR_ANOTHER_OPERATION = (f"{UNUSED}/words/", _KIND)


def exit_code(statuses: Iterable[str]) -> int:
    """Return the exit code. Among several runs, a failed one outranks a waiting one."""
    open_ones = set(statuses) - {"succeeded", "planned"}
    return 0 if not open_ones else 3 if open_ones <= {*WAITING, "running"} else 1


def report(result: Result, *, as_json: bool, history: bool = False, **extra: Any) -> None:
    if as_json:
        record = result.model_dump(mode="json")
        if result.error is None:
            del record["error"]
        emit(record | extra)
        return
    if result.fields:
        console().print(_fields(result))
    for call in result.calls:
        _print_call(call, result.target or "")
    if history:
        _print_history(result)
    print_status(result)
    _print_next(result)


def print_plan(result: Result) -> None:
    """Print the calls and doubts of a run that nobody can take up."""
    for call in result.calls:
        _print_call(call, result.target or "")
    print_status(result, "The sample:")


def print_status(result: Result, label: str = "") -> None:
    status = console().render_str(result.status, style=f"bold {COLOURS.get(result.status, 'red')}")
    said = held_up(result.waiting) if result.waiting else result.feedback
    line = " ".join(filter(None, [label, said, f"(run {result.request_id})"]))
    # A terminal would break a word at its edge. Elsewhere the line stays whole, for grep.
    console().print(status, printable(line), soft_wrap=not console().is_terminal)


def held_up(wait: Wait) -> str:
    return f"Waiting since {clock(wait.since)}. {wait.message}"


def table(title: str | None, *headings: str) -> "Table":
    from rich import box
    from rich.table import Table

    made = Table(
        title=title,
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
    )
    for heading in headings:
        made.add_column(heading, overflow="fold")
    return made


def clock(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC).astimezone():%Y-%m-%d %H:%M:%S}"


def _short(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return printable(text if len(text) <= 120 else text[:119] + "…")


def _fields(result: Result) -> "Table":
    shown = table("Read", "Field", "Value", "Confidence", "Source")
    for name, field in result.fields.items():
        if field.value in (None, []):
            continue
        value = field.value
        if isinstance(value, list):
            value = f"{len(value)} row{'' if len(value) == 1 else 's'}"
        page = f", page {field.source.page}" if field.source and field.source.page else ""
        shown.add_row(
            printable(name),
            _short(value),
            f"{field.confidence:.0%}" + " uncertain" * (field.status == "uncertain"),
            f"{field.stage or ''}{page}",
            style="yellow" if field.status == "uncertain" else None,
        )
    return shown


def _origins(call: CallRecord) -> "Table":
    """Return where each value comes from. The values themselves are in the call."""
    alike: dict[tuple[str, str, str], list[MappingDecision]] = {}
    for decision in call.decisions:
        source = decision.field or decision.source
        key = for_every_row(decision.pointer), for_every_row(source), decision.rule
        alike.setdefault(key, []).append(decision)
    shown = table("Mapped", "Pointer", "From", "Rule")
    for key, (first, *others) in list(alike.items())[:SHOWN_DECISIONS]:
        row = key if others else (first.pointer, first.field or first.source, first.rule)
        shown.add_row(*map(_short, row))
    if len(alike) > SHOWN_DECISIONS:
        shown.caption = f"and {len(alike) - SHOWN_DECISIONS} more"
    return shown


def _print_reply(reply: ApiReply, sent: Json) -> None:
    """Print the reply, without the members that only repeat what was sent."""
    body, heading = reply.body, f"Reply: {reply.status}"
    if isinstance(body, dict) and isinstance(sent, dict):
        body = {key: value for key, value in body.items() if (key, value) not in sent.items()}
        heading += ", besides what was sent" * (len(body) < len(reply.body))
    console().print(heading, style="bold")
    if body is not None:
        text = json.dumps(body, indent=2, ensure_ascii=False)
        cut = "\n… (--json shows more)" if len(text) > SHOWN_CHARACTERS else ""
        console().print(printable(text[:SHOWN_CHARACTERS]) + cut, soft_wrap=True)


def _print_call(call: CallRecord, target: str) -> None:
    out = console()
    if any(decision.field for decision in call.decisions):
        out.print(_origins(call))
    for warning in call.warnings:
        out.print(printable(f"warning: {warning}"), style="yellow")
    verb = "Planned" if call.status == "planned" else "Sent" if call.reply else "Tried"
    verb = "Skipped" if call.status == "skipped" else verb
    out.print(printable(f"{verb}: {call.method} {target.rstrip('/')}{call.path}"), style="bold")
    for location, values in (*call.parameters.items(), *call.fixed_parameters.items()):
        out.print(printable(f"{location}: {json.dumps(values, ensure_ascii=False)}"))
    for name in call.files:
        out.print(printable(f"file: {name}"))
    if call.body is not None:
        # Not truncated, since this is what the user approves.
        out.print(printable(json.dumps(call.body, indent=2, ensure_ascii=False)), soft_wrap=True)
    if call.reply:
        _print_reply(call.reply, call.body)
    out.print()


def _print_history(result: Result) -> None:
    audit = table("Audit trail", "Time", "Event", "By", "Detail")
    for entry in result.audit:
        audit.add_row(clock(entry.at), entry.event, printable(entry.by), _short(entry.detail))
    console().print(audit)
    if not result.model_calls:
        return
    log = table("Model calls", "Purpose", "Model", "Seconds", "Tokens", "USD", "Prompt", "Answer")
    for call in result.model_calls:
        log.add_row(
            call.purpose,
            printable(call.model),
            f"{call.seconds:.2f}",
            f"{call.input_tokens} + {call.output_tokens}",
            "" if call.cost_usd is None else f"{call.cost_usd:.5f}",
            _short(call.prompt[-119:]),
            _short(call.answer),
        )
    console().print(log)


def _print_next(result: Result) -> None:
    run = shlex.quote(result.request_id)
    lines = []
    for question in result.questions:
        lines.append(f"? {question.message}")
        lines += [f"    {candidate.value}  {candidate.label}" for candidate in question.candidates]
        lines.append(f"  alfred answer {run} --set {shlex.quote(question.pointer + '=VALUE')}")
    if any(question.pointer.startswith(_OR_ANOTHER_OPERATION) for question in result.questions):
        lines.append(f"  alfred answer {run} --set /@operation=NAME")
    if result.resumable:
        commands = ("retry", "skip", "cancel") if result.skippable else ("retry", "cancel")
        lines += [f"  alfred {command} {run}" for command in commands]
    elif result.error and result.error.code == "not_booked":
        lines.append(f"  alfred answer {run} --set {_KIND}=TYPE")
    elif result.retryable:
        if result.status != "duplicate":
            lines.append(f"  alfred retry {run}")
        if result.calls:
            lines.append(f"  alfred answer {run} --set POINTER=VALUE")
    elif result.status == "running":
        lines.append(f"  alfred cancel {run}")
    elif result.status in WAITING and result.plan_hash:
        lines.append(f"  alfred approve {run} --plan {result.plan_hash}")
    elif result.status == "outcome_unknown":
        lines.append(f"  alfred settle {run} --written | --not-written")
    for line in lines:
        console().print(printable(line), soft_wrap=True)
