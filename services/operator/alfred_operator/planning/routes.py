"""Builds the route of an operation or recipe from a profile and its catalog."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import msgspec

from alfred_operator.catalog import Catalog, Operation
from alfred_operator.per_row import listed_rules, listed_schema, varying_parts
from alfred_operator.planning.extraction_fields import wanted_for
from alfred_operator.planning.omissions import omission_notes
from alfred_operator.planning.pruning import without
from alfred_shared.config.credentials import Credential
from alfred_shared.config.profiles import Lookup, Profile, RecipeCall, ValueRule
from alfred_shared.contracts.calls import Endpoint, Part, Scheme
from alfred_shared.contracts.routes import Route, RouteCall
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.composition import Schema


@dataclass(frozen=True)
class RouteDraft:
    route: Route
    blobs: dict[str, bytes]
    """The schemas that the route names, by hash. They must be stored before it is sent."""


@dataclass(frozen=True)
class PreparedCall:
    """An operation with the profile's policy and value rules applied."""

    name: str
    operation: Operation
    endpoint: Endpoint
    write: bool
    schemas: dict[Part, Schema]
    rules: Mapping[str, ValueRule]
    listed: RecipeCall
    per_row: tuple[Part, ...]


def calls_of(profile: Profile, name: str) -> tuple[RecipeCall, ...]:
    if name in profile.recipes:
        return profile.recipes[name].calls
    return (RecipeCall(name=name, operation=name),)


def prepare(profile: Profile, catalog: Catalog, call: RecipeCall) -> PreparedCall:
    operation, policy = catalog.operation(call.operation), profile.policy(call.operation)
    endpoint = operation.endpoint
    if policy.idempotency and policy.idempotency.header:
        endpoint = endpoint.but(idempotency_header=policy.idempotency.header)
    rules = {**profile.values.get(call.operation, {}), **call.values}
    supplied = set(_supplied(profile, catalog, endpoint))
    schemas: dict[Part, Schema] = {}
    for part, schema in operation.schemas.items():
        if part == "body":
            places = [pointer for pointer, rule in rules.items() if rule.sends_file]
            for pointer in places:
                schema = without(schema, pointers.split(pointer))
            if "" not in places:
                schemas[part] = schema
            continue
        for name in schema["properties"]:
            if _key(part, name) in supplied:
                schema = without(schema, [name])
        if schema["properties"]:
            schemas[part] = schema
    write = operation.write if policy.write is None else policy.write
    per_row = varying_parts(profile, rules, schemas) if call.each else ()
    if call.each:
        if not per_row:
            raise Refused("bad_profile", f"{call.name} takes nothing from the rows of {call.each}.")
        schemas |= {part: listed_schema(schemas[part], call.each) for part in per_row}
        rules = listed_rules(rules, call.each, per_row)
    return PreparedCall(call.name, operation, endpoint, write, schemas, rules, call, per_row)


def draft_route(
    api: str, profile: Profile, catalog: Catalog, name: str, has_documents: bool
) -> RouteDraft:
    calls = [prepare(profile, catalog, call) for call in calls_of(profile, name)]
    lookups = list(_lookups(profile, calls))
    checks = profile.checks_for(name, (call.endpoint.operation_id for call in calls))
    checking = [profile.lookups[check.lookup].operation for check in checks.declared.values()]
    helpers = [
        prepare(profile, catalog, RecipeCall(name=helper, operation=helper))
        for helper in dict.fromkeys((*_helper_operations(lookups), *checking))
    ]
    blobs: dict[str, bytes] = {}
    route = Route(
        api=api,
        name=name,
        base_url=_base_url(profile, name, [*calls, *helpers]),
        calls=tuple(_route_call(call, blobs) for call in calls),
        helpers={helper.name: _route_call(helper, blobs) for helper in helpers},
        wanted=wanted_for(
            profile, [(c.schemas, c.rules) for c in calls], lookups, has_documents, purpose=name
        ),
    )
    return RouteDraft(route, blobs)


def _key(part: str, name: str) -> tuple[str, str]:
    return part, name.lower() if part == "header" else name


def _supplied(profile: Profile, catalog: Catalog, endpoint: Endpoint) -> Iterator[tuple[str, str]]:
    """Yield the parameters that the executor fills in, which no user is asked for or may set."""
    for location, fixed in profile.parameters.items():
        yield from (_key(location, name) for name in fixed)
    keys: list[Credential | Scheme] = [*profile.auth, *(each.scheme for each in catalog.security)]
    for key in keys:
        if key.parameter:
            yield _key(key.location or "header", key.parameter)
    if endpoint.idempotency_header:
        yield _key("header", endpoint.idempotency_header)


def _lookups(profile: Profile, calls: list[PreparedCall]) -> Iterator[Lookup]:
    names = [rule.lookup for call in calls for rule in call.rules.values()]
    names += [profile.policy(call.endpoint.operation_id).confirm for call in calls]
    operations = {call.endpoint.operation_id for call in calls}
    names += [n for c in profile.coding.values() if operations & c.at.keys() for n in c.lookups]
    for lookup in (profile.lookups[name] for name in dict.fromkeys(names) if name):
        yield lookup
        if lookup.create and (confirm := profile.policy(lookup.create.operation).confirm):
            yield profile.lookups[confirm]


def _helper_operations(lookups: list[Lookup]) -> Iterator[str]:
    for lookup in lookups:
        yield lookup.operation
        if lookup.create:
            yield lookup.create.operation


def _base_url(profile: Profile, name: str, calls: list[PreparedCall]) -> str:
    if profile.tools is not None:
        return ""
    if profile.base_url is not None:
        return profile.base_url
    stated = {call.operation.base_url for call in calls}
    if len(stated) == 1 and (url := stated.pop()):
        return url
    message = f"The spec names no single server for {name}. Give --base-url, or set base_url."
    raise Refused("missing_base_url", message)


def _route_call(call: PreparedCall, blobs: dict[str, bytes]) -> RouteCall:
    hashes: dict[Part, str] = {}
    for part, schema in call.schemas.items():
        data = msgspec.json.encode(schema)
        hashes[part] = hashlib.sha256(data).hexdigest()
        blobs[hashes[part]] = data
    return RouteCall(
        name=call.name,
        endpoint=call.endpoint,
        write=call.write,
        schemas=hashes,
        file=call.operation.file,
        body_optional=call.operation.body_optional,
        per_row=call.per_row,
        if_omitted=omission_notes(call.schemas) if call.write else {},
        **call.listed.model_dump(include={"when", "each", "optional", "expect"}),
    )
