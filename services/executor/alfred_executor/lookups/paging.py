"""Pages through a read and collects the records that a look-up can choose from."""

from collections.abc import Awaitable, Callable
from urllib.parse import parse_qs, urlsplit

from alfred_executor.lookups.party_records import party_of
from alfred_executor.lookups.record_matching import Directory
from alfred_executor.transport.response_body import ResponseBody
from alfred_shared.config.profiles import Lookup, Paging
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import ApiCall, Candidate
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.doctypes.trade.identity import SIDE_BY_NAME_FIELD
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers

Fetch = Callable[[ApiCall], Awaitable[ResponseBody]]

# The usual ways in which a reply says that it is one page of several.
_MORE = ("has_more", "hasMore", "next", "next_cursor", "nextPageToken", "@odata.nextLink")


async def list_records(call: ApiCall, lookup: Lookup, fetch: Fetch) -> Directory:
    records: dict[str, Candidate] = {}
    details: dict[str, dict[str, Json]] = {}
    parties: dict[str, KnownParty] = {}

    def add(items: list[Json]) -> bool:
        """Add the items, and return whether any was new."""
        known = len(records)
        for item in items:
            identifier, name = pointers.find(item, lookup.id), pointers.find(item, lookup.name)
            if identifier is None:
                message = f"A record from {call.endpoint.operation_id} has no id at {lookup.id}."
                raise Refused("lookup_failed", message)
            label = "" if name is None else str(name)
            records[str(identifier)] = Candidate(value=identifier, label=label)
            if lookup.field in SIDE_BY_NAME_FIELD:
                parties[str(identifier)] = party_of(item, identifier, label)
            if lookup.also:
                held = {field: pointers.find(item, at) for at, field in lookup.also.items()}
                details[str(identifier)] = held
        return len(records) > known

    if lookup.paging:
        complete = await _pages(call, lookup, lookup.paging, fetch, add)
    else:
        body = await fetch(call)
        add(_items(body, lookup, call))
        complete = not _says_more(body)
    return Directory(
        list(records.values()), details, parties, exact=lookup.match == "exact", complete=complete
    )


async def _pages(
    call: ApiCall, lookup: Lookup, paging: Paging, fetch: Fetch, add: Callable[[list[Json]], bool]
) -> bool:
    """Fetch page after page, and return whether the last was reached."""
    position: Json = None if paging.cursor else paging.start
    longest, repeated = 0, False
    for _ in range(paging.max_pages):
        body = await fetch(_at(call, paging.parameter, position))
        items = _items(body, lookup, call)
        anything_new = add(items)
        if paging.cursor:
            position = _cursor(pointers.find(body.value, paging.cursor), paging.parameter)
            if position in (None, ""):
                return not _says_more(body)
        elif not items or (len(items) < longest and not _says_more(body)):
            return True
        elif repeated and not anything_new:
            return False  # The API ignores the parameter, and may have more.
        else:
            # One page may repeat its records because others were added in front of them.
            repeated = not anything_new
            # An offset moves by what came, since an API may cap the page size that was asked for.
            position += len(items) if paging.step > 1 else 1
            longest = max(longest, len(items))
    return False


def _at(call: ApiCall, name: str, position: Json) -> ApiCall:
    if position is None:
        return call
    if name.startswith("/"):
        body = pointers.replaced(call.args.body, name, position)
        return call.but(args=call.args.but(body=body))
    location = next((p.location for p in call.endpoint.parameters if p.name == name), "query")
    values = {**getattr(call.args, location), name: position}
    return call.but(args=call.args.but(**{location: values}))


def _cursor(token: Json, parameter: str) -> Json:
    """Return the cursor. A link yields only its parameter, since requests go to the base URL."""
    if isinstance(token, str) and token.startswith(("https://", "http://", "/")):
        return parse_qs(urlsplit(token).query).get(parameter, [token])[0]
    return token


def _items(body: ResponseBody, lookup: Lookup, call: ApiCall) -> list[Json]:
    found = pointers.find(body.value, lookup.items)
    if isinstance(found, list | dict):
        return found if isinstance(found, list) else [found] if found else []
    # Some APIs leave out an empty list. With records elsewhere in the reply, the pointer is wrong.
    if body.value is None or (isinstance(body.value, dict) and not _has_records(body.value)):
        return []
    place = lookup.items or "its top"
    message = f"The reply of {call.endpoint.operation_id} has no list of records at {place}."
    raise Refused("lookup_failed", message)


def _has_records(value: Json) -> bool:
    if isinstance(value, dict):
        return any(map(_has_records, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _says_more(body: ResponseBody) -> bool:
    return body.has_next_link or (isinstance(body.value, dict) and any(map(body.value.get, _MORE)))
