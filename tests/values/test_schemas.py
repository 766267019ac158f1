import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from alfred_shared.errors import Refused
from alfred_shared.schema.validation import Validator


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"format": "date"}, "2024-02-29", "20240229"),
        ({"format": "date-time"}, "2024-03-01T10:00:00Z", "2024-03-01T10:00:00"),
        ({"nullable": True, "oneOf": [{"type": "string"}, {"type": "integer"}]}, None, 1.5),
        ({"nullable": True, "type": "string", "enum": ["a"]}, None, "b"),
        ({"minimum": 0, "exclusiveMinimum": True}, 1, 0),
        ({"type": "string", "pattern": r"^\p{L}+$"}, "é", 5),
    ],
)
def test_a_schema_means_what_its_author_meant(schema, good, bad):
    validator = Validator({"properties": {"x": schema}})
    assert validator.faults({"x": good}) == []
    assert {fault.pointer for fault in validator.faults({"x": bad})} == {"/x"}


def test_a_reference_to_a_file_is_refused_and_not_followed(tmp_path):
    other = tmp_path / "other.json"
    other.write_text("{}")
    with pytest.raises(Refused, match="not part of it"):
        Validator({"$ref": other.as_uri()}).faults({})


TYPES = st.sampled_from(["string", "integer", "number", "boolean", "null", "array"])
PLAIN = st.fixed_dictionaries(
    {},
    optional={
        "type": TYPES | st.lists(TYPES, min_size=1, unique=True),
        "minimum": st.just(1),
        "title": st.just("x"),
    },
)


@given(
    PLAIN
    | st.builds(lambda own, options: own | {"anyOf": options}, PLAIN, st.lists(PLAIN, min_size=1)),
    st.sampled_from([None, True, 0, 2, 2.0, 0.5, "a", []]),
)
def test_the_shortcut_for_plain_members_agrees_with_the_stock_validator(member, value):
    schema, body = {"properties": {"x": member}}, {"x": value}
    assert (not Validator(schema).faults(body)) == Draft202012Validator(schema).is_valid(body)
