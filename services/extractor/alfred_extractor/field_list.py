"""A list of wanted fields, as people write it in a file."""

from collections import Counter
from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from alfred_shared.contracts.base_model import explain
from alfred_shared.contracts.fields import WantedField
from alfred_shared.errors import UsageError

MAX_FIELDS = 500


def parse_field_list(data: bytes) -> tuple[WantedField, ...]:
    try:
        wanted = TypeAdapter(tuple[WantedField, ...]).validate_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError("bad_fields", "The field list is not in UTF-8.") from error
    except ValidationError as error:
        raise UsageError("bad_fields", f"The field list is wrong: {explain(error)}") from error
    _check(wanted, "The field list")
    for field in wanted:
        if field.type == "table":
            _check(field.fields, f"The table {field.name}")
        if any(c.type == "table" for c in field.fields) or (field.fields and field.type != "table"):
            message = f"{field.name}: only a table has fields, and none of them can be a table."
            raise UsageError("bad_fields", message)
    return wanted


def _check(fields: Sequence[WantedField], owner: str) -> None:
    if not 0 < len(fields) <= MAX_FIELDS:
        raise UsageError("bad_fields", f"{owner} must have from 1 to {MAX_FIELDS} fields.")
    [(name, count)] = Counter(field.name for field in fields).most_common(1)
    if count > 1:
        raise UsageError("bad_fields", f"{owner} has {name} twice.")
