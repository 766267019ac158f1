"""The calls of a mapped step, as people approve them and as they are sent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from alfred_operator.machine import call_pointers
from alfred_operator.machine.conditions import active_calls
from alfred_operator.machine.lookups import creation_call, creation_name
from alfred_operator.machine.state import Step
from alfred_operator.machine.targets import documents_of, files_of, lookups_needed
from alfred_operator.machine.transition import Move
from alfred_operator.per_row import MAX_ROWS
from alfred_shared.config.secret_parameters import shown_parameters
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.contracts.calls import ApiCall, Args
from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.contracts.messages.public import CallRecord, Omission
from alfred_shared.contracts.routes import RouteCall
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.text.labels import label_of


@dataclass(frozen=True, slots=True)
class Planned:
    name: str
    call: ApiCall
    """With placeholders where it uses earlier replies."""
    parts: tuple[tuple[str, str, str], ...] = ()
    """Each part that was mapped: its name, its key, and the pointer to this call's share of it."""
    row: int | None = None
    optional: bool = False


def planned_calls(move: Move) -> list[Planned]:
    """Return the calls that create missing records, followed by the route's own calls."""
    creations = ((key, creation_call(move, key)) for key in lookups_needed(move))
    plan = [Planned(creation_name(key), call) for key, call in creations if call]
    own = (_planned(move, call, row) for call in active_calls(move) for row in _rows(move, call))
    return plan + [each for each in own if not (each.optional and _is_empty_upload(move, each))]


def _is_empty_upload(move: Move, planned: Planned) -> bool:
    """Return whether the call takes a file, and has neither that nor anything else in its body."""
    call = call_pointers.call_named(move.route, planned.name)
    if call is None or call.file is None or (call.body_optional and move.step.args is not None):
        return False
    return not (move.run.documents or planned.call.args.body)


def check_files(move: Move, plan: list[Planned]) -> None:
    """Raise `Refused` for a file that is missing or too large, before any call is sent."""
    for planned in plan:
        if _is_empty_upload(move, planned):
            raise Refused("document_needed", f"{move.route.name} needs a document.")
        limit = move.profile.policy(planned.call.endpoint.operation_id).max_file_bytes
        for file in planned.call.files.values() if not planned.optional else ():
            if limit and file.size > limit:
                message = f"{file.name} has {file.size:,} bytes; {planned.name} takes {limit:,}."
                raise Refused("file_too_large", f"{message} Send a smaller copy.")


def next_call(move: Move, plan: list[Planned]) -> Planned | None:
    """Return the first call not yet sent, except one that needs a failed optional call's reply."""
    lost = {name for name, a in move.step.attempts.items() if a.record.status == "failed"}
    optional = {call.name for call in move.route.calls if call.optional and not call.each}
    lost |= optional - {planned.name for planned in plan}
    for planned in plan:
        if planned.name in move.step.attempts:
            continue
        if lost.isdisjoint(link.call for link in _links(move, planned)):
            return planned
        lost.add(planned.name)
    return None


def _rows(move: Move, call: RouteCall) -> Sequence[int | None]:
    if call.each is None:
        return [None]
    keys = (call_pointers.prefix(move.route, call, part) for part in call.per_row)
    bodies = ((move.step.mapped or {})[key].body for key in keys)
    counts = {len(pointers.find(body, pointers.join([call.each])) or ()) for body in bodies}
    if len(counts) > 1:
        message = f"The parameters and bodies of {call.name} differ in their number of rows."
        raise Refused("rows_differ", message)
    if (count := counts.pop()) > MAX_ROWS:
        raise Refused("too_many_rows", f"{call.name} is sent for at most {MAX_ROWS} rows.")
    return range(count)


def _planned(move: Move, call: RouteCall, row: int | None) -> Planned:
    mapped, share = move.step.mapped or {}, pointers.join([call.each or "", row or 0])
    parts = tuple(
        (part, key, share if part in call.per_row else "")
        for part in call.schemas
        if (key := call_pointers.prefix(move.route, call, part)) in mapped
    )
    values = {part: pointers.find(mapped[key].body, at) for part, key, at in parts}
    args = Args(**{part: value for part, value in values.items() if value is not None})
    api_call = ApiCall(
        api=move.route.api,
        endpoint=call.endpoint,
        args=args,
        write=call.write,
        files=files_of(move, call),
        tenant=move.tenant,
    )
    name = call.name if row is None else f"{call.name}/{row}"
    return Planned(name, api_call, parts, row, call.optional)


