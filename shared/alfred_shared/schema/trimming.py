"""Shortens a JSON value and keeps its shape, with a mark wherever something was left out."""

import json
from itertools import islice

from alfred_shared.contracts.base_model import Json

MARK = "…"

_MIN_CHARACTERS = 80
_MIN_MEMBERS = 60
_MAX_DEPTH = 24


def trim(value: Json, max_characters: int) -> tuple[Json, bool]:
    """Cut a value to `max_characters` (4 or more) of compact JSON. Also return whether it was.

    Long lists and texts give way first, so that the records which remain are whole.
    """
    if _size(value) <= max_characters:
        return value, False
    # The roomiest cut that fits, found by doubling and then halving so that the cost follows the
    # size of the result.
    best, fits, fails = None, 0, max_characters
    while fits + 1 < fails:
        items = min(2 * fits + 1, (fits + fails) // 2)
        cut = _cut(value, items, items * _MIN_CHARACTERS, max(items, _MIN_MEMBERS), _MAX_DEPTH)
        if _size(cut) <= max_characters:
            best, fits = cut, items
        else:
            fails = items
    if fits:
        return best, True
    for scale in (40, 20, 10, 6, 4, 3, 2, 1):
        cut = _cut(value, 1, 2 * scale, scale, min(scale, _MAX_DEPTH))
        if _size(cut) <= max_characters:
            return cut, True
    return MARK, True


def _size(value: Json) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _cut(value: Json, items: int, characters: int, members: int, depth: int) -> Json:
    if isinstance(value, str):
        return value if len(value) <= characters else value[:characters] + MARK
    if not isinstance(value, list | dict) or not value:
        return value
    if depth == 0:
        return MARK
    limits = (items, characters, members, depth - 1)
    if isinstance(value, list):
        rest = [f"{MARK} {len(value) - items} more items"] if len(value) > items else []
        return [_cut(item, *limits) for item in value[:items]] + rest
    kept = {key: _cut(member, *limits) for key, member in islice(value.items(), members)}
    return kept | {MARK: f"{len(value) - members} more members"} if len(value) > members else kept
