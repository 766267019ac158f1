"""Finds record ids by asking the API, and asks a person where the match is unclear.

A step knows a look-up by its key: its name or, for one in a table, `NAME/ROW`. Rows with equal
values share the key of the first, so each value is asked for, and created, once.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from alfred_operator.machine.field_questions import ask_field
from alfred_operator.machine.state import Found, Step
from alfred_operator.machine.transition import Move
from alfred_operator.per_row import MAX_ROWS
from alfred_shared.config.profiles import PLACEHOLDER, Lookup, placeholders
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import ApiCall, Args, Candidate
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.contracts.reserved_pointers import CREATE, LOOKUP
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.text.labels import label_of


def creation_name(key: str) -> str:
    return f"create {key}"


def split_key(move: Move, key: str) -> tuple[str, int | None]:
    """Return the look-up's name, and its row if it has one."""
    name, _, row = key.rpartition("/")
    lookup = move.profile.lookups.get(name)
    return (name, int(row[:9])) if lookup and lookup.table and row.isdecimal() else (key, None)


def lookup_of(move: Move, key: str) -> Lookup:
    return move.profile.lookups[split_key(move, key)[0]]


def row_keys(move: Move, name: str) -> list[str]:
    """Return the key for each row of the look-up's table."""
    lookup = move.profile.lookups[name]
    rows = _read(move.step, lookup.table or "")
    first: dict[object, str] = {}
    keys = []
    for row in range(len(rows) if isinstance(rows, list) and rows else 1):
        values = tuple(_text(move.step, field, row) for field in lookup.fields)
        keys.append(first.setdefault(values if all(values) else row, f"{name}/{row}"))
    if len(first) > MAX_ROWS:
        raise Refused("too_many_rows", f"At most {MAX_ROWS} values of a table are looked up.")
    return keys


def search(move: Move, key: str) -> Found:
    """Return the values that the look-up goes by at present, with no result yet."""
    lookup, row = lookup_of(move, key), split_key(move, key)[1]
    others = {field: _text(move.step, field, row) for field in lookup.fields[1:]}
    if lookup.optional:
        # What it finds for one supplier does not hold for another.
        ids = records_needed(move, key) or dict.fromkeys(lookup.depends_on, "")
        others |= {f"@{name}": id_ for name, id_ in ids.items()}
    return Found(value=_text(move.step, lookup.field, row), others=others)


def records_needed(move: Move, key: str) -> dict[str, str] | None:
    """Return the ids that the look-up's `args` name, or None if one was not found."""
    found = {name: move.step.lookups.get(name) for name in lookup_of(move, key).depends_on}
    ids = {name: str(each.hit.value) for name, each in found.items() if each and each.hit}
    return ids if len(ids) == len(found) else None


def finds_nothing(move: Move, key: str) -> bool:
    """Return whether the look-up is optional and has no record."""
    return lookup_of(move, key).optional and not ((found := _result(move, key)) and found.hit)


def can_search(move: Move, key: str) -> bool:
    """Return whether each field that the look-up goes by was read."""
    asked = search(move, key)
    return all((asked.value, *asked.others.values()))


def found_id(move: Move, key: str) -> Json:
    """Return the id of the record that was found or has been created, or None."""
    found, made = move.step.lookups.get(key), move.step.attempts.get(creation_name(key))
    creation = lookup_of(move, key).create
    if made and creation and made.record.status == "succeeded":
        return made.record.reply.at(creation.id) if made.record.reply else made.proof
    return found.hit.value if found and found.hit else None


def ids_found(move: Move, keys: Sequence[str]) -> dict[str, str]:
    """Return the record's id for each of these look-ups whose record now exists."""
    return {key: str(id_) for key in keys if (id_ := found_id(move, key)) is not None}


def creation_call(move: Move, key: str) -> ApiCall | None:
    """Return the write that makes the look-up's record, if a person asked for that."""
    creation = lookup_of(move, key).create
    if not (creation and move.step.lookups[key].create):
        return None
    return _helper_call(move, key, creation.operation, creation.args, write=True, ids={})


