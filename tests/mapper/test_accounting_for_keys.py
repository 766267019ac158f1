"""However a request's keys are varied, each is sent, implied, asked about or listed as unplaced."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_shared.contracts.fields import stated
from tests.mapper.sketch import asked, mapped, read

SKETCH = {
    "amount": "number",
    "currency": "text",
    "reason": "text",
    "customer": {"name": "text", "city": "text"},
    "tip": {"amount*": "number", "note*": "text"},
    "tags": [{"label": "text", "weight": "integer"}],
}
NAMES = ["amount", "Betrag", "total", "reason", "note", "customer", "name", "city", "Ort", "tip"]
NAMES += ["tags", "label", "weight", "zork", "a/b", "currency"]
PRICED = {"lines": [{"quantity": "number", "unitPrice": "number"}], "total": "number"}

names = st.builds(
    lambda name, change: change(name),
    st.sampled_from(NAMES),
    st.sampled_from([str, str, str, str.upper, lambda n: n[:2] + n[3:], "x_{}".format]),
)
rows = st.dictionaries(names, st.just(0), min_size=1, max_size=3)
requests = st.dictionaries(names, st.just(0) | rows | st.lists(rows, min_size=1, max_size=2))


def numbered(value, name, found):
    """Return the request with a value of its own at each key, and note each one's name."""
    if isinstance(value, dict):
        return {key: numbered(member, (*name, key), found) for key, member in value.items()}
    if isinstance(value, list):
        return [numbered(row, name, found) for row in value]
    found[number := 7001 + len(found)] = name
    return number


@settings(max_examples=150, derandomize=True, deadline=None)
@given(requests)
def test_each_key_is_sent_asked_about_or_listed(request):
    found = {}
    data = numbered(request, (), found)
    result = mapped(SKETCH, {key: stated(value, "request") for key, value in data.items()})
    shown = json.dumps([result.body, [(q.value, q.message) for q in result.questions]])
    listed = {each.name for each in result.unplaced}
    for number, name in found.items():
        outer = {".".join(name[:end]) for end in range(1, len(name) + 1)}
        assert str(number) in shown or outer & listed, (name, result)


def line(**cells):
    return {"quantity": "12", "unit_price": "1028.47", "line_total": "12341.64"} | cells


def corrected(cell, value, *others):
    fields = read(net_amount="12341.64", tax_amount="2344.91", total_amount="14686.55")
    fields["line_items"] = stated([line(**{cell: value}), *others], "person")
    return mapped(PRICED, fields, typed=[f"/line_items/0/{cell}"])


@pytest.mark.parametrize(
    ("cell", "value", "quantity"),
    [("quantity", "7", 7), ("quantity", "6", 6), ("unit_price", "9", 12)],
)
def test_a_typed_number_is_never_replaced_by_a_derived_one(cell, value, quantity):
    result = corrected(cell, value)
    assert result.body["lines"] == [{"quantity": quantity}]
    assert list(asked(result)) == ["/lines/0/unitPrice"]


def test_the_lines_that_nobody_typed_are_still_restated():
    other = {"quantity": "3", "unit_price": "43.33", "line_total": "130.00"}
    result = corrected("quantity", "12", other)
    assert (result.valid, result.body["lines"][1]) == (True, {"quantity": 1, "unitPrice": 130})


@pytest.mark.parametrize(
    ("row", "is_asked"),
    [
        (line(), False),
        (line(quantity="7"), True),
        ({"quantity": "3", "line_total": "100.00"}, True),
        ({"quantity": "4", "line_total": "100.00"}, False),
    ],
)
def test_a_requests_line_is_sent_as_given_or_questioned(row, is_asked):
    result = mapped(PRICED, {"positions": stated([row], "request")})
    assert result.body["lines"][0]["quantity"] == int(row["quantity"])
    assert (bool(result.questions), result.unplaced) == (is_asked, ())
