"""Reads a record of `alfred.requests`."""

import math

from pydantic import ValidationError

from alfred_operator.inbound.input_records import (
    InputRecord,
    RunRequest,
    derived_id,
    input_record,
    json_object,
    usable_id,
)
from alfred_shared.config.apis import UNNAMED
from alfred_shared.contracts.base_model import Error, Json, explain
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.public import Request
from alfred_shared.contracts.storable import MAX_DEPTH
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Record


def read_request(record: Record) -> InputRecord:
    """Decode a request. An invalid one starts a failed run if it has an id, else is refused."""
    body = json_object(record.value)
    given = {
        key: found
        for key in ("request_id", "correlation_id")
        if (found := usable_id(body.get(key)))
    }
    request_id = given.get("request_id") or _id_by_origin(record)
    correlation_id = (
        given.get("correlation_id") or usable_id(record.headers.get("correlation_id")) or request_id
    )
    ids = {"request_id": request_id, "correlation_id": correlation_id}
    try:
        request = _checked(body | given)
    except Refused as refusal:
        if "request_id" not in given:
            raise
        return input_record(RunRequest(**ids, start=Start(), error=Error.of(refusal)))
    start = Start(
        api=request.api,
        intent=request.intent or "",
        operation=request.operation,
        data=request.data or {},
        split=request.split,
    )
    return input_record(RunRequest(**ids, start=start, attachments=request.documents or ()))


def _id_by_origin(record: Record) -> str:
    if (source := record.headers.get("ce_source")) and (event := record.headers.get("ce_id")):
        return derived_id(source, event)
    # Offsets start again in a topic that was deleted and created anew; the time does not.
    return derived_id(record.topic, record.partition, record.offset, record.timestamp)


def _checked(body: dict[str, Json]) -> Request:
    try:
        request = Request.model_validate(body)
    except ValidationError as error:
        faults = explain(error).replace("Extra inputs are not permitted", "unknown key")
        raise Refused("invalid_request", faults[:1000]) from error
    if not (request.operation or (request.intent or "").strip()):
        raise Refused("invalid_request", "A request needs an intent or an operation.")
    if "\0" in (request.intent or ""):
        raise Refused("invalid_request", "intent: must not contain a NUL character")
    if request.api and request.api.startswith(UNNAMED):
        raise Refused("unknown_api", f"There is no API named {request.api!r}.")
    _check_data(request.data, MAX_DEPTH)
    return request


def _check_data(value: Json, levels: int) -> None:
    if isinstance(value, dict | list):
        if not levels:
            raise Refused("too_deep", f"data is nested more than {MAX_DEPTH} levels deep.")
        for member in value.values() if isinstance(value, dict) else value:
            _check_data(member, levels - 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise Refused("invalid_request", "data: a number is too large")
