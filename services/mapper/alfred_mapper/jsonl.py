"""The lines that `alfred map` reads and prints."""

import json
import math
from functools import lru_cache
from typing import Self

from pydantic import ValidationError, model_validator

from alfred_mapper.inputs.input_values import Facts
from alfred_mapper.llm_fallback import map_with_llm
from alfred_mapper.mapper import Mapper, MappingTask
from alfred_mapper.unplaced import with_unplaced
from alfred_shared.contracts.base_model import Json, Model, explain
from alfred_shared.contracts.fields import Field
from alfred_shared.contracts.mapping import Mapped, Question, Target
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.errors import AlfredError, Refused
from alfred_shared.llm import ModelClient
from alfred_shared.values.locales import find_locale

MAX_LINE_BYTES = 32 * 2**20
READABLE = 0.5
"""Below this confidence a value counts as not read."""


class MapRecord(Model):
    extracted: dict[str, Json]
    locale: str | None = None
    purpose: str = ""
    pairings: Pairings = Pairings()

    @model_validator(mode="after")
    def _known_locale(self) -> Self:
        if self.locale and find_locale(self.locale) is None:
            raise ValueError(f"the locale {self.locale[:40]!r} is unknown")
        return self


async def map_line(line: bytes, llm: ModelClient | None, *, list_read: bool = False) -> Mapped:
    if len(line) > MAX_LINE_BYTES:
        raise Refused("too_large", f"A line may have {MAX_LINE_BYTES // 2**20} MiB.")
    try:
        raw = json.loads(line, parse_constant=str, parse_float=_finite)
        record = MapRecord.model_validate(raw)
        fields = {name: _field(given) for name, given in record.extracted.items()}
        if not isinstance(raw.get("schema"), dict):
            raise Refused("invalid_input", "schema: a JSON Schema object is required")
        mapper = _mapper(json.dumps(raw["schema"]))
    except ValidationError as error:
        raise Refused("invalid_input", explain(error)) from error
    except RecursionError as error:
        raise Refused("too_deep", "The line is nested too deeply.") from error
    except ValueError as error:
        raise Refused("invalid_json", f"The line is not JSON: {error}") from error
    facts = Facts(fields, record.locale)
    task = MappingTask(facts, Target(schema_hash=""), record.purpose, record.pairings, list_read)
    mapped, _ = await map_with_llm(llm, mapper, task, survives=AlfredError)
    return _with_doubts(with_unplaced(facts, {"": mapped})[""], facts)


def _finite(text: str) -> float | str:
    """Return a float, or the text if it is too large for one, since JSON has no infinity."""
    return number if math.isfinite(number := float(text)) else text


@lru_cache(maxsize=32)
def _mapper(schema: str) -> Mapper:
    return Mapper(json.loads(schema))


def _field(given: Json) -> Field:
    """Read a whole field, one with only `value` and `confidence`, or a bare value."""
    if not (isinstance(given, dict) and given.keys() & {"value", "missing"}):
        given = {"value": given}
    field = Field.model_validate({"confidence": 1.0, "status": "confident"} | given)
    if field.missing or (field.status == "missing" and field.value is None):
        return field.but(value=None, status="missing")
    return field.but(status="missing") if field.confidence < READABLE else field


def _with_doubts(mapped: Mapped, facts: Facts) -> Mapped:
    """Add a warning for each thing that would stop a run."""
    uncertain = [f"{d.pointer} is uncertain." for d in mapped.decisions if d.uncertain]
    unplaced = [f"The field {each.name} has no place in the request." for each in mapped.unplaced]
    mapped = mapped.but(warnings=(*mapped.warnings, *unplaced, *uncertain))
    has_values = any(fact.value is not None for fact in facts.record.values())
    if mapped.valid and has_values and not any(decision.field for decision in mapped.decisions):
        message = "None of the fields has a place in the schema."
        question = Question(pointer="", reason="invalid", message=message)
        return mapped.but(valid=False, questions=(question,))
    return mapped
