"""What every JSON body must satisfy before it is stored."""

import math
import re

from pydantic import ConfigDict, model_validator

from alfred_shared.model import Json, Strict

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


class JsonBody(Strict):
    model_config = ConfigDict(defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, raw: Json) -> Json:
        return storable(raw)
