"""Checks a profile against its spec."""

from collections.abc import Iterator, Mapping

from alfred_operator.catalog import Catalog, Operation
from alfred_shared.config.checks import Faults
from alfred_shared.config.profiles import Profile, ValueRule
from alfred_shared.errors import Refused

_PARAMETER_PARTS = ("path", "query", "header", "cookie")


def named_operations(profile: Profile) -> Iterator[tuple[str, str]]:
    """Yield the profile key and the id of each operation that the profile names."""
    for name in profile.operations or ():
        yield f"operations.{name}", name
    for name in profile.values:
        yield f"values.{name}", name
    for name, lookup in profile.lookups.items():
        yield f"lookups.{name}.operation", lookup.operation
        if lookup.create:
            yield f"lookups.{name}.create.operation", lookup.create.operation
    for name, recipe in profile.recipes.items():
        for index, call in enumerate(recipe.calls):
            yield f"recipes.{name}.calls.{index}.operation", call.operation
    for name, coded in profile.coding.items():
        yield from ((f"coding.{name}.at", operation) for operation in coded.at)
    for index, rule in enumerate(profile.auto_approve):
        for name in rule.operations:
            if name not in profile.recipes:
                yield f"auto_approve.{index}.operations", name


def profile_faults(profile: Profile, catalog: Catalog) -> Faults:
    """Yield the profile's mistakes. An operation that is broken in the spec is not one."""
    operations: dict[str, Operation] = {}
    needed = {*profile.values, *(lookup.operation for lookup in profile.lookups.values())}
    needed |= {call.operation for recipe in profile.recipes.values() for call in recipe.calls}
    for key, name in named_operations(profile):
        if name in catalog and name not in needed and not profile.policy(name).idempotency:
            continue
        try:
            operations[name] = operations.get(name) or catalog.operation(name)
        except Refused as error:
            if name not in catalog:
                yield key, error.message
    for name, operation in operations.items():
        yield from _rule_faults(f"values.{name}", profile.values.get(name, {}), operation)
        idempotency = profile.policy(name).idempotency
        if idempotency and not (idempotency.header or operation.endpoint.idempotency_header):
            yield f"operations.{name}.idempotency.header", "the spec names none, so give it here"
    for name, lookup in profile.lookups.items():
        write = profile.policy(lookup.operation).write
        found = operations.get(lookup.operation)
        if found and (found.write if write is None else write):
            fault = f"must be a read; if {lookup.operation} is one, give it write: false"
            yield f"lookups.{name}.operation", fault
    yield from _recipe_faults(profile, catalog, operations)


def base_url_faults(profile: Profile, catalog: Catalog) -> Faults:
    if profile.base_url is None and catalog.base_url is None:
        yield "base_url", "the spec names no usable server, so give one here"


def _recipe_faults(profile: Profile, catalog: Catalog, known: Mapping[str, Operation]) -> Faults:
    for name, recipe in profile.recipes.items():
        if name in catalog:
            yield f"recipes.{name}", "an operation has this name already"
        for index, call in enumerate(recipe.calls):
            if call.operation in known:
                key = f"recipes.{name}.calls.{index}.values"
                yield from _rule_faults(key, call.values, known[call.operation])


def _rule_faults(key: str, rules: Mapping[str, ValueRule], operation: Operation) -> Faults:
    """Yield the rules for a part that the call lacks, which would be silently skipped."""
    for pointer in rules:
        part = next((p for p in _PARAMETER_PARTS if pointer.startswith(f"/@{p}/")), None)
        if part is None and operation.endpoint.media_type is None:
            yield f"{key}.{pointer}", "the operation takes no body"
        elif part is not None and part not in operation.schemas:
            yield f"{key}.{pointer}", f"the operation has no {part} parameters"