def plan_hash(move: Move, plan: list[Planned]) -> str:
    calls = [
        [
            planned.call.endpoint.method,
            planned.call.endpoint.path,
            dict(planned.call.args),
            {pointer: document.sha256 for pointer, document in planned.call.files.items()},
        ]
        for planned in plan
    ]
    return digest([move.route.api, move.target, move.profile.parameters, calls])


def record_of(move: Move, planned: Planned, args: Args | None = None) -> CallRecord:
    step = move.step
    call, mapped = planned.call, step.mapped or {}
    args = args or call.args
    return CallRecord(
        name=planned.name,
        api=call.api,
        operation_id=call.endpoint.operation_id,
        method=call.endpoint.method,
        path=call.endpoint.path,
        write=call.write,
        parameters={part: value for part, value in args if part != "body" and value},
        fixed_parameters=shown_parameters(move.profile),
        body=args.body,
        files=tuple(document.name for document in call.files.values()),
        decisions=tuple(d for _, key, at in planned.parts for d in _decisions(step, key, at)),
        warnings=tuple(
            w for _, key, _ in planned.parts if not planned.row for w in mapped[key].warnings
        ),
        omitted=tuple(_omissions(move, planned.name, args)),
    )


def _omissions(move: Move, name: str, args: Args) -> Iterator[Omission]:
    """Yield what an order in words leaves to the API. A document's values are reviewed instead."""
    call = call_pointers.call_named(move.route, name)
    if call is None or call.each or documents_of(move):
        return
    for part, notes in call.if_omitted.items():
        given = getattr(args, part) or {}
        for key, meaning in notes.items():
            if isinstance(given, dict) and given.get(key) is None:
                own = pointers.join([key])
                pointer = call_pointers.prefix(move.route, call, part) + own
                yield Omission(pointer=pointer, name=label_of(own), meaning=meaning)


def decisions_of(step: Step) -> list[MappingDecision]:
    """Return every mapped value of the step, under the pointer by which a person can change it."""
    return [decision for key in step.mapped or {} for decision in _decisions(step, key)]


def _decisions(step: Step, key: str, share: str = "") -> tuple[MappingDecision, ...]:
    decisions = (step.mapped or {})[key].decisions
    if share:
        decisions = tuple(d for d in decisions if d.pointer.startswith(f"{share}/"))
    return tuple(d.but(pointer=key + d.pointer) for d in decisions) if key else decisions


class _Link(NamedTuple):
    part: str
    pointer: str
    """Within the call's part."""
    answer: str
    """The pointer by which a person can give the value."""
    call: str
    in_reply: str


def _links(move: Move, planned: Planned) -> Iterator[_Link]:
    """Yield each value that the call takes from an earlier reply."""
    for part, key, share in planned.parts:
        for decision in _decisions(move.step, key, share):
            if decision.source == "reply":
                name, *rest = pointers.split(f"/{decision.value[2:-2]}")
                if any(call.each and call.name == name for call in move.route.calls):
                    name = f"{name}/{planned.row}"
                pointer = decision.pointer.removeprefix(key + share)
                yield _Link(part, pointer, decision.pointer, name, pointers.join(rest))


def with_replies(move: Move, planned: Planned) -> ApiCall:
    """Return the call with each placeholder filled from the earlier reply that it names."""
    values = dict(planned.call.args)
    for link in _links(move, planned):
        value = _linked(move, link.call, link.in_reply, link.answer)
        values[link.part] = pointers.replaced(values[link.part], link.pointer, value)
    return planned.call.but(args=Args(**values))


def _linked(move: Move, name: str, pointer: str, place: str) -> Json:
    if (attempt := move.step.attempts.get(name)) is None:
        raise Refused("profile_changed", f"The profile no longer has the call {name}.")
    reply = attempt.record.reply
    value = reply.at(pointer) if reply else None
    confirm = move.profile.policy(attempt.record.operation_id).confirm
    if value is None and confirm and pointer.endswith(move.profile.lookups[confirm].id):
        value = attempt.proof
    if value is None:
        message = f"The reply to {name} has nothing at {pointer}. Answer {place} to go on."
        raise Refused("reply_lacks_value", message)
    return value
