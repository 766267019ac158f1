"""Reads a record of `alfred.documents`: a CloudEvent 1.0 or an S3 bucket notification."""

import base64
from collections.abc import Mapping
from fnmatch import fnmatchcase
from urllib.parse import unquote_plus

from pydantic import Field, ValidationError

from alfred_operator.intake.input_records import (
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
from alfred_shared.contracts.messages.public import Attachment
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Record

MAX_RECORDS = 1000
_HEADER = "ce_"
_MAX_ATTRIBUTE = 2048
_MAX_NAME = 255


class Event(Model):
    id: str = Field(min_length=1, max_length=_MAX_ATTRIBUTE)
    source: str = Field(min_length=1, max_length=_MAX_ATTRIBUTE)
    type: str = Field(min_length=1, max_length=_MAX_ATTRIBUTE)
    subject: str | None = Field(None, max_length=_MAX_ATTRIBUTE)
    correlationid: Json = None
    document: Attachment

    def matches(self, rule: DocumentRule) -> bool:
        values = (self.type, self.source, self.subject or "", self.document.uri or "")
        return all(map(fnmatchcase, values, (rule.type, rule.source, rule.subject, rule.uri)))


def read_event(record: Record, profiles: Mapping[str, Profile]) -> InputRecord:
    """Decode an event. Valid records of an S3 notification start runs even if others do not."""
    runs, refusals = [], []
    for part in _parts(record):
        try:
            runs.append(_run_request(_event(part), record, profiles))
        except Refused as refusal:
            refusals.append(refusal)
    if not runs:
        raise refusals[0]
    return input_record(*runs, left_out=Error.of(refusals[0]) if refusals else None)


def _parts(record: Record) -> list[Json]:
    if f"{_HEADER}specversion" in record.headers:
        return [_from_binary_mode(record)]
    body = json_object(record.value)
    if "specversion" in body:
        return [body]
    records = body.get("Records")
    if not (isinstance(records, list) and records):
        raise Refused("invalid_event", "This is neither a CloudEvent nor an S3 notification.")
    if len(records) > MAX_RECORDS:
        raise Refused("invalid_event", f"A notification may have {MAX_RECORDS} records.")
    return records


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


def _event(part: Json) -> Event:
    is_cloud_event = isinstance(part, dict) and "specversion" in part
    try:
        return Event.model_validate(_cloud_event(part) if is_cloud_event else _s3_event(part))
    except ValidationError as error:
        raise Refused("invalid_event", explain(error)) from error


def _cloud_event(event: dict[str, Json]) -> dict[str, Json]:
    if str(event["specversion"]) != "1.0":
        raise Refused("invalid_event", "specversion: only 1.0 is read")
    data = event.get("data")
    members = data if isinstance(data, dict) else {}
    uri = members.get("uri") or members.get("url") or event.get("dataref")
    inline = members.get("base64") or event.get("data_base64")
    if isinstance(data, str) and "xml" in str(event.get("datacontenttype")):
        inline = base64.b64encode(data.encode()).decode()
    if not (uri or inline):
        raise Refused("invalid_event", "The event has no document: give data.uri or data.base64.")
    subject = str(event.get("subject") or "").rpartition("/")[2][:_MAX_NAME]
    name = members.get("name") or (subject if inline else None)
    source = {"base64": inline} if inline else {"uri": uri}
    return event | {"document": {"name": name or None, **source}}


def _s3_event(record: Json) -> dict[str, Json]:
    try:
        kind = record["eventName"].removeprefix("s3:")
        bucket, found = record["s3"]["bucket"]["name"], record["s3"]["object"]
        key = unquote_plus(found["key"])
    except (KeyError, TypeError, AttributeError) as error:
        message = "An S3 record needs eventName, s3.bucket.name and s3.object.key."
        raise Refused("invalid_event", message) from error
    if not kind.startswith("ObjectCreated"):
        raise Refused("unmatched_event", f"{kind[:100]!r} does not announce a new object.")
    version = [found.get(name) for name in ("versionId", "sequencer", "eTag")]
    return {
        "id": derived_id(key, version if any(version) else record.get("eventTime")),
        "source": f"s3://{bucket}",
        "type": f"s3:{kind}",
        "subject": key,
        "document": {"uri": f"s3://{bucket}/{key}"},
    }


def _run_request(event: Event, record: Record, profiles: Mapping[str, Profile]) -> RunRequest:
    starts = [
        Start(api=name, operation=rule.operation)
        for name, profile in profiles.items()
        if (rule := next(filter(event.matches, profile.documents), None))
    ]
    about = f"type {event.type!r}, source {event.source!r}, subject {event.subject!r}"
    if not starts:
        raise Refused("unmatched_event", f"No profile's documents rule matches {about}.")
    if len(starts) > 1:
        apis = " and ".join(str(start.api) for start in starts)
        raise Refused("ambiguous_event", f"Rules of {apis} match {about}.")
    request_id = derived_id(event.source, event.id)
    given = usable_id(event.correlationid) or usable_id(record.headers.get("correlation_id"))
    return RunRequest(
        request_id=request_id,
        correlation_id=given or request_id,
        start=starts[0],
        attachments=(event.document,),
    )
