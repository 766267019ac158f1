import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_operator.inbound.events import read_event
from alfred_operator.inbound.requests import read_request
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Record

PLAIN = '{"request_id": "r1", "intent": "Buche für Müller", "data": {"n": 1}}'


def record(value, headers=None, offset=0, timestamp=1.0):
    value = value if isinstance(value, bytes) else json.dumps(value).encode()
    return Record("alfred.requests", 0, offset, None, value, headers or {}, timestamp)


def order(*args, **options):
    [only] = read_request(record(*args, **options)).runs
    return only


@pytest.mark.parametrize(
    "saved",
    [PLAIN.encode("utf-8-sig"), PLAIN.encode("utf-16"), f"\r\n {PLAIN}\r\n".encode()],
    ids=["bom", "utf-16", "crlf"],
)
def test_a_request_reads_the_same_however_it_was_saved(saved):
    assert order(saved) == order(PLAIN.encode())
    assert order(saved).start.intent == "Buche für Müller"


def test_a_request_without_an_id_is_named_by_its_event_or_else_its_place():
    wish, event = {"intent": "x"}, {"ce_source": "erp", "ce_id": "1"}

    assert order(wish).request_id == order(wish).request_id
    others = [order(wish), order(wish, offset=1), order(wish, timestamp=2.0), order(wish, event)]
    assert len({each.request_id for each in others}) == 4
    assert order(wish, event, offset=9).request_id == order(wish, event).request_id


@pytest.mark.parametrize(
    ("body", "headers", "expected"),
    [
        ({"correlation_id": "body"}, {"correlation_id": "header"}, "body"),
        ({}, {"correlation_id": "header"}, "header"),
        ({}, {"correlation_id": "line\nbreak"}, "4711"),
        ({}, {}, "4711"),
    ],
)
def test_the_correlation_id_comes_from_body_header_or_request_id(body, headers, expected):
    assert order({"request_id": 4711, "intent": "x", **body}, headers).correlation_id == expected


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ({}, "invalid_request", "intent or an operation"),
        ({"intent": "x", "yes": True}, "invalid_request", "yes: unknown key"),
        ({"intent": "x" * 8001}, "invalid_request", "intent"),
        ({"intent": "a\0b"}, "invalid_request", "NUL"),
        ({"intent": "x", "documents": [{}]}, "invalid_request", "base64 or uri"),
        ({"intent": "x", "schema_version": 2}, "invalid_request", "schema_version"),
        ({"intent": "x", "api": "~0123"}, "unknown_api", "~0123"),
        ({"intent": "x", "data": {"a": json.loads("[" * 40 + "]" * 40)}}, "too_deep", "32"),
    ],
)
def test_an_invalid_request_fails_under_its_id_or_is_refused(body, code, cause):
    error = order({"request_id": "r1", **body}).error
    assert error.code == code
    assert cause in error.message
    with pytest.raises(Refused, match=cause):
        order(body)


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (b"", "invalid_json"),
        (b"[]", "invalid_json"),
        (b'{"intent": "f\xfcr"}', "invalid_json"),
        (b'{"intent": "\\ud800"}', "invalid_json"),
        (b'{"intent": "x", "data": {"n": NaN}}', "invalid_json"),
        (b'{"intent": "x", "data": {"n": 1e999}}', "invalid_request"),
        (b"[" * 100_000, "too_deep"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_no_request_is_refused_with_its_cause(value, code):
    with pytest.raises(Refused) as refused:
        order(value)
    assert refused.value.code == code


KEYS = st.sampled_from(
    [
        "request_id",
        "intent",
        "api",
        "data",
        "documents",
        "uri",
        "base64",
        "name",
        "specversion",
        "id",
        "source",
        "type",
        "subject",
        "Records",
        "eventName",
        "s3",
        "bucket",
        "object",
        "key",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.just("1.0"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=8),
)


@given(st.dictionaries(KEYS, VALUES) | st.binary())
def test_any_input_is_read_or_refused(value):
    for read in (read_request, lambda each: read_event(each, {})):
        try:
            assert read(record(value)).runs
        except Refused as refusal:
            assert refusal.message
