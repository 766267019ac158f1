import pytest

from alfred_shared.schema.composition import or_null, parts, resolve
from alfred_shared.schema.validation import Validator


def test_inherited_schemas_come_first_and_a_cycle_ends():
    base = {"title": "base", "allOf": [{"title": "back", "$ref": "#"}]}
    own = [{"title": "link", "$ref": "#/$defs/a%20~1b"}, True, {"title": "inline"}]
    root = {"title": "root", "allOf": own, "$defs": {"a /b": base}}
    assert [p["title"] for p in parts(root, root)] == ["back", "base", "link", "inline", "root"]


def test_a_long_chain_of_references_is_followed_to_its_end():
    root = {"$defs": {str(n): {"$ref": f"#/$defs/{n + 1}"} for n in range(3000)}}
    assert len(parts({"$ref": "#/$defs/0"}, root)) == 3001


@pytest.mark.parametrize("reference", ["other.json#/a", "#anchor", "#/b"])
def test_only_a_pointer_into_the_schema_resolves(reference):
    assert resolve({"a": {}}, reference) is None


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "enum": ["a"]},
        {"type": ["string", "null"]},
        {"const": "a"},
        {"not": {"type": ["null", "integer"]}},
        {"$ref": "#/$defs/text", "$defs": {"text": {"type": "string"}}},
    ],
)
def test_a_nullable_schema_accepts_null_and_nothing_else_new(schema):
    for validator in (Validator(or_null(schema)), Validator({**schema, "nullable": True})):
        assert [bool(validator.faults(v)) for v in (None, "a", 1)] == [False, False, True]
