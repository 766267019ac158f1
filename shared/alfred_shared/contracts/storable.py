"""Limits JSON to what can be stored and read back, also when nested in a run or a message."""

import math
import re

from alfred_shared.contracts.base_model import Json

MAX_DEPTH = 32

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def storable(value: Json, depth: int = 0) -> Json:
    """Return the value if it can be stored, or raise `ValueError` with the reason."""
    if depth > MAX_DEPTH:
        raise ValueError(f"JSON may be nested {MAX_DEPTH} levels deep")
    if isinstance(value, str) and UNSTORABLE.search(value):
        raise ValueError("text may hold no NUL and no lone surrogate: it must be valid UTF-8")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("numbers must be finite")
    if isinstance(value, dict | list | tuple):
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            storable(member, depth + 1)
    return value
