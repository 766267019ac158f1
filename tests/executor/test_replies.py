import gzip
import json
import time
from email.utils import formatdate

import pytest

from alfred_executor.transport.classify_response import retry_after
from alfred_executor.transport.response_body import ResponseBody, complaint
from alfred_shared.telemetry.tracing import span, trace_headers


async def test_a_request_arrives_exactly_as_it_was_encoded(rig, api, serving):
    document = await rig.blobs.put_document("a.pdf", b"%PDF-\xff")
    executor = await rig.replica(serving=serving, parameters={"header": {"Tenant": "t1"}})
    args = {
        "path": {"id": "RE/2025#7 50%"},
        "query": {"q": "a+b ü"},
        "header": {"X-Name": "Müller"},
    }
    command = await rig.released(
        "PUT", path="/o/{id}", args=args, files={"": document}, media_type="*/*"
    )
    with span("run"):
        run = trace_headers()
        await executor(command)
    (request,) = api.requests
    assert request.target == "/o/RE%2F2025%237%2050%25?q=a%2Bb%20%C3%BC"
    assert (request.body, request.headers["Tenant"]) == (b"%PDF-\xff", "t1")
    assert request.headers["X-Name"].encode("latin-1").decode() == "Müller"
    assert request.headers["traceparent"][:35] == run["traceparent"][:35]


async def test_a_reply_is_json_else_text_else_a_blob(rig, api, serving):
    cases = [
        (gzip.compress(b'{"a": 1}'), {"Content-Encoding": "gzip"}, {"a": 1}),
        (b'\xef\xbb\xbf{"a": 1}', {"Content-Type": "text/html"}, {"a": 1}),
        (b"0042", {"Content-Type": "text/plain"}, "0042"),
        (b"M\xfcller", {"Content-Type": "text/plain; charset=latin-1"}, "Müller"),
        (b"%PDF-\xff", {"Content-Type": "application/pdf"}, None),
    ]
    api.script(*(api.reply(200, content, headers) for content, headers, _ in cases))
    executor = await rig.replica(serving=serving)
    replies = [(await executor(await rig.released("GET"))).reply for _ in cases]
    assert [reply.body for reply in replies] == [body for *_, body in cases]
    assert await rig.blobs.get("replies", replies[-1].blob) == b"%PDF-\xff"


async def test_a_large_reply_is_trimmed_in_the_message_and_whole_in_a_blob(rig, api):
    rows = [{"id": number, "name": "x" * 50} for number in range(5000)]
    api.script(api.reply(200, {"rows": rows, "total": 5000}))
    reply = (await (await rig.replica())(await rig.released("GET"))).reply
    assert (reply.body["rows"][:100], reply.body["total"]) == (rows[:100], 5000)
    assert len(reply.model_dump_json()) < 65_000
    assert json.loads(await rig.blobs.get("replies", reply.blob))["rows"] == rows


async def test_a_reply_past_the_limit_fails_a_read_but_not_a_write(rig, api, serving):
    api.default = api.reply(200, gzip.compress(b" " * 200_000), {"Content-Encoding": "gzip"})
    executor = await rig.replica(serving=serving, settings={"max_reply_bytes": 1000})
    assert (await executor(await rig.released("GET"))).error.code == "reply_too_large"
    assert (await executor(await rig.released())).outcome == "succeeded"


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ({"error": {"type": "card", "message": "Declined"}}, "Declined"),
        ({"detail": [{"loc": ["body", "amount"], "msg": "Required"}]}, "body.amount: Required"),
        ({"errors": {"amount": ["must be positive"]}}, "amount: must be positive"),
        (
            {"Message": "Invalid", "Items": [{"Errors": [{"Message": "No date"}]}]},
            "Invalid; No date",
        ),
        (
            {"Elements": [{"Lines": [{"Description": "x" * 400}], "Errors": [{"Message": "No"}]}]},
            "No; " + "x" * 296 + "…",
        ),
        ({"code": 17}, '{"code":17}'),
        ("<html><style>p{}</style><h1>Bad\ngateway\x1b</h1></html>", "Bad gateway"),
        ("x" * 999, "x" * 300 + "…"),
        (None, ""),
    ],
)
def test_an_error_quotes_the_apis_complaint_briefly(value, said):
    assert complaint(ResponseBody(400, value=value)) == said


def test_retry_after_is_seconds_or_a_date_and_nonsense_is_ignored():
    assert retry_after(formatdate(time.time() + 100, usegmt=True)) == pytest.approx(100, abs=5)
    assert [retry_after(text) for text in ("7", "-1", "nan", "soon", "")] == [7, 0, 0, 0, 0]
