"""The calls of a mapped step, as people approve them and as they are sent."""

from dataclasses import dataclass

from alfred_operator.machine import call_pointers
from alfred_operator.machine.lookups import creation_name, helper_call
from alfred_operator.machine.state import Step
from alfred_operator.machine.targets import files_of, lookups_needed
from alfred_operator.machine.transition import Move
from alfred_shared.config.secret_parameters import shown_parameters
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.contracts.calls import ApiCall, Args
from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.contracts.messages.public import CallRecord
from alfred_shared.contracts.routes import RouteCall
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers


@dataclass(frozen=True, slots=True)
class Planned:
    name: str
    call: ApiCall
    """With placeholders where it uses earlier replies."""
    parts: tuple[tuple[str, str], ...] = ()
    """Each part that was mapped, with its pointer prefix."""


def planned_calls(move: Move) -> list[Planned]:
    """The records to create first, then the route's own calls."""
    plan = []
    for name in lookups_needed(move):
        found, creation = move.step.lookups[name], move.profile.lookups[name].create
        if found.create and creation:
            call = helper_call(move, creation.operation, creation.args, found.value, write=True)
            plan.append(Planned(creation_name(name), call))
    return plan + [_planned(move, call) for call in move.route.calls]


def _planned(move: Move, call: RouteCall) -> Planned:
    mapped = move.step.mapped or {}
    keys = ((part, call_pointers.prefix(move.route, call, part)) for part in call.schemas)
    parts = tuple((part, key) for part, key in keys if key in mapped)
    values = {part: mapped[key].body for part, key in parts}
    args = Args(**{part: value for part, value in values.items() if value is not None})
    api_call = ApiCall(
        api=move.route.api,
        endpoint=call.endpoint,
        args=args,
        write=call.write,
        files=files_of(move, call),
        tenant=move.tenant,
    )
    return Planned(call.name, api_call, parts)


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
        decisions=tuple(d for _, key in planned.parts for d in _decisions(step, key)),
        warnings=tuple(w for _, key in planned.parts for w in mapped[key].warnings),
    )


def decisions_of(step: Step) -> list[MappingDecision]:
    """Every mapped value of the step, under the pointer by which a person can change it."""
    return [decision for key in step.mapped or {} for decision in _decisions(step, key)]


def _decisions(step: Step, key: str) -> tuple[MappingDecision, ...]:
    decisions = (step.mapped or {})[key].decisions
    return tuple(d.but(pointer=key + d.pointer) for d in decisions) if key else decisions


def with_replies(move: Move, planned: Planned) -> ApiCall:
    """The call with each placeholder filled from the earlier reply that it names."""
    values = dict(planned.call.args)
    for part, key in planned.parts:
        for decision in (move.step.mapped or {})[key].decisions:
            if decision.source == "reply":
                value = _linked(move, decision.value[2:-2], key + decision.pointer)
                values[part] = pointers.replaced(values[part], decision.pointer, value)
    return planned.call.but(args=Args(**values))


def _linked(move: Move, link: str, place: str) -> Json:
    name, *rest = pointers.split(f"/{link}")
    pointer = pointers.join(rest)
    if (attempt := move.step.attempts.get(name)) is None:
        raise Refused("profile_changed", f"The profile no longer has the call {name}.")
    reply = attempt.record.reply
    value = pointers.find(reply.body, pointer) if reply else None
    confirm = move.profile.policy(attempt.record.operation_id).confirm
    if value is None and confirm and pointer.endswith(move.profile.lookups[confirm].id):
        value = attempt.proof
    if value is None:
        message = f"The reply to {name} has nothing at {pointer}. Answer {place} to go on."
        raise Refused("reply_lacks_value", message)
    return value
