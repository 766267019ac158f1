"""Opens SNS and SQS envelopes, and turns S3 and EventBridge notifications into CloudEvents."""

import re
from urllib.parse import unquote_plus

from alfred_operator.inbound.input_records import derived_id, json_object
from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused

MAX_RECORDS = 1000
_MAX_ENVELOPES = 4
# MinIO reports a change of an object's tags or locks as a creation.
_NEW_OBJECT = re.compile(r"ObjectCreated(?!.*(Tagging|Retention|LegalHold|Acl))")
_REASONS = {"PutObject": "Put", "POST Object": "Post", "CopyObject": "Copy"}


def unwrapped(body: Json, depth: int = 0) -> list[Json]:
    """Return the events in a message, without their envelopes."""
    if not isinstance(body, dict) or "specversion" in body or depth > _MAX_ENVELOPES:
        return [body]
    if isinstance(records := body.get("Records"), list) and records:
        events = [event for record in records for event in unwrapped(record, depth + 1)]
        if len(events) > MAX_RECORDS:
            raise Refused("invalid_event", f"A notification may have {MAX_RECORDS} records.")
        return events
    sns = body.get("Sns", body)
    is_sns = isinstance(sns, dict) and sns.get("Type") == "Notification"
    inner = sns.get("Message") if is_sns else body.get("Body", body.get("body"))
    if isinstance(inner, str):
        return unwrapped(json_object(inner.encode()), depth + 1)
    return [body]


def from_aws(event: Json) -> dict[str, Json] | None:
    """Return a notification as a CloudEvent, or None if it announces no new document."""
    try:
        if event.get("Event") == "s3:TestEvent":
            return None
        if "detail-type" in event:
            return _from_eventbridge(event)
        kind, found = event["eventName"].removeprefix("s3:"), event["s3"]["object"]
        version = [found.get(name) for name in ("versionId", "sequencer", "eTag")]
        key = unquote_plus(found["key"])
        return _object(kind, event["s3"]["bucket"]["name"], key, version, event.get("eventTime"))
    except (KeyError, TypeError, AttributeError) as error:
        message = "This is no CloudEvent, and no whole notification from S3 or EventBridge."
        raise Refused("invalid_event", message) from error


def _from_eventbridge(event: dict[str, Json]) -> dict[str, Json] | None:
    kind, detail = event["detail-type"], event["detail"]
    if event["source"] != "aws.s3":
        known = {name: event[name] for name in ("id", "source")}
        return {"specversion": "1.0", **known, "type": kind, "data": detail}
    if kind != "Object Created":
        return None
    found, reason = detail["object"], detail.get("reason", "PutObject")
    version = [found.get(name) for name in ("version-id", "sequencer", "etag")]
    # A key with a space was not URL-encoded, so a plus sign in it is one.
    key = found["key"] if " " in found["key"] else unquote_plus(found["key"])
    kind = f"ObjectCreated:{_REASONS.get(reason, reason)}"
    return _object(kind, detail["bucket"]["name"], key, version, event.get("time"))


def _object(
    kind: str, bucket: str, key: str, version: list[Json], time: Json
) -> dict[str, Json] | None:
    if key.endswith("/") or not _NEW_OBJECT.match(kind):
        return None
    return {
        "specversion": "1.0",
        "id": derived_id(key, version if any(version) else time),
        "source": f"s3://{bucket}",
        "type": f"s3:{kind}",
        "subject": key,
        "dataref": f"s3://{bucket}/{key}",
    }
