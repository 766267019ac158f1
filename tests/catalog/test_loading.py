import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from alfred_operator.catalog import load_spec, sources
from alfred_shared.config.yaml12 import parse_yaml
from alfred_shared.errors import Refused, UsageError
from tests.catalog.specs import TEXT, accepts, body, obj, ref, save, spec

YAML = """\
openapi: 3.0.3
info: {title: Bücher, version: 2024-06-30}
paths:
  /bills:
    post:
      operationId: book
      requestBody:
        content:
          application/json:
            schema:
              properties:
                day: {type: string, default: 2025-03-01}
                country: {enum: [NO, DE]}
      responses:
        200: {description: ok}
"""


@pytest.fixture
def serve():
    """Serves a folder on loopback. Gives its address and the paths that were asked for."""
    servers = []

    def start(folder):
        asked = []

        class Handler(SimpleHTTPRequestHandler):
            def log_request(self, *_):
                asked.append(self.path)

        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}", asked

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def posting(schema, **top):
    return spec({"/bills": {"post": {"operationId": "book", **body(schema)}}}, **top)


@pytest.mark.parametrize(
    "data",
    [
        YAML.encode(),
        YAML.replace("\n", "\r\n").encode("utf-8-sig"),
        YAML.encode("utf-16"),
        json.dumps(parse_yaml(YAML.encode(), unique_keys=True)).encode("utf-8-sig"),
    ],
)
def test_every_form_of_a_spec_loads_alike_and_dates_stay_text(tmp_path, data):
    (tmp_path / "spec").write_bytes(data)
    catalog = load_spec(str(tmp_path / "spec"))
    assert catalog.title == "Bücher"
    assert catalog.operation("book").schemas["body"]["properties"] == {
        "day": {"type": "string", "default": "2025-03-01"},
        "country": {"enum": ["NO", "DE"]},
    }


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=20), inner),
    )
)
def test_json_and_yaml_of_any_value_read_the_same(value):
    assert parse_yaml(yaml.safe_dump([value]).encode(), unique_keys=True) == [value]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not an OpenAPI"),
        ('{"name": "a package"}', "not an OpenAPI"),
        ('{"openapi": "3.0.0",\n"paths": {', "line "),
        ("[" * 100_000, "nest"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: &a [*a]", "anchor"),
        (BOMB, "aliases expand"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_spec_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        load_spec(save(tmp_path, text))


def test_a_spec_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 100)
    with pytest.raises(UsageError, match="larger than"):
        load_spec(save(tmp_path, YAML))


def test_one_broken_operation_is_reported_and_the_rest_work(tmp_path):
    paths = {"/a": {"post": body(ref("Gone")), "get": {}}, "/b": {"$ref": "gone.json"}, "x-a": {}}
    catalog = load_spec(save(tmp_path, spec(paths)))
    assert [summary.id for summary in catalog.summaries] == ["post_a", "get_a"]
    assert [problem.path for problem in catalog.problems] == ["/b"]
    assert catalog.operation("get_a").write is False
    with pytest.raises(Refused, match="Gone points at nothing"):
        catalog.operation("post_a")


@given(st.permutations(["/a-b", "/a/b", "/a/{b}", "/same/1", "/same/2"]))
def test_ids_are_unique_and_do_not_depend_on_the_order_of_paths(tmp_path, order):
    def ids(paths):
        nodes = {
            path: {"get": {"operationId": "same" if "same" in path else None}} for path in paths
        }
        return {s.id: s.path for s in load_spec(save(tmp_path, spec(nodes))).summaries}

    assert ids(order) == ids(sorted(order))
    assert len(ids(order)) == 5
    assert ids(order)["get_a_by_b"] == "/a/{b}"


def split_spec(folder):
    save(folder, {"post": {"operationId": "book", **body({"$ref": "../s/a b.json"})}}, "p/x.json")
    bill = obj(line={"$ref": "#/Line"}, name={"$ref": "../spec.json#/components/schemas/Name"})
    save(folder, {**bill, "Line": obj(bill={"$ref": "a%20b.json"})}, "s/a b.json")
    return save(folder, spec({"/bills": {"$ref": "./p/x.json"}}, {"Name": TEXT}))


@pytest.mark.parametrize("remote", [False, True])
def test_references_are_relative_to_the_file_that_holds_them(tmp_path, serve, remote):
    place = split_spec(tmp_path)
    catalog = load_spec(f"{serve(tmp_path)[0]}/spec.json" if remote else place)
    schema = catalog.operation("book").schemas["body"]
    assert catalog.summaries[0].body_properties == ("line", "name")
    assert accepts(schema, {"line": {"bill": {"name": "a"}}})
    assert not accepts(schema, {"line": {"bill": {"name": 1}}})


@pytest.mark.parametrize(
    "reference", ["../out.json", "%2e%2e/out.json", "link.json", "{out}", "file://{out}"]
)
def test_a_reference_cannot_leave_the_specs_folder(tmp_path, reference):
    out = save(tmp_path, TEXT, "out.json")
    place = save(tmp_path, posting({"$ref": reference.format(out=out)}), "api/spec.json")
    (tmp_path / "api" / "link.json").symlink_to(out)
    with pytest.raises(Refused, match="leaves the spec's folder"):
        load_spec(place).operation("book")


@pytest.mark.parametrize("remote", [False, True])
def test_a_reference_cannot_reach_another_host(tmp_path, serve, remote):
    other, asked = serve(tmp_path)
    place = save(tmp_path, posting({"$ref": f"{other}/spec.json"}))
    with pytest.raises(Refused, match="leaves the spec's"):
        load_spec(f"{serve(tmp_path)[0]}/spec.json" if remote else place).operation("book")
    assert asked == []


@pytest.mark.parametrize(("servers", "path"), [([], ""), ([{"url": "/api"}], "/api")])
def test_a_relative_server_is_resolved_against_the_specs_address(tmp_path, serve, servers, path):
    save(tmp_path, posting(TEXT, servers=servers), "docs/spec.json")
    address, _ = serve(tmp_path)
    assert load_spec(f"{address}/docs/spec.json").base_url == address + path


@pytest.mark.parametrize(("path", "cause"), [("gone?key=hush", "404"), ("docs", "redirects")])
def test_a_failed_fetch_names_the_cause_and_no_secret(tmp_path, serve, path, cause):
    (tmp_path / "docs").mkdir()
    with pytest.raises(UsageError, match=cause) as refusal:
        load_spec(f"{serve(tmp_path)[0]}/{path}")
    assert "hush" not in refusal.value.message


def overlay(folder, *actions):
    return save(folder, {"overlay": "1.0.0", "actions": actions}, "overlay.json")


def test_an_overlay_updates_appends_and_removes(tmp_path):
    document = posting(ref("Bill"), schemas={"Bill": obj("a", "b", "c", a=TEXT)})
    document["paths"]["/old"] = {"get": {"deprecated": True}}
    fixes = overlay(
        tmp_path,
        {"target": "$.components.schemas.Bill", "update": {"properties": {"a": {"maxLength": 1}}}},
        {"target": "$..Bill.required[?@ != 'a']", "remove": True},
        {"target": "$..Bill.required", "update": "d"},
        {"target": "$.paths.*[?(@.deprecated == true)]", "remove": True},
    )
    catalog = load_spec(save(tmp_path, document), fixes)
    assert [summary.id for summary in catalog.summaries] == ["book"]
    assert catalog.operation("book").schemas["body"] == obj("a", "d", a={**TEXT, "maxLength": 1})


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"target": "$.gone", "remove": True}, "matches nothing"),
        ({"target": "$[", "remove": True}, "not a valid JSONPath"),
        ({"target": "$.info"}, "give update"),
    ],
)
def test_an_overlay_that_cannot_apply_is_a_mistake(tmp_path, action, cause):
    with pytest.raises(UsageError, match=f"actions.0: .*{cause}"):
        load_spec(save(tmp_path, YAML), overlay(tmp_path, action))
