import json

import pytest

from alfred_shared.errors import Refused
from tests.catalog.specs import TEXT, accepts, body_schema, obj, ref

PAYMENT = {**obj("kind", kind=TEXT, amount={"type": "number"})}
SUBTYPES = {
    "Card": {"allOf": [ref("Payment"), obj("last4", last4={"type": "string", "maxLength": 4})]},
    "Transfer": {"allOf": [ref("Payment"), obj("iban", iban=TEXT)]},
}


def test_a_cycle_is_kept_and_validates_at_any_depth(tmp_path):
    schemas = {"Account": obj("name", name=TEXT, parent=ref("Account"))}
    schema = json.loads(json.dumps(body_schema(tmp_path, ref("Account"), schemas)))
    assert "name" in schema["properties"]
    assert accepts(schema, {"name": "a", "parent": {"name": "b", "parent": {"name": "c"}}})
    assert not accepts(schema, {"name": "a", "parent": {"name": "b", "parent": {"name": 3}}})


def test_siblings_share_one_definition_and_unused_ones_stay_out(tmp_path):
    schemas = {"Address": obj(city=TEXT), "Unused": TEXT}
    schema = body_schema(tmp_path, obj(bill=ref("Address"), ship=ref("Address")), schemas)
    assert list(schema["$defs"]) == ["Address"]
    assert not accepts(schema, {"ship": {"city": 1}})


@pytest.mark.parametrize("schemas", [{"A": ref("A")}, {"A": {"allOf": [ref("B")]}, "B": ref("A")}])
def test_a_schema_made_only_of_itself_is_broken(tmp_path, schemas):
    with pytest.raises(Refused, match="itself"):
        body_schema(tmp_path, obj(a=ref("A")), schemas)


@pytest.mark.parametrize(
    ("written", "good", "bad"),
    [
        ({"nullable": True, "oneOf": [TEXT, {"type": "integer"}]}, None, []),
        ({"nullable": True, "allOf": [ref("Name")]}, None, 1),
        ({"nullable": True, **ref("Name")}, None, 1),
        ({"nullable": True, "type": "string", "enum": ["a"]}, None, "b"),
        ({"x-nullable": True, "type": "string"}, None, 1),
        (TEXT, "a", None),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, 0.1, 0),
        ({"type": "number", "maximum": 5, "exclusiveMaximum": False}, 5, 6),
        ({"type": "string", "enum": [100, 200]}, "100", 100),
        ({"type": "integer", "enum": ["50"]}, 50, "50"),
        ({"type": "string", "pattern": r"^\p{L}+$", "required": True}, "ü", 1),
        ({"type": "String", "maxLength": "many"}, "a", 1),
        ({"type": "array", "items": [TEXT]}, ["a", 1], [1]),
        ({"type": "integer", **ref("Name")}, "a", 1),
    ],
)
def test_openapi_3_0_keywords_mean_what_their_author_meant(tmp_path, written, good, bad):
    schema = body_schema(tmp_path, obj(x=written), {"Name": TEXT})
    assert accepts(schema, {"x": good})
    assert not accepts(schema, {"x": bad})


def test_keywords_beside_a_reference_count_in_3_1(tmp_path):
    written = obj(x={**ref("Name"), "maxLength": 1})
    assert not accepts(body_schema(tmp_path, written, {"Name": TEXT}, openapi="3.1.0"), {"x": "ab"})


def test_examples_go_and_descriptions_and_properties_of_any_name_stay(tmp_path):
    names = {"example": {**TEXT, "description": "Kept", "example": "gone"}, "$ref": TEXT}
    schema = body_schema(tmp_path, obj(**names))
    assert schema["properties"] == {"example": {**TEXT, "description": "Kept"}, "$ref": TEXT}


@pytest.mark.parametrize(
    "written",
    [
        obj("id", "name", id={**TEXT, "readOnly": True}, name=TEXT),
        obj("id", "name", id=ref("Id"), name=TEXT),
        {"allOf": [ref("Stored"), obj("id", "name", name=TEXT)]},
    ],
)
def test_a_read_only_property_is_not_required_of_a_request(tmp_path, written):
    schemas = {"Id": {**TEXT, "readOnly": True}, "Stored": obj(id=ref("Id"))}
    schema = body_schema(tmp_path, written, schemas)
    assert accepts(schema, {"name": "a"})
    assert not accepts(schema, {})
    assert '"readOnly": true' in json.dumps(schema)


@pytest.mark.parametrize(
    ("parent", "card"),
    [
        ({"discriminator": {"propertyName": "kind"}}, "Card"),
        ({"discriminator": "kind"}, "Card"),
        ({"discriminator": {"propertyName": "kind", "mapping": {"c": "Card"}}}, "c"),
        ({"discriminator": {"propertyName": "kind", "mapping": {"c": ref("Card")["$ref"]}}}, "c"),
        ({"discriminator": {"propertyName": "kind"}, "oneOf": [*map(ref, SUBTYPES)]}, "Card"),
        ({"discriminator": "kind", **obj("kind", kind={"enum": ["card", "transfer"]})}, "card"),
    ],
)
def test_a_discriminator_selects_the_subtype_also_deep_in_the_body(tmp_path, parent, card):
    schemas = {"Payment": {**PAYMENT, **parent}, **SUBTYPES}
    schema = body_schema(tmp_path, obj(paid={"type": "array", "items": ref("Payment")}), schemas)
    assert accepts(schema, {"paid": [{"kind": card, "last4": "1234", "iban": "also fits"}]})
    assert not accepts(schema, {"paid": [{"kind": card, "last4": "12345"}]})
    assert not accepts(schema, {"paid": [{"kind": card, "iban": "DE02"}]})
    assert not accepts(schema, {"paid": [{"kind": "Cash", "last4": "1234"}]})


def test_a_discriminator_inside_all_of_belongs_to_the_whole_schema(tmp_path):
    own = {**PAYMENT, "discriminator": {"propertyName": "kind", "mapping": {"c": "Card"}}}
    schemas = {"Entity": obj(id=TEXT), "Payment": {"allOf": [ref("Entity"), own]}, **SUBTYPES}
    schema = body_schema(tmp_path, obj(paid=ref("Payment")), schemas)
    assert accepts(schema, {"paid": {"kind": "c", "last4": "1234", "id": "a"}})
    assert not accepts(schema, {"paid": {"kind": "c", "last4": "1234", "id": 1}})
    assert not accepts(schema, {"paid": {"kind": "c"}})


def test_a_subtype_used_directly_does_not_take_in_its_siblings(tmp_path):
    schemas = {"Payment": {**PAYMENT, "discriminator": "kind"}, **SUBTYPES}
    schema = body_schema(tmp_path, ref("Card"), schemas)
    assert "iban" not in json.dumps(schema)
    assert not accepts(schema, {"last4": "1234"})


def test_a_schema_nested_past_the_limit_is_refused(tmp_path):
    schema = TEXT
    for _ in range(70):
        schema = {"type": "array", "items": schema}
    with pytest.raises(Refused, match="60 levels"):
        body_schema(tmp_path, schema)
