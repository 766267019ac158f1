"""A file goes out in the form that the spec declares, and a required body is never left out."""

import base64
import json

import pytest

from alfred_shared.contracts.calls import Args

PNG = b"\x89PNG\r\n\x1a\n" + bytes(24)
FILE = {"type": "string", "format": "binary"}
FORM = {"type": "object", "properties": {"title": {"type": "string"}, "file": FILE}}
ONLY_FILE = {"type": "object", "required": ["file"], "properties": {"file": FILE}}
AS_TEXT = {"type": "string", "format": "base64"}
MULTIPART = "multipart/form-data"


@pytest.fixture
def send(office, books):
    async def send(content, *files, body=None):
        media = {name: {"schema": schema} for name, schema in content.items()}
        operation = {"operationId": "up", "requestBody": {"required": True, "content": media}}
        spec = {
            "openapi": "3.0.3",
            "info": {"title": "Files"},
            "paths": {"/f": {"post": operation}},
        }
        books.spec.write_text(json.dumps(spec))
        books.api.default = lambda _: books.api.reply(201, {"id": 1})
        async with office({"operations": ["up"]}) as o:
            result = await o.start(*files, operation="up", args=Args(body=body), yes=True)
        assert result.status == "succeeded", result.feedback
        (request,) = books.api.requests
        return request.headers["content-type"].partition(";")[0], request.body

    return send


@pytest.mark.parametrize(
    ("content", "media_type", "sent"),
    [
        ({"application/pdf": FILE, "image/png": FILE}, "image/png", PNG),
        ({"image/*": FILE}, "image/png", PNG),
        ({"application/pdf": FILE, "*/*": FILE}, "application/octet-stream", PNG),
        ({"image/png": AS_TEXT}, "image/png", base64.b64encode(PNG)),
        ({MULTIPART: ONLY_FILE}, MULTIPART, PNG),
        ({"application/json": ONLY_FILE, MULTIPART: ONLY_FILE}, MULTIPART, PNG),
        ({"application/json": FORM, MULTIPART: FORM}, MULTIPART, PNG),
        ({MULTIPART: ONLY_FILE | {"properties": {"file": AS_TEXT}}}, MULTIPART, b"iVBORw0KGgo"),
    ],
    ids=range(8),
)
async def test_a_file_is_sent_as_the_spec_takes_it(send, content, media_type, sent):
    declared, body = await send(content, PNG)
    assert (declared, sent in body) == (media_type, True)


async def test_a_required_body_without_values_is_an_empty_object(send):
    schema = {"type": "object", "properties": {"note": {"type": "string"}}}
    assert await send({"application/json": schema}) == ("application/json", b"{}")


@pytest.mark.parametrize(("optional", "writes"), [(False, []), (True, [("POST", "/bills")])])
async def test_without_a_document_no_empty_file_is_attached(office, books, optional, writes):
    attach = {"name": "attach", "operation": "attachFile", "optional": optional}
    attach["values"] = {"/@path/id": {"reply": "bill/id"}}
    recipe = {"calls": [{"name": "bill", "operation": "createBill"}, attach]}
    data = {"supplier": "Acme", "invoiceNumber": "1", "invoiceDate": "2026-12-01", "total": 10}
    async with office({"recipes": {"book": recipe}, "operations": ["attachFile"]}) as o:
        result = await o.start(operation="book", data=data, yes=True)
        alone = await o.start(operation="attachFile", args=Args(path={"id": 1}), yes=True)
    assert (result.status, books.writes) == ("succeeded" if optional else "failed", writes)
    assert alone.error.code == "document_needed"
