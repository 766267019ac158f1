"""What a list operation returns and how it pages: from its live reply, or else from the spec."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from alfred.connect.words import PAGING, key_among, paging_name
from alfred_operator.catalog import Operation
from alfred_shared.concepts import Terms, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema import pointers
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact

PAGE_SIZE = 100
_DEPTH = 4


@dataclass(frozen=True)
class Seen:
    """What the API gave for one list."""

    first_page: Json = None
    every: list[dict[str, Json]] | None = None
    """All its records, if it was read to its end."""
    paging: dict[str, Json] | None = None
    """How it pages, if the spec does not show that."""


@dataclass(frozen=True)
class Listing:
    operation: Operation
    items: str
    keys: tuple[str, ...]
    """The members of a record. Empty if neither the API nor the spec has shown one."""
    records: list[dict[str, Json]]
    """The live ones."""
    paging: dict[str, Json] | None
    complete: bool = False
    """The API has no records but these."""

    @property
    def about(self) -> Terms:
        """The terms that its records' keys may repeat, as `ContactID` does."""
        return terms_of(self.operation.endpoint.path.rstrip("/").rpartition("/")[2])

    def key(self, *kinds: str, about: Terms = frozenset()) -> str | None:
        return key_among(self.keys, kinds, self.about | about)

    def has(self, pointer: str) -> bool:
        """Return whether records have this, or may have it for all that is known."""
        return not self.keys or pointers.split(pointer)[0] in self.keys

    def values(self, pointer: str) -> list[str]:
        found = (pointers.find(record, pointer) for record in self.records)
        return list(dict.fromkeys(str(v) for v in found if isinstance(v, str | int) and v != ""))

    def lookup(self, key: str, name: str, query: dict[str, Json] | None = None) -> dict[str, Json]:
        """Return a profile's look-up, without the keys that have their default."""
        query = {**(query or {}), **first_page(self.operation)}
        lookup = {
            "operation": self.operation.endpoint.operation_id,
            "args": query and {"query": query},
            "paging": self.paging,
            "items": self.items,
            "id": key != "/id" and key,
            "name": name != "/name" and name,
        }
        return {name: value for name, value in lookup.items() if value}


def query_of(operation: Operation) -> dict[str, SchemaView]:
    return SchemaView(operation.schemas.get("query", {})).properties


def first_page(operation: Operation) -> dict[str, Json]:
    """Return the query for a list's first page: its size, and the required ones' defaults."""
    query, required = query_of(operation), operation.schemas.get("query", {}).get("required", ())
    values = {name: query[name].keywords.get("default") for name in required}
    if name := paging_name("size", (n for n in query if "boolean" not in query[n].types)):
        limit = query[name].keywords.get("maximum")
        values[name] = min(PAGE_SIZE, limit if isinstance(limit, int) else PAGE_SIZE)
    return {name: value for name, value in values.items() if value is not None}


def specimen(schema: Json) -> Json:
    """Return a reply as its schema describes it, with one row in a list and null for a value."""

    def build(shape: SchemaView, depth: int) -> Json:
        if depth and shape.is_array:
            return [build(shape.items, depth - 1)]
        if depth and shape.is_object:
            return {name: build(member, depth - 1) for name, member in shape.members.items()}
        return None

    return build(SchemaView(schema), _DEPTH)


def members(value: Json) -> Iterator[tuple[str, Json]]:
    """Yield each pointer with its value, the outermost first. Of a list only row 0 counts."""
    queue = deque([("", value)])
    while queue:
        yield (at_value := queue.popleft())
        at, inner = at_value
        if isinstance(inner, dict):
            kept = (key for key in inner if compact(key) not in PAGING["envelope"])
            queue.extend((at + pointers.join([key]), inner[key]) for key in kept)
        elif isinstance(inner, list) and inner:
            queue.append((f"{at}/0", inner[0]))


def records_in(reply: Json) -> tuple[str | None, list[dict[str, Json]]]:
    """Return the pointer of a reply's list of records, and the records."""
    lists = [(at, rows) for at, rows in members(reply) if isinstance(rows, list)]
    tables = [(at, rows) for at, rows in lists if rows and isinstance(rows[0], dict)]
    at, rows = next(iter(tables or lists), (None, []))
    return at, [row for row in rows if isinstance(row, dict)]


def listing_of(
    operation: Operation,
    described: Json,
    reply: Json,
    *,
    wrapper: str = "",
    paging: dict[str, Json] | None = None,
) -> Listing:
    """Return the listing that a live `reply` shows, or else the `described` specimen.

    With neither, records are taken to be listed in the `wrapper` in which they are created.
    `paging` holds where the spec shows none.
    """
    (at, records), (stated, examples) = records_in(reply), records_in(described)
    items = next(each for each in (at, stated, wrapper.removesuffix("/0")) if each is not None)
    keys = tuple(dict.fromkeys(key for record in (*records, *examples) for key in record))
    paging = _paging(operation, items, (reply, described)) or paging
    return Listing(operation, items, keys, records, paging)


def page_candidates(operation: Operation) -> dict[str, str]:
    """Return the whole-number parameters that could page a list, with their descriptions."""
    query = query_of(operation)
    return {
        name: str(shape.keywords.get("description", ""))
        for name, shape in query.items()
        if "integer" in shape.types and not shape.choices and "id" not in terms_of(name)
        if name != paging_name("size", query)
    }


def _paging(operation: Operation, items: str, replies: tuple[Json, ...]) -> dict[str, Json] | None:
    query = query_of(operation)
    counts = {name: shape for name, shape in query.items() if not shape.format.startswith("date")}

    def first(name: str, usual: int) -> int:
        stated = (query[name].keywords.get(word) for word in ("default", "minimum"))
        return next((int(value) for value in stated if value in (0, 1)), usual)

    if name := paging_name("page", counts):
        start = first(name, 0 if "skip" in compact(name) else 1)
        return {"parameter": name} | ({} if start == 1 else {"start": start})
    if name := paging_name("offset", counts):
        return {"parameter": name, "start": first(name, 0), "step": PAGE_SIZE}
    outside = {
        pointers.split(at)[-1]: at
        for reply in replies
        for at, value in reversed(list(members(reply)))
        if at and not (pointers.is_within(at, items) or isinstance(value, dict))
    }
    name, token = paging_name("cursor", query), paging_name("next", outside)
    return {"parameter": name, "cursor": outside[token]} if name and token else None


def id_in_reply(described: Json, wrapper: str, key: str) -> str:
    """Return where the reply to a creation has the id that records have under `key`."""
    found = [at for at, _ in members(described) if at and pointers.split(at)[-1] == key]
    own = [at for at in found if wrapper and wrapper in at]
    return next(iter(own + found), wrapper + pointers.join([key]))
