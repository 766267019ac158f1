"""Finds the list operation that turns a record's name into its id."""

import re
from collections.abc import Iterable, Sequence

from alfred_operator.catalog import Catalog, OperationSummary
from alfred_operator.catalog.parameters import path_placeholders
from alfred_operator.routing.arguments.binding import Argument
from alfred_operator.routing.arguments.properties import Property
from alfred_operator.routing.arguments.sentence import term_likeness
from alfred_operator.routing.operation_terms import OperationView
from alfred_shared.config.profiles import Lookup, Paging
from alfred_shared.contracts.calls import Args
from alfred_shared.contracts.intents import NameLookup
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact

_NAMES = ("name", "displayname", "title", "fullname", "companyname", "login", "username", "subject")
_PAGE = {"page": Paging(parameter="page"), "offset": Paging(parameter="offset", start=0, step=2)}
_UNFOLLOWED_PAGING = re.compile(r"(?i)cursor|page.?token|continuation|^skip$|^\$skip$")


def list_operation(operations: Iterable[OperationSummary], item_path: str) -> str | None:
    """Return the id of the read that lists the records at `item_path`."""
    path = re.sub(r"/\{[^/]*\}/?$", "", item_path)
    return next(
        (e.id for e in operations if (e.method, e.path) == ("GET", path) and not e.recipe), None
    )


def name_lookup(
    argument: Argument, others: Sequence[Argument], catalog: Catalog, lists: Iterable[OperationView]
) -> NameLookup | None:
    """Return the look-up for the argument's names, in the list with the most of its path."""
    target = argument.property
    path = {a.property.path[-1]: a.value for a in others if a.property.part == "path" and a.value}
    found = []
    for view in lists:
        needed = path_placeholders(view.operation.path)
        if (
            _lists(view, target)
            and path.keys() >= set(needed)
            and (lookup := _lookup(argument, view, {name: path[name] for name in needed}, catalog))
        ):
            found.append(((-len(needed), len(view.qualifiers)), lookup))
    found.sort(key=lambda each: each[0])
    is_clear = len(found) == 1 or (len(found) > 1 and found[0][0] != found[1][0])
    return found[0][1] if is_clear else None


def _lists(view: OperationView, target: Property) -> bool:
    record = target.core or target.record_terms
    said = " ".join(term.lemma for term in record).split()
    listed = " ".join(term.lemma for term in view.head).split()
    alike = len(record) == len(view.head) == 1 and term_likeness(record[0], view.head[0]) == 1
    return bool(said) and (said == listed or alike)


def _lookup(
    argument: Argument, view: OperationView, path: dict[str, str], catalog: Catalog
) -> NameLookup | None:
    try:
        operation = catalog.operation(view.operation.id)
        reply = SchemaView(catalog.reply_schema(view.operation.id))
        query = SchemaView(operation.schemas.get("query", {}))
        tables = {pointers.join([n]): m for n, m in reply.members.items() if m.is_table}
    except Refused:
        return None
    tables = {"": reply} if reply.is_table else tables
    paging = next((_PAGE[name] for name in _PAGE if name in query.members), None)
    is_partial = not paging and any(map(_UNFOLLOWED_PAGING.search, query.members))
    if len(tables) != 1 or query.required or is_partial:
        return None
    ((items, table),) = tables.items()
    members = {compact(name): pointers.join([name]) for name in table.items.members}
    record = "".join(term.lemma for term in view.head).replace(" ", "")
    names = ("email", "emailaddress") if "@" in argument.names[0] else (*_NAMES, f"{record}name")
    key = next((members[n] for n in (f"{record}id", "id", "gid", "uuid") if n in members), None)
    name = next((members[n] for n in names if n in members), None)
    if key is None or name is None:
        return None
    lookup = Lookup(
        operation=view.operation.id,
        field="",
        args=Args(path=path),
        items=items,
        id=key,
        name=name,
        # As company names, "1.0" and "10" would be equal.
        match="exact" if any(re.search(r"[\d@]", each) for each in argument.names) else "company",
        paging=paging,
        cache_seconds=0,
    )
    several = argument.property.shape.is_array
    return NameLookup(
        names=argument.names, endpoint=operation.endpoint, lookup=lookup, several=several
    )
