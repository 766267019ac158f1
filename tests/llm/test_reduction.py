import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_shared.llm import ToolDefinition, tool_name
from alfred_shared.llm.dialects import DIALECTS, choose_api
from alfred_shared.llm.reduction import reduce_schema
from tests.support.provider_rules import complaints


def reduced(schema, dialect="openai", budget=6000):
    return reduce_schema(schema, DIALECTS[dialect].support, budget)


def record(**properties):
    return {"type": "object", "properties": properties}


def test_gemini_gets_no_keyword_that_it_does_not_know():
    schema = record(
        price={"type": ["number", "null"], "exclusiveMinimum": 0, "multipleOf": 0.01},
        kind={"const": "bill"},
        tags={"type": "array", "uniqueItems": True, "items": {"type": "string", "pattern": "a"}},
    )
    assert reduced(schema, "gemini")["properties"] == {
        "price": {"type": "number", "nullable": True},
        "kind": {"type": "string", "enum": ["bill"]},
        "tags": {"type": "array", "items": {"type": "string"}},
    }


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_array_gets_items_and_keeps_its_own(dialect):
    schema = record(bare={"type": "array"}, full={"allOf": [{"items": {"type": "integer"}}]})
    properties = reduced(schema, dialect)["properties"]
    assert "items" in properties["bare"]
    assert properties["full"] == {"type": "array", "items": {"type": "integer"}}


def test_a_cycle_is_cut_but_a_shared_reference_is_not():
    account = {"$ref": "#/$defs/Account"}
    definitions = {"Account": record(name={"type": "string"}, parent=account)}
    properties = reduced(record(debit=account, credit=account) | {"$defs": definitions})
    expected = {"name": {"type": "string"}, "parent": {"type": "object"}}
    assert [each["properties"] for each in properties["properties"].values()] == [expected] * 2


def test_a_list_that_holds_itself_is_cut():
    schema = record(a={"type": "array", "items": {"$ref": "#/properties/a"}})
    assert json.dumps(reduced(schema)).count('"array"') == 3


def test_a_property_may_be_named_like_a_keyword():
    schema = record(**{name: {"type": "string"} for name in ("type", "const", "items", "required")})
    assert reduced(schema, "gemini")["properties"] == schema["properties"]


def test_alternatives_at_the_root_become_one_object():
    card = record(id={"type": "string"}, last4={"type": "string"}) | {"required": ["id", "last4"]}
    bank = record(id={"type": "string"}, iban={"type": "string"}) | {"required": ["id"]}
    shown = reduced({"oneOf": [card, bank]})
    assert (list(shown["properties"]), shown["required"]) == (["id", "last4", "iban"], ["id"])


def test_a_vast_schema_fits_the_budget_with_its_required_fields():
    levels = {
        f"L{n}": record(**{f"field{m}": {"$ref": f"#/$defs/L{n + 1}"} for m in range(400)})
        for n in range(12)
    }
    shown = reduced({"$ref": "#/$defs/L0", "required": ["field399"], "$defs": levels}, budget=2000)
    assert len(json.dumps(shown)) <= 2000
    assert "field399" in shown["properties"]


LEAVES = st.sampled_from(
    [
        *(True, False, {}, {"type": "array"}, {"$ref": "#"}, {"$ref": "#/properties/a"}),
        *({"$ref": "other.json"}, {"enum": [1, None, ""]}, {"type": ["string", "array", "null"]}),
        *({"const": 3}, {"type": "null"}, {"type": "string", "format": "iban", "maxLength": 3}),
    ]
)
SCHEMAS = st.recursive(
    LEAVES,
    lambda inner: (
        st.dictionaries(st.sampled_from("abc"), inner).map(lambda fields: record(**fields))
        | st.builds(lambda items: {"type": "array", "items": items}, inner)
        | st.dictionaries(st.sampled_from(["allOf", "anyOf", "oneOf"]), st.lists(inner, max_size=3))
    ),
    max_leaves=12,
)


@given(SCHEMAS, SCHEMAS, st.sampled_from(list(DIALECTS)))
def test_each_provider_accepts_the_copy_of_any_schema(first, second, name):
    dialect, schema = DIALECTS[name], record(a=first, b=second)
    before = json.dumps(schema)
    request = dialect.request(dialect.default_model, [], [ToolDefinition("t", "", schema)])
    if effort := choose_api(dialect.default_model, "auto", None, tools=True)[1]:
        request["reasoning_effort"] = effort
    request["response_format"] = dialect.response_format(schema)
    assert list(complaints(request, name, {})) == []
    assert json.dumps(schema) == before


@given(st.sets(st.text() | st.text("a/_{", min_size=70), max_size=8))
def test_tool_names_are_plain_short_and_distinct(names):
    made = {tool_name(name) for name in names}
    assert len(made) == len(names)
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in made)


def test_a_plain_name_is_kept():
    assert tool_name("search_orders") == "search_orders"
