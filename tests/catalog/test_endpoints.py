import copy
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_operator.catalog import load_catalog, load_spec
from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.calls import TOOL_METHOD, Encoding
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from tests.catalog.specs import TEXT, accepts, body, obj, operation, ref, save, spec

FILE = {"type": "string", "format": "binary"}
FORM = "application/x-www-form-urlencoded"


def swagger(folder, parameters, **more):
    node = {"operationId": "op", "parameters": parameters, **more}
    document = {"swagger": "2.0", "paths": {"/things": {"post": node}}}
    return load_spec(save(folder, document)).operation("op")


@pytest.mark.parametrize(
    ("declared", "schema", "sent", "file"),
    [
        (FORM, obj(a=TEXT), FORM, None),
        ("application/merge-patch+json", obj(a=TEXT), "application/merge-patch+json", None),
        ("*/*", obj(a=TEXT), "application/json", None),
        ("text/plain", TEXT, "text/plain", None),
        ("multipart/form-data", obj(a=TEXT), "multipart/form-data", None),
        ("multipart/form-data", obj("scan", a=TEXT, scan=FILE), "multipart/form-data", "/scan"),
        ("multipart/form-data", obj(all={"items": FILE}), "multipart/form-data", "/all"),
        ("application/pdf", FILE, "application/pdf", ""),
        ("application/octet-stream", {}, "application/octet-stream", ""),
    ],
)
def test_a_body_is_labelled_as_declared(tmp_path, declared, schema, sent, file):
    found = operation(tmp_path, body(schema, declared))
    assert (found.endpoint.media_type, found.file) == (sent, file)
    assert ("body" in found.schemas) == (file != "")


def test_the_file_is_not_a_missing_property(tmp_path):
    upload = {"allOf": [ref("Upload"), obj("note", note=TEXT)]}
    node = body(upload, "multipart/form-data")
    schema = operation(tmp_path, node, {"Upload": obj("scan", scan=FILE)}).schemas["body"]
    assert accepts(schema, {"note": "a"})
    assert not accepts(schema, {})


def test_an_encoding_that_alfred_lacks_makes_the_operation_unsupported(tmp_path):
    with pytest.raises(Refused, match="application/xml") as refusal:
        operation(tmp_path, body(obj(a=TEXT), "application/xml"))
    assert refusal.value.code == "unsupported_operation"


def test_json_is_preferred_and_an_unmarked_body_is_optional(tmp_path):
    content = {kind: {"schema": obj(a=TEXT)} for kind in ("text/xml", FORM, "application/json")}
    found = operation(tmp_path, {"requestBody": {"content": content}})
    assert (found.endpoint.media_type, found.body_optional) == ("application/json", True)


def test_an_optional_body_or_null_is_that_body(tmp_path):
    content = {"application/json": {"schema": {"anyOf": [obj(a=TEXT), {"type": "null"}]}}}
    found = operation(tmp_path, {"requestBody": {"content": content}})
    assert (found.schemas["body"]["properties"], found.body_optional) == ({"a": TEXT}, True)


def test_parameters_are_kept_apart_by_location_with_the_standards_defaults(tmp_path):
    parameters = [
        {"name": "id", "in": "query", "schema": {"type": "integer"}, "description": "Which"},
        {"name": "where", "in": "query", "content": {"application/json": {"schema": obj()}}},
        {"name": "Idempotency-Key", "in": "header", "schema": TEXT},
        {"name": "Authorization", "in": "header", "required": True, "schema": TEXT},
    ]
    found = operation(tmp_path, {"parameters": parameters}, path="/things/{id}#variant")
    assert [(p.location, p.name, p.style, p.explode) for p in found.endpoint.parameters] == [
        ("query", "id", "form", True),
        ("query", "where", "form", True),
        ("header", "Idempotency-Key", "simple", False),
        ("path", "id", "simple", False),
    ]
    assert found.endpoint.path == "/things/{id}"
    assert found.endpoint.parameters[1].media_type == "application/json"
    assert found.endpoint.idempotency_header == "Idempotency-Key"
    assert found.schemas["query"]["properties"]["id"]["description"] == "Which"
    assert not accepts(found.schemas["path"], {})
    assert not accepts(found.schemas["query"], {"unknown": 1})


@pytest.mark.parametrize(
    ("collection", "style", "explode"),
    [
        (None, "form", False),
        ("multi", "form", True),
        ("ssv", "spaceDelimited", False),
        ("tsv", "tabDelimited", False),
        ("pipes", "pipeDelimited", False),
    ],
)
def test_swaggers_collection_formats_become_styles(tmp_path, collection, style, explode):
    array = {"name": "a", "type": "array", "items": TEXT, "collectionFormat": collection}
    found = swagger(tmp_path, [{**array, "in": "query"}, {**array, "in": "formData"}])
    (parameter,) = found.endpoint.parameters
    assert (parameter.style, parameter.explode) == (style, explode)
    assert found.endpoint.encodings == {"a": Encoding(style=style, explode=explode)}
    assert found.endpoint.media_type == FORM
    assert not accepts(found.schemas["query"], {"a": [1]})


