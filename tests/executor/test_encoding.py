import base64
import json
from email import message_from_bytes
from email.policy import HTTP
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_executor.request.bodies import FORM, File
from alfred_executor.request.encoding import encode
from alfred_shared.contracts.calls import Args, Encoding, Endpoint, Parameter
from alfred_shared.errors import Refused

VALUES = ["blue", ["blue", "black", "brown"], {"R": 100, "G": 200, "B": 150}]
# The style examples of OpenAPI 3.1.1: a string, an array and an object, each named `color`.
STYLES = [
    ("path", "matrix", False, ";color=blue", ";color=blue,black,brown", ";color=R,100,G,200,B,150"),
    (
        "path",
        "matrix",
        True,
        ";color=blue",
        ";color=blue;color=black;color=brown",
        ";R=100;G=200;B=150",
    ),
    ("path", "label", False, ".blue", ".blue,black,brown", ".R,100,G,200,B,150"),
    ("path", "label", True, ".blue", ".blue.black.brown", ".R=100.G=200.B=150"),
    ("path", "simple", False, "blue", "blue,black,brown", "R,100,G,200,B,150"),
    ("path", "simple", True, "blue", "blue,black,brown", "R=100,G=200,B=150"),
    ("header", "simple", False, "blue", "blue,black,brown", "R,100,G,200,B,150"),
    ("header", "simple", True, "blue", "blue,black,brown", "R=100,G=200,B=150"),
    ("query", "form", False, "color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"),
    (
        "query",
        "form",
        True,
        "color=blue",
        "color=blue&color=black&color=brown",
        "R=100&G=200&B=150",
    ),
    (
        "query",
        "spaceDelimited",
        False,
        None,
        "color=blue%20black%20brown",
        "color=R%20100%20G%20200%20B%20150",
    ),
    (
        "query",
        "pipeDelimited",
        False,
        None,
        "color=blue%7Cblack%7Cbrown",
        "color=R%7C100%7CG%7C200%7CB%7C150",
    ),
    ("query", "tabDelimited", False, None, "color=blue%09black%09brown", None),
    ("query", "deepObject", True, None, None, "color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150"),
    ("cookie", "form", False, "color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"),
    (
        "cookie",
        "form",
        True,
        "color=blue",
        "color=blue; color=black; color=brown",
        "R=100; G=200; B=150",
    ),
]
PDF = File('Re "7"\r\n.pdf', b"%PDF-1.7\r\n--\x00\xff")


def request(path="/x", args=None, fixed=None, files=None, **endpoint):
    endpoint = Endpoint(operation_id="op", method="POST", path=path, **endpoint)
    return encode(endpoint, Args(**args or {}), fixed or {}, files or {})


def query(sent):
    return urlsplit(sent.url("http://h")).query


def parts(sent):
    head = f"Content-Type: {dict(sent.headers)['Content-Type']}\r\n\r\n".encode()
    return [
        (
            p.get_param("name", header="content-disposition"),
            p.get_content_type(),
            p.get_payload(decode=True),
        )
        for p in message_from_bytes(head + sent.content, policy=HTTP).iter_parts()
    ]


@pytest.mark.parametrize(
    ("location", "style", "explode", "value", "expected"),
    [(*row[:3], *case) for row in STYLES for case in zip(VALUES, row[3:], strict=True) if case[1]],
)
def test_each_style_is_written_as_the_standard_shows(location, style, explode, value, expected):
    parameter = Parameter(name="color", location=location, style=style, explode=explode)
    path = "/{color}" if location == "path" else "/"
    sent = request(path, {location: {"color": value}}, parameters=(parameter,))
    headers = dict(sent.all_headers())
    found = {"path": sent.path[1:], "query": query(sent)}
    found |= {"header": headers.get("color"), "cookie": headers.get("Cookie")}
    assert found[location] == expected


@pytest.mark.parametrize(
    ("extra", "value", "expected"),
    [
        ({"allow_reserved": True}, "a/b?c=d&e#f+g", "q=a/b?c=d%26e%23f%2Bg"),
        ({"media_type": "application/json"}, {"a": [1]}, "q=%7B%22a%22%3A%5B1%5D%7D"),
        ({"explode": False}, ["a,b", "c"], "q=a%2Cb,c"),
        ({}, 1e21, "q=1000000000000000000000"),
        ({}, "", "q="),
        ({}, [], ""),
    ],
)
def test_a_query_value_keeps_its_meaning(extra, value, expected):
    parameter = Parameter(
        **{"name": "q", "location": "query", "style": "form", "explode": True} | extra
    )
    assert query(request(args={"query": {"q": value}}, parameters=(parameter,))) == expected


def test_zero_and_false_are_sent_and_null_is_not():
    assert query(request(args={"query": {"a": 0, "b": False, "c": None}})) == "a=0&b=false"


