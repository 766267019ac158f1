"""Ids that are on no document: asking the API for them, and a person where it is not clear."""

from collections.abc import Mapping, Sequence

from alfred_operator.machine import call_pointers
from alfred_operator.machine.state import Found, Step
from alfred_operator.machine.transition import Move
from alfred_shared.config.profiles import PLACEHOLDER, Lookup
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import ApiCall, Args, Candidate
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers


def creation_name(lookup: str) -> str:
    return f"create {lookup}"


def sought(step: Step, lookup: Lookup) -> str:
    """The value to look for. Empty if it was not read."""
    field = (step.fields or {}).get(lookup.field)
    return "" if field is None or field.value is None else str(field.value)


def ids_found(move: Move, names: Sequence[str]) -> dict[str, str]:
    """Of these look-ups, the id of each whose record exists by now."""
    ids = {}
    for name in names:
        found, made = move.step.lookups.get(name), move.step.attempts.get(creation_name(name))
        creation = move.profile.lookups[name].create
        identifier = found.hit.value if found and found.hit else None
        if made and creation and made.record.status == "succeeded":
            reply = made.record.reply
            identifier = pointers.find(reply.body, creation.id) if reply else made.proof
        if identifier is not None:
            ids[name] = str(identifier)
    return ids


def helper_call(
    move: Move,
    operation: str,
    template: Args,
    value: str,
    *,
    write: bool,
    ids: Mapping[str, str] | None = None,
) -> ApiCall:
    def fill(node: Json) -> Json:
        if isinstance(node, dict):
            return {key: fill(member) for key, member in node.items()}
        if isinstance(node, list):
            return [fill(member) for member in node]
        if not isinstance(node, str):
            return node
        return PLACEHOLDER.sub(lambda m: (ids or {}).get(m[1], m[0]) if m[1] else value, node)

    helper = move.route.helpers.get(operation)
    if helper is None:
        raise Refused("profile_changed", "The profile's look-ups changed while this run waited.")
    args = Args(**fill(template.model_dump()))
    return ApiCall(
        api=move.route.api, endpoint=helper.endpoint, args=args, write=write, tenant=move.tenant
    )


def look_up(
    move: Move, name: str, *, fresh: bool = False, ids: Mapping[str, str] | None = None
) -> LookUp:
    lookup = move.profile.lookups[name]
    value = sought(move.step, lookup)
    call = helper_call(move, lookup.operation, lookup.args, value, write=False, ids=ids)
    return LookUp(**move.ids(), call=call, name=name, lookup=lookup, value=value, fresh=fresh)


def next_lookup(move: Move, names: Sequence[str]) -> str | None:
    """The first that has not been tried with its field's present value."""
    for name in names:
        value = sought(move.step, move.profile.lookups[name])
        found = move.step.lookups.get(name)
        if value and (found is None or found.value != value):
            return name
    return None


def open_lookups(move: Move, names: Sequence[str]) -> tuple[Question, ...]:
    found = {name: move.step.lookups.get(name) or Found(value="") for name in names}
    return tuple(
        _question(name, move.profile.lookups[name], state)
        for name, state in found.items()
        if not (state.hit or state.create)
    )


def _question(name: str, lookup: Lookup, found: Found) -> Question:
    field = pointers.join([lookup.field])
    if not found.value:
        message = f"{lookup.field} was not found, and the {name} is looked up by it."
        return Question(
            pointer=call_pointers.FIELDS + field, reason="missing", message=message, field=field
        )
    offer = (
        [Candidate(value=call_pointers.CREATE, label=f"Create {found.value}")]
        if lookup.create
        else []
    )
    return Question(
        pointer=call_pointers.LOOKUP + pointers.join([name]),
        reason="choice",
        message=f"Which {name} is {found.value!r}? The API has no one clear match.",
        value=found.value,
        candidates=(*found.candidates, *offer),
        field=field,
    )
