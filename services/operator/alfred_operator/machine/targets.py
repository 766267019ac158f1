"""Builds the mapper's targets: each schema of the route, with its pins and rules."""

from collections.abc import Iterable

from alfred_operator.machine import call_pointers
from alfred_operator.machine.conditions import active_calls
from alfred_operator.machine.intent_values import intent_pins
from alfred_operator.machine.lookups import creation_name, finds_nothing, lookup_of, row_keys
from alfred_operator.machine.transition import Move
from alfred_operator.per_row import listed_rules
from alfred_shared.config.profiles import Profile, ValueRule
from alfred_shared.contracts.calls import Args, Part
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.mapping import Origin, Pin, Target
from alfred_shared.contracts.reserved_pointers import part_prefix
from alfred_shared.contracts.routes import Route, RouteCall
from alfred_shared.errors import Refused
from alfred_shared.expressions import parse
from alfred_shared.files.names import clean_name
from alfred_shared.schema import pointers


def rules_of(profile: Profile, route: Route, call: RouteCall) -> dict[str, ValueRule]:
    """Return the operation's value rules, followed by the recipe's own for that call."""
    rules = dict(profile.values.get(call.endpoint.operation_id, {}))
    if recipe := profile.recipes.get(route.name):
        for listed in recipe.calls:
            if listed.name == call.name:
                rules.update(listed.values)
    return listed_rules(rules, call.each, call.per_row) if call.each else rules


def lookups_needed(move: Move) -> list[str]:
    """Return the keys of those that a rule uses where no person has given a value."""
    if move.step.args is not None:
        return []
    keys = (key for call in active_calls(move) for key in lookup_keys(move, call).values())
    return list(dict.fromkeys(keys))


def optional_lookups(move: Move) -> list[str]:
    calls = active_calls(move) if move.step.args is None else ()
    rules = (rule for call in calls for rule in rules_of(move.profile, move.route, call).values())
    return [r.lookup for r in rules if r.lookup and move.profile.lookups[r.lookup].optional]


def lookup_keys(move: Move, call: RouteCall) -> dict[str, str]:
    """Return the key of the look-up that fills each pointer of the call."""
    own, keys = call_pointers.prefix(move.route, call, "body"), {}
    for pointer, rule in rules_of(move.profile, move.route, call).items():
        if rule.lookup is None or own + pointer in move.step.answers:
            continue
        if finds_nothing(move, rule.lookup):
            continue
        if move.profile.lookups[rule.lookup].table is None:
            keys[pointer] = rule.lookup
            continue
        for row, key in enumerate(row_keys(move, rule.lookup)):
            keys[pointer.replace("/*", f"/{row}", 1)] = key
    return {pointer: key for pointer, key in keys.items() if own + pointer not in move.step.answers}


def searched_fields(move: Move, keys: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for key in keys for name in lookup_of(move, key).field_names))


def formula_fields(move: Move, call: RouteCall) -> list[str]:
    rules = rules_of(move.profile, move.route, call).values()
    return [name for rule in rules if rule.formula for name in parse(rule.formula).fields]


def documents_of(move: Move) -> tuple[Document, ...]:
    """Return the documents that this step reads: none if its arguments were given outright."""
    return () if move.step.args is not None else move.run.documents


def files_of(move: Move, call: RouteCall) -> dict[str, Document]:
    documents = move.run.documents
    if not documents:
        return {}
    rules = rules_of(move.profile, move.route, call)
    spots = [pointer for pointer, rule in rules.items() if rule.sends_file]
    if not spots and call.file is not None:
        omitted = call.file in rules and rules[call.file].omit
        spots = [] if omitted else [call.file]
    # Of a PDF and its XML, the PDF is the one that people want to find attached.
    shown = next((d for d in documents if not d.media_type.endswith("xml")), documents[0])
    if move.step.args is None:
        shown = move.run.files.report.attachment or shown
    files = {
        s: documents[0] if s in rules and rules[s].document == "original" else shown for s in spots
    }
    return {spot: d.but(name=clean_name(d.name, d.media_type)) for spot, d in files.items()}