def look_up(
    move: Move, key: str, *, fresh: bool = False, ids: Mapping[str, str] | None = None
) -> LookUp:
    (name, row), lookup, asked = split_key(move, key), lookup_of(move, key), search(move, key)
    ids = records_needed(move, key) if ids is None else ids
    return LookUp(
        **move.ids(),
        call=_helper_call(move, key, lookup.operation, lookup.args, write=False, ids=ids or {}),
        name=name,
        row=row,
        lookup=lookup,
        value=asked.value,
        others=asked.others,
        fresh=fresh,
    )


def next_lookup(move: Move, keys: Sequence[str]) -> str | None:
    """Return the first that has not been tried with its fields' present values."""
    return next((k for k in keys if can_search(move, k) and not _result(move, k)), None)


def open_lookups(move: Move, keys: Sequence[str]) -> tuple[Question, ...]:
    return tuple({q.pointer: q for key in keys for q in _questions(move, key)}.values())


def _result(move: Move, key: str) -> Found | None:
    """Return the stored result, unless it was for other values."""
    found, asked = move.step.lookups.get(key), search(move, key)
    return found if found and (found.value, found.others) == (asked.value, asked.others) else None


def _questions(move: Move, key: str) -> Iterator[Question]:
    (name, row), lookup, found = split_key(move, key), lookup_of(move, key), _result(move, key)
    if found and found.hit:
        return
    creating = found is not None and found.create
    needed = placeholders(lookup.create.args, "field") if creating and lookup.create else []
    for lacking in (f for f in needed or lookup.fields if not _text(move.step, f, row)):
        has_rows = row is None or _read(move.step, lookup.table or "")
        field = row_pointer(lacking if has_rows else lacking.partition("/")[0], row)
        if creating:
            message = f"{label_of(field)} is missing. It is needed to create the {name}."
        else:
            message = f"{label_of(field)} is missing. It is needed to look up the {name}."
        yield ask_field(move, field, message)
    if found and not creating:
        named = ", ".join(map(repr, (found.value, *found.others.values())))
        record = record_pointer(name, row)
        yield Question(
            pointer=LOOKUP + record,
            reason="choice",
            message=f"Which {name} is {named}? The API has no clear match.",
            label=label_of(record),
            value=found.value,
            candidates=record_choices(lookup, found),
            field=row_pointer(lookup.field, row),
        )


def record_pointer(name: str, row: int | None) -> str:
    """Return the part of a look-up's pointer that follows `LOOKUP`."""
    return pointers.join([name] if row is None else [name, row])


def record_choices(lookup: Lookup, found: Found) -> tuple[Candidate, ...]:
    """Return the records that came near, then a new one if the look-up can create it."""
    create = Candidate(value=CREATE, label=f"Create {found.value}")
    return (*found.candidates, create) if lookup.create else found.candidates


def row_pointer(field: str, row: int | None) -> str:
    return pointers.join(str(row) if token == "*" else token for token in field.split("/"))


def _read(step: Step, field: str, row: int | None = None) -> Json:
    name, *rest = pointers.split(row_pointer(field, row))
    read = (step.fields or {}).get(name)
    return pointers.find(read.value, pointers.join(rest)) if read else None


def _text(step: Step, field: str, row: int | None) -> str:
    value = _read(step, field, row)
    return "" if value is None else str(value)


def _helper_call(
    move: Move, key: str, operation: str, template: Args, *, write: bool, ids: Mapping[str, str]
) -> ApiCall:
    lookup, row = lookup_of(move, key), split_key(move, key)[1]

    def value_of(kind: str, name: str | None) -> str:
        if kind == "lookup":
            return ids.get(name or "", "")
        return _text(move.step, name or lookup.field, row)

    def fill(text: str, quote: str = "'") -> str:
        return PLACEHOLDER.sub(lambda m: value_of(m[1], m[2]).replace("'", quote), text)

    helper = move.route.helpers.get(operation)
    if helper is None:
        raise Refused("profile_changed", "The profile's look-ups changed while this run waited.")
    parts = pointers.with_strings(template.model_dump(), fill)
    if "$filter" in template.query:
        # OData ends a string at a quote, unless it is doubled.
        in_odata = partial(fill, quote="''")
        parts["query"]["$filter"] = pointers.with_strings(template.query["$filter"], in_odata)
    return ApiCall(
        api=move.route.api,
        endpoint=helper.endpoint,
        args=Args(**parts),
        write=write,
        tenant=move.tenant,
    )
