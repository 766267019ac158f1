"""Reads a record of `alfred.documents`: a CloudEvent 1.0 or a notification from S3 or AWS."""

import base64
from collections.abc import Mapping
from fnmatch import fnmatchcase

from pydantic import Field, ValidationError

from alfred_operator.inbound.aws_events import from_aws, unwrapped
from alfred_operator.inbound.input_records import (
    InputRecord,
    RunRequest,
    derived_id,
    input_record,
    json_object,
    usable_id,
)
from alfred_shared.config.profiles import DocumentRule, Profile
from alfred_shared.contracts.base_model import Error, Json, Model, explain
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.public import Attachment, event_run_id
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Record

_HEADER = "ce_"
_MAX_ATTRIBUTE = 2048
_MAX_NAME = 255


class Event(Model):
    id: str = Field(min_length=1, max_length=_MAX_ATTRIBUTE)
    source: str = Field(min_length=1, max_length=_MAX_ATTRIBUTE)
    type: str = Field(min_length=1, max_length=_MAX_ATTRIBUTE)
    subject: str | None = Field(None, max_length=_MAX_ATTRIBUTE)
    correlationid: Json = None
    split: bool = False
    setaside: bool = False
    document: Attachment | None = None
    error: Error | None = None
    """Why the producer could not hand the document over."""

    def matches(self, rule: DocumentRule) -> bool:
        uri = self.document.uri if self.document else None
        values = (self.type, self.source, self.subject or "", uri or "")
        return all(map(fnmatchcase, values, (rule.type, rule.source, rule.subject, rule.uri)))


def read_event(record: Record, profiles: Mapping[str, Profile]) -> InputRecord:
    """Decode an event. Valid records of an S3 notification start runs even if others do not."""
    runs, refusals = [], []
    for part in _parts(record):
        try:
            if event := _event(part):
                runs.append(_run_request(event, record, profiles))
        except Refused as refusal:
            refusals.append(refusal)
    if refusals and not runs:
        raise refusals[0]
    if not runs:
        unused = derived_id(record.topic, record.partition, record.offset)
        return InputRecord(request_id=unused, correlation_id=unused, runs=())
    return input_record(*runs, left_out=Error.of(refusals[0]) if refusals else None)


def _parts(record: Record) -> list[Json]:
    # In the Kafka binding the content type decides: a structured event may have `ce_` headers too.
    structured = _is_type(record.headers.get("content-type"), "application/cloudevents")
    if f"{_HEADER}specversion" in record.headers and not structured:
        return [_from_binary_mode(record)]
    return unwrapped(json_object(record.value))


def _is_type(declared: Json, part: str) -> bool:
    return part in str(declared).lower()


def _from_binary_mode(record: Record) -> dict[str, Json]:
    event: dict[str, Json] = {
        name.removeprefix(_HEADER): value
        for name, value in record.headers.items()
        if name.startswith(_HEADER)
    }
    declared = record.headers.get("content-type")
    if "json" in declared if declared else record.value.lstrip().startswith(b"{"):
        event["data"] = json_object(record.value) if record.value else None
    elif record.value:
        event["data_base64"] = base64.b64encode(record.value).decode()
    return event


def _event(part: Json) -> Event | None:
    """Return the event, or None for a notification that announces no document."""
    event = part if isinstance(part, dict) and "specversion" in part else from_aws(part)
    try:
        return Event.model_validate(_cloud_event(event)) if event else None
    except ValidationError as error:
        raise Refused("invalid_event", explain(error)) from error


def _cloud_event(event: dict[str, Json]) -> dict[str, Json]:
    if str(event["specversion"]) != "1.0":
        raise Refused("invalid_event", "specversion: only 1.0 is read")
    data, encoded = event.get("data"), event.get("data_base64")
    if encoded and _is_type(event.get("datacontenttype"), "json"):
        data, encoded = _decoded(encoded), None
    members = data if isinstance(data, dict) else {}
    uri = members.get("uri") or members.get("url") or event.get("dataref")
    inline = members.get("base64") or encoded
    if isinstance(data, str) and _is_type(event.get("datacontenttype"), "xml"):
        inline = base64.b64encode(data.encode()).decode()
    if not (uri or inline) and isinstance(members.get("error"), dict):
        return event | {"document": None, "error": members["error"]}
    if not (uri or inline):
        raise Refused("invalid_event", "The event has no document: give data.uri or data.base64.")
    subject = str(event.get("subject") or "").rpartition("/")[2][:_MAX_NAME]
    name = members.get("name") or (subject if inline else None)
    source = {"base64": inline} if inline else {"uri": uri}
    return event | {"document": {"name": name or None, **source}, "error": None}


def _decoded(encoded: Json) -> Json:
    try:
        return json_object(base64.b64decode(str(encoded)))
    except ValueError as error:
        raise Refused("invalid_event", "data_base64 is not base64.") from error


def _run_request(event: Event, record: Record, profiles: Mapping[str, Profile]) -> RunRequest:
    starts = [
        Start(api=name, operation=rule.operation, split=event.split, set_aside=event.setaside)
        for name, profile in profiles.items()
        if (rule := next(filter(event.matches, profile.documents), None))
    ]
    about = f"type {event.type!r}, source {event.source!r}, subject {event.subject!r}"
    if not starts:
        raise Refused("unmatched_event", f"No profile's documents rule matches {about}.")
    if len(starts) > 1:
        apis = " and ".join(str(start.api) for start in starts)
        raise Refused("ambiguous_event", f"Rules of {apis} match {about}.")
    request_id = event_run_id(event.source, event.id)
    given = usable_id(event.correlationid) or usable_id(record.headers.get("correlation_id"))
    return RunRequest(
        request_id=request_id,
        correlation_id=given or request_id,
        start=starts[0],
        attachments=(event.document,) if event.document else (),
        error=event.error,
    )
