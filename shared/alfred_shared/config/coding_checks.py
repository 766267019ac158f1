"""Checks what a profile says about document types, tax codes and coding."""

from collections.abc import Iterator

from alfred_shared.config.profiles import Profile


def coding_faults(profile: Profile) -> Iterator[tuple[str, str]]:
    """Yield each wrong key with its fault."""
    yield from _type_faults(profile)
    if profile.tax_codes and profile.country is None:
        yield "tax_codes", "needs country, to tell a supplier at home from one abroad"
    for name, coded in profile.coding.items():
        key = f"coding.{name}"
        for lacking in sorted(set(coded.lookups) - profile.lookups.keys()):
            yield key, f"there is no look-up named {lacking!r}"
        history = coded.history
        named = (*coded.at.values(), *((history.value, history.description) if history else ()))
        for pointer in filter(None, named):
            if not pointer.startswith("/") or pointer.count("/*") > 1:
                yield key, f"{pointer!r} must begin with / and have at most one *"
        bills = profile.lookups.get(history.lookup) if history else None
        if bills and not (bills.depends_on or bills.field):
            yield f"{key}.history.lookup", "must select the supplier, as by {lookup:supplier}"
    calls = (call for recipe in profile.recipes.values() for call in recipe.calls)
    rules = (*profile.values.values(), *(call.values for call in calls))
    searching = {rule.lookup for each in rules for rule in each.values()}
    searching.update(policy.confirm for policy in (profile.operations or {}).values())
    for name, lookup in profile.lookups.items():
        if name in searching and not lookup.field:
            yield f"lookups.{name}.field", "is required, unless the look-up only lists for coding"
        if lookup.optional and (lookup.create or lookup.table):
            yield f"lookups.{name}.optional", "cannot be combined with create, or with a column"


def _type_faults(profile: Profile) -> Iterator[tuple[str, str]]:
    for name, recipe in profile.document_types.items():
        from alfred_shared.doctypes import document_types

        if name not in document_types():
            yield f"document_types.{name}", f"is none of {', '.join(document_types())}"
        if recipe not in profile.recipes and recipe not in (profile.operations or ()):
            yield f"document_types.{name}", f"{recipe!r} is not under operations or recipes"
