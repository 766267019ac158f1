"""What every JSON body must satisfy before it is stored."""

import math
import re

from pydantic import BeforeValidator

from alfred_shared.model import Json

MAX_BODY_BYTES = 2**20
MAX_DEPTH = 32

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def storable(value: Json, depth: int = 0) -> Json:
    if depth > MAX_DEPTH:
        raise ValueError(f"JSON may be nested {MAX_DEPTH} levels deep")
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise ValueError("text may hold no NUL and no lone surrogate")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("numbers must be finite")
    if isinstance(value, dict | list):
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            storable(member, depth + 1)
    return value


STORABLE = BeforeValidator(storable)