@given(st.text(min_size=1).filter(lambda text: "." not in text), st.text())
def test_any_text_stays_inside_its_segment_and_its_parameter(segment, value):
    sent = request("/a/{id}/b", {"path": {"id": segment}, "query": {"q": value}})
    url = urlsplit(sent.url("http://h"))
    assert [unquote(piece) for piece in url.path.split("/")] == ["", "a", segment, "b"]
    assert parse_qsl(url.query, keep_blank_values=True) == [("q", value)]


@pytest.mark.parametrize("value", ["..", ".", "../admin", "", None, []])
def test_a_dot_segment_or_a_missing_path_value_is_refused(value):
    with pytest.raises(Refused, match="path parameter"):
        request("/orders/{id}", {"path": {"id": value}})


def test_values_of_one_name_stay_apart_by_location():
    args = {"path": {"id": 1}, "query": {"body": 2, "id": 3}, "body": {"id": 4}}
    sent = request("/o/{id}", args, media_type="application/json")
    assert (sent.url("http://h"), sent.content) == ("http://h/o/1?body=2&id=3", b'{"id":4}')


@pytest.mark.parametrize("base", ["https://erp.example/api/v2", "https://erp.example/api/v2/"])
def test_the_base_url_keeps_its_prefix_and_one_slash(base):
    assert request("/orders").url(base) == "https://erp.example/api/v2/orders"


@pytest.mark.parametrize("base", ["", "/api", "ftp://h", "http://u:p@h", "http://h:x"])
def test_an_unusable_base_url_is_refused(base):
    with pytest.raises(Refused, match="base URL"):
        request().url(base)


@pytest.mark.parametrize(
    "header", [{"X": "a\r\nY: b"}, {"X": "a\0"}, {"X\n": "a"}, {"Host": "h"}, {"content-length": 1}]
)
def test_an_argument_cannot_add_a_header_or_reframe_the_request(header):
    with pytest.raises(Refused, match="header"):
        request(args={"header": header})


def test_fixed_parameters_win_whatever_the_case_of_a_header():
    sent = request(args={"header": {"tenant": "x"}}, fixed={"header": {"Tenant": "ours"}})
    assert [value for name, value in sent.headers if name.lower() == "tenant"] == ["ours"]


@pytest.mark.parametrize(
    ("declared", "body", "label", "content"),
    [
        (
            "application/merge-patch+json",
            {"a": None},
            "application/merge-patch+json",
            b'{"a":null}',
        ),
        ("*/*", ["ü"], "application/json", '["ü"]'.encode()),
        ("application/json", False, "application/json", b"false"),
        ("application/json", None, None, b""),
        ("application/xml", "<a/>", "application/xml", b"<a/>"),
        (FORM, {"a": ["x y", "&"], "b": True, "c": None}, FORM, b"a=x%20y&a=%26&b=true"),
        (FORM, {"a": {"b": 1}}, FORM, b"a=%7B%22b%22%3A1%7D"),
    ],
)
def test_a_body_is_encoded_and_labelled_as_declared(declared, body, label, content):
    sent = request(args={"body": body}, media_type=declared)
    assert (dict(sent.headers).get("Content-Type"), sent.content) == (label, content)


@pytest.mark.parametrize(
    ("declared", "body"),
    [
        ("application/xml", {"a": 1}),
        (None, {"a": 1}),
        (FORM, [1]),
        ("application/json", float("nan")),
        ("application/json", "\ud800"),
    ],
)
def test_a_body_that_cannot_be_encoded_is_refused_not_dropped(declared, body):
    with pytest.raises(Refused):
        request(args={"body": body}, media_type=declared)


def test_a_nested_form_uses_brackets_at_every_depth():
    body = {"items": [{"price": "p", "tax": {"rates": ["a", "b"]}}], "name": "n"}
    deep = {"items": Encoding(style="deepObject", explode=True)}
    sent = request(args={"body": body}, media_type=FORM, encodings=deep)
    assert parse_qsl(sent.content.decode()) == [
        ("items[0][price]", "p"),
        ("items[0][tax][rates][0]", "a"),
        ("items[0][tax][rates][1]", "b"),
        ("name", "n"),
    ]


def test_multipart_carries_the_document_beside_typed_fields():
    body = {"file": "placeholder", "meta": {"a": 1}, "tags": ["x", "y"]}
    sent = request(args={"body": body}, files={"/file": PDF}, media_type="multipart/form-data")
    assert parts(sent) == [
        ("file", "application/pdf", PDF.content),
        ("meta", "application/json", b'{"a":1}'),
        ("tags", "text/plain", b"x"),
        ("tags", "text/plain", b"y"),
    ]
    assert b'filename="Re %227%22%0D%0A.pdf"' in sent.content


@pytest.mark.parametrize(
    ("declared", "label"), [("application/octet-stream",) * 2, ("*/*", "application/pdf")]
)
def test_a_binary_body_is_the_document_itself(declared, label):
    sent = request(files={"": PDF}, media_type=declared)
    assert (dict(sent.headers)["Content-Type"], sent.content) == (label, PDF.content)


def test_a_document_inside_json_is_base64():
    sent = request(files={"/scan/data": PDF}, media_type="application/json")
    assert base64.b64decode(json.loads(sent.content)["scan"]["data"]) == PDF.content
