"""The pointers by which people and profiles name a property of a route's calls.

`/total` lies in the main call's body, `/@path/id` among its parameters, and either can follow
`/@calls/<name>` for another call of a recipe.
"""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from alfred_shared.contracts.calls import Part
from alfred_shared.contracts.reserved_pointers import part_prefix
from alfred_shared.contracts.routes import Route, RouteCall
from alfred_shared.schema import pointers

T = TypeVar("T")

PARTS: tuple[Part, ...] = ("path", "query", "header", "cookie", "body")
# Any other name that begins with @ is a member of the body, such as JSON-LD's `@type`.
_RESERVED = ("/@calls/", *(f"/@{part}/" for part in PARTS))


def main_call(route: Route) -> RouteCall:
    """Return the call that carries the document's values, as opposed to an upload."""
    carriers = (call for call in route.calls if "body" in call.schemas and call.file is None)
    return next(carriers, route.calls[0])


def call_named(route: Route, name: str) -> RouteCall | None:
    """Return the route's call for a record's name, which is `NAME/ROW` where it has `each`."""
    stem = name.rpartition("/")[0]
    return next((call for call in route.calls if call.name == (stem if call.each else name)), None)


def prefix(route: Route, call: RouteCall, part: Part) -> str:
    """Return the pointer to a part of a call, which is also its target's key in `MapFields`."""
    own = "" if call.name == main_call(route).name else pointers.join(["@calls", call.name])
    return own + part_prefix(part)


def lies_in(route: Route, call: RouteCall, pointer: str) -> bool:
    return any(dict(under(prefix(route, call, part), {pointer: None})) for part in call.schemas)


def under(start: str, by_pointer: Mapping[str, T]) -> Iterator[tuple[str, T]]:
    """Yield the entries of the part at `start`, with pointers relative to it."""
    for pointer, value in by_pointer.items():
        rest = pointer.removeprefix(start)
        if pointer.startswith(f"{start}/") and not rest.startswith(_RESERVED):
            yield rest, value