def targets(move: Move) -> dict[str, Target]:
    route, args = move.route, move.step.args
    if args is not None:
        return _given(move, args)
    return {
        call_pointers.prefix(route, call, part): _target(move, call, part)
        for call in active_calls(move)
        for part in call.schemas
    }


def _given(move: Move, args: Args) -> dict[str, Target]:
    route, call = move.route, move.route.calls[0]
    if len(route.calls) > 1 or call.each:
        raise Refused("invalid_arguments", f"{route.name} is a recipe, and takes no arguments.")
    origin: Origin = "model" if move.step.tool_call else "request"
    given = {}
    for part in call_pointers.PARTS:
        key, value = part_prefix(part), getattr(args, part)
        answers = dict(call_pointers.under(key, move.step.answers))
        if part not in call.schemas:
            if value not in (None, {}):
                taken = "a body" if part == "body" else f"{part} parameters"
                raise Refused("invalid_arguments", f"{route.name} does not take {taken}.")
        elif value is not None or answers or not call.body_optional:
            given[key] = Target(
                schema_hash=call.schemas[part],
                given=Pin(value=value, origin=origin),
                pins={at: Pin(value=answer, origin="person") for at, answer in answers.items()},
                required_only=part != "body",
            )
    return given


def _target(move: Move, call: RouteCall, part: Part) -> Target:
    pins = dict(
        call_pointers.under(call_pointers.prefix(move.route, call, part), intent_pins(move))
    )
    rules: dict[str, ValueRule] = {}
    every = rules_of(move.profile, move.route, call)
    own, coding = call_pointers.prefix(move.route, call, part), move.step.coding
    given = {at: value for at, value in move.step.answers.items() if at not in coding.withheld}
    answers = dict(call_pointers.under(own, given))
    for pointer, rule in call_pointers.under(part_prefix(part), every):
        if pointer in answers or rule.sends_file:
            continue
        if pin := _pin(move, call, rule):
            pins[pointer] = pin
        elif not rule.lookup:
            rules[pointer] = rule
        elif move.profile.lookups[rule.lookup].table:
            # For a line that the table lacks, such as a charge on the whole document.
            rules[pointer] = ValueRule(required=rule.required)
        elif finds_nothing(move, rule.lookup):
            rules[pointer] = rule.but(lookup=None, omit=not (rule.formula or rule.required))
    for pointer, key in call_pointers.under(part_prefix(part), lookup_keys(move, call)):
        pins[pointer] = _looked_up(move, key)
    for pointer, value in call_pointers.under(own, coding.pins):
        pins[pointer] = Pin(value=value, origin="profile")
    for pointer, value in answers.items():
        if value is None:
            rules[pointer] = ValueRule(omit=True)
        else:
            pins[pointer] = Pin(value=value, origin="person")
    computes = any(rule.formula for rule in rules.values()) or any(
        formula_fields(move, each) for each in move.route.calls
    )
    return Target(
        schema_hash=call.schemas[part],
        pins=pins,
        rules=rules,
        required_only=part != "body" or call.file is not None,
        wanted=move.route.wanted if computes else (),
        shares_discounts=move.profile.shares_discounts,
    )


def _pin(move: Move, call: RouteCall, rule: ValueRule) -> Pin | None:
    if rule.reply:
        return _later(rule.reply)
    if rule.document == "name":
        documents = [*files_of(move, call).values(), *move.run.documents]
        if not documents:
            raise Refused("document_needed", f"{move.route.name} needs a document.")
        return Pin(value=clean_name(documents[0].name, documents[0].media_type), origin="request")
    return None


def _looked_up(move: Move, key: str) -> Pin:
    if hit := move.step.lookups[key].hit:
        return Pin(value=hit.value, origin="lookup")
    creation = lookup_of(move, key).create
    assert creation is not None
    return _later(pointers.join([creation_name(key)])[1:] + creation.id)


def _later(link: str) -> Pin:
    return Pin(value=f"{{{{{link}}}}}", origin="reply", later=True)
