import base64
import json

import pytest

from alfred_operator.inbound.events import read_event
from alfred_shared.config.profiles import Profile
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Record

RULES = [
    {"operation": "credit", "subject": "credits/*"},
    {"operation": "book", "type": "invoice.received"},
    {"operation": "book", "uri": "s3://inbox/invoices/*.pdf"},
]
PROFILES = {"erp": Profile(spec="erp.json", documents=RULES)}
EVENT = {"specversion": "1.0", "id": "1", "source": "/mail", "type": "invoice.received"}
HEADERS = {f"ce_{name}": value for name, value in EVENT.items()}
URI = {"uri": "https://files.example/a.pdf"}
URI_BASE64 = base64.b64encode(json.dumps(URI).encode()).decode()
PDF = base64.b64encode(b"%PDF-1.7").decode()


def read(value, headers=None, profiles=PROFILES):
    value = value if isinstance(value, bytes) else json.dumps(value).encode()
    return read_event(Record("alfred.documents", 0, 0, None, value, headers or {}, 1.0), profiles)


def s3_record(key, name="ObjectCreated:Put", sequencer="01"):
    found = {"key": key, "sequencer": sequencer}
    return {"eventName": name, "s3": {"bucket": {"name": "inbox"}, "object": found}}


@pytest.mark.parametrize(
    ("value", "headers", "document"),
    [
        (EVENT | {"data": URI}, {}, URI),
        (EVENT | {"dataref": URI["uri"]}, {}, URI),
        (EVENT | {"data": {"name": "a.pdf", "base64": PDF}}, {}, {"name": "a.pdf", "base64": PDF}),
        (EVENT | {"subject": "in/a.pdf", "data_base64": PDF}, {}, {"name": "a.pdf", "base64": PDF}),
        (URI, HEADERS | {"content-type": "application/json; charset=utf-8"}, URI),
        (URI, HEADERS, URI),
        (EVENT | {"data": URI}, HEADERS | {"content-type": "application/cloudevents+json"}, URI),
        (EVENT | {"datacontenttype": "application/json", "data_base64": URI_BASE64}, {}, URI),
        ({"Type": "Notification", "Message": json.dumps(EVENT | {"data": URI})}, {}, URI),
        ({"id": "1", "source": "/mail", "detail-type": "invoice.received", "detail": URI}, {}, URI),
        (b"%PDF-1.7", HEADERS | {"content-type": "application/pdf"}, {"base64": PDF}),
    ],
)
def test_a_cloud_event_is_the_same_run_in_every_mode(value, headers, document):
    [order] = read(value, headers).runs

    assert (order.start.api, order.start.operation, order.start.yes) == ("erp", "book", False)
    assert order.attachments[0].model_dump(exclude_none=True) == document
    assert order.request_id == read(EVENT | {"data": URI}).request_id
    assert order.request_id != read(EVENT | {"data": URI, "id": "2"}).request_id


def test_the_first_matching_rule_of_a_profile_counts():
    [order] = read(EVENT | {"subject": "credits/1", "data": URI}).runs
    assert order.start.operation == "credit"


def test_each_new_object_of_a_notification_is_a_run_and_the_rest_is_reported():
    arrival = read(
        {
            "Records": [
                s3_record("invoices/M%C3%BCller+%2B+Co.pdf"),
                s3_record("invoices%2Fb.pdf", "s3:ObjectCreated:CompleteMultipartUpload"),
                s3_record("invoices/b.pdf", sequencer="02"),
                s3_record("photos/c.jpg"),
            ]
        }
    )

    names = [order.attachments[0].uri.removeprefix("s3://inbox/") for order in arrival.runs]
    assert names == ["invoices/Müller + Co.pdf", "invoices/b.pdf", "invoices/b.pdf"]
    assert len({order.request_id for order in arrival.runs}) == 3
    assert "photos/c.jpg" in arrival.left_out.message


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (EVENT | {"type": "other", "data": URI}, "unmatched_event"),
        (EVENT, "invalid_event"),
        (EVENT | {"id": "", "data": URI}, "invalid_event"),
        (EVENT | {"specversion": "0.3", "data": URI}, "invalid_event"),
        ({"Type": "SubscriptionConfirmation", "Message": "Visit the URL."}, "invalid_event"),
        ({"Records": [7]}, "invalid_event"),
    ],
)
def test_an_event_that_starts_nothing_is_refused_with_its_cause(value, code):
    with pytest.raises(Refused) as refused:
        read(value)
    assert refused.value.code == code


def test_an_event_that_two_profiles_claim_is_not_guessed_at():
    with pytest.raises(Refused, match="erp and other"):
        read(EVENT | {"data": URI}, profiles=PROFILES | {"other": PROFILES["erp"]})


def bridged(key, kind="Object Created"):
    found = {"key": key, "sequencer": "01"}
    detail = {"bucket": {"name": "inbox"}, "object": found, "reason": "PutObject"}
    return {"id": "e1", "source": "aws.s3", "detail-type": kind, "detail": detail}


def through_sns(value):
    return {"Type": "Notification", "MessageId": "m1", "Message": json.dumps(value)}


DIRECT = {"Records": [s3_record("invoices/a+b.pdf")]}


@pytest.mark.parametrize(
    "value",
    [
        through_sns(DIRECT),
        {"Records": [{"EventSource": "aws:sns", "Sns": through_sns(DIRECT)}]},
        {"Records": [{"eventSource": "aws:sqs", "body": json.dumps(through_sns(DIRECT))}]},
        {"MessageId": "m1", "Body": json.dumps(DIRECT)},
        bridged("invoices/a+b.pdf"),
        through_sns(bridged("invoices/a b.pdf")),
    ],
)
def test_an_object_is_the_same_run_in_every_envelope(value):
    assert read(value).runs == read(DIRECT).runs


@pytest.mark.parametrize(
    "value",
    [
        {"Service": "Amazon S3", "Event": "s3:TestEvent"},
        through_sns({"Event": "s3:TestEvent"}),
        {"Records": [s3_record("invoices/a.pdf", "s3:ObjectCreated:PutTagging")]},
        {"Records": [s3_record("invoices/a.pdf", "s3:ObjectCreated:PutLegalHold")]},
        {"Records": [s3_record("invoices/a.pdf", "ObjectRemoved:Delete")]},
        {"Records": [s3_record("invoices/2027/")]},
        bridged("invoices/a.pdf", "Object Tags Added"),
    ],
)
def test_a_notification_of_no_new_document_is_neither_a_run_nor_a_dead_letter(value):
    assert (read(value).runs, read(value).left_out) == ((), None)