def test_swaggers_file_parameter_makes_a_multipart_body(tmp_path):
    found = swagger(tmp_path, [{"name": "scan", "in": "formData", "type": "file"}])
    assert (found.endpoint.media_type, found.file) == ("multipart/form-data", "/scan")


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({}, [["key"]]),
        ({"security": []}, []),
        ({"security": [{"digest": []}, {"token": [], "key": []}, {}]}, [["token", "key"], []]),
    ],
)
def test_security_is_inherited_unless_the_operation_has_its_own(tmp_path, own, expected):
    schemes = {
        "key": {"type": "apiKey", "in": "query", "name": "k"},
        "token": {"type": "http", "scheme": "Bearer"},
        "digest": {"type": "http", "scheme": "digest"},
    }
    top = {"components": {"securitySchemes": schemes}, "security": [{"key": []}]}
    security = operation(tmp_path, own, **top).endpoint.security
    assert [[scheme.name for scheme in schemes] for schemes in security] == expected


@pytest.mark.parametrize(
    ("servers", "expected"),
    [
        (
            [{"url": "https://a.test/{s}/", "variables": {"s": {"default": "x"}}}],
            "https://a.test/x",
        ),
        ([{"url": "https://{tenant}.a.test"}, {"url": "https://live.a.test"}], None),
        ([{"url": "/api"}], None),
        ([], None),
    ],
)
def test_only_a_complete_first_server_is_a_base_url(tmp_path, servers, expected):
    assert operation(tmp_path, {}, servers=servers).base_url == expected


def test_python_tools_are_a_catalog(tmp_path):
    source = (
        "from pydantic import BaseModel\nfrom alfred_shared.tools import tool\n"
        "class Sum(BaseModel):\n    a: int\n"
        "@tool(read_only=True)\ndef add(arguments: Sum):\n    'Add up.'\n"
    )
    catalog = load_catalog(Profile(tools=save(tmp_path, source, "tools.py")))
    found = catalog.operation("add")
    assert (found.endpoint.method, found.write, found.base_url) == (TOOL_METHOD, False, "")
    assert catalog.summaries[0].summary == "Add up."
    assert not accepts(found.schemas["body"], {"a": "x"})


RICH = spec(
    {
        "/a/{id}": {
            "parameters": [{"name": "id", "in": "path", "style": "label", "schema": TEXT}],
            "post": {
                **body(ref("Pet")),
                "tags": ["a"],
                "security": [{"key": []}],
                "responses": {"200": {"content": {"application/json": {"schema": ref("Cat")}}}},
            },
            "put": body(
                obj("f", f={"anyOf": [FILE]}, n={"type": "number", "minimum": 1, "nullable": True}),
                "multipart/form-data",
                encoding={"n": {"style": "form", "explode": True}},
            ),
        }
    },
    {
        "Pet": {
            **obj("kind", kind={"type": "string", "enum": ["c"], "pattern": "c"}),
            "discriminator": {"propertyName": "kind", "mapping": {"c": "Cat"}},
            "oneOf": [ref("Cat"), obj()],
        },
        "Cat": {"allOf": [ref("Pet"), obj(friends={"type": "array", "items": ref("Pet")})]},
    },
    servers=[{"url": "https://{h}", "variables": {"h": {"default": "a.test"}}}],
)
RICH["components"]["securitySchemes"] = {"key": {"type": "apiKey", "in": "header", "name": "K"}}


def places(node, at=()):
    members = node.items() if isinstance(node, dict) else enumerate(node)
    for key, value in members:
        yield pointers.join((*at, key))
        if isinstance(value, dict | list):
            yield from places(value, (*at, key))


JUNK = [
    None,
    True,
    7,
    "",
    "x",
    "http://[",
    [],
    [None],
    [[]],
    {},
    {"a": []},
    {"$ref": "#"},
    ref("Pet"),
]


@settings(max_examples=200)
@given(st.sampled_from(list(places(RICH))), st.sampled_from(JUNK))
def test_any_damage_to_a_spec_gives_a_valid_schema_or_a_refusal(tmp_path, place, junk):
    damaged = pointers.replaced(copy.deepcopy(RICH), place, junk)
    with suppress(Refused):
        catalog = load_spec(save(tmp_path, damaged))
        for summary in catalog.summaries:
            with suppress(Refused):
                for schema in catalog.operation(summary.id).schemas.values():
                    assert accepts(schema, {"kind": "c", "friends": [{}]}) in (True, False)
