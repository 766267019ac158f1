"""CEL with exact decimals, and its limits."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_shared.expressions import parse

DOC = {
    "total": Decimal("119.00"),
    "name": "Acme GmbH",
    "number": "0042",
    "rows": [{"rate": Decimal(19), "net": Decimal("0.1")}, {"rate": Decimal(7), "net": 0.2}],
}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("doc.total == 119 && doc.total > 118.99", True),
        ("round(2.675, 2)", Decimal("2.68")),
        ("-doc.total / 4", Decimal("-29.75")),
        ("doc.total-19", Decimal(100)),
        ("int(7 / 2) + abs(-1) + 7 % 4", Decimal(7)),
        ("sum(doc.rows.map(r, r.net))", Decimal("0.3")),
        ("size(doc.rows.filter(r, r.rate in [7, 0]))", Decimal(1)),
        ("doc.rows.exists(r, r.rate == 7) && doc.rows[0].rate != 7", True),
        ('{19: "full", 7: "reduced"}[doc.rows[1].rate]', "reduced"),
        ('doc.name.lower().startsWith("acme") ? "4400" : "4900"', "4400"),
        ('doc.name.matches("GmbH$") && doc.name.contains("me")', True),
        ('doc.number + "/" + string(number(doc.number))', "0042/42"),
        ("has(doc.order) ? doc.order : null", None),
        ("has(doc.order) && doc.order == 1", False),
        ("doc.name != null", True),
    ],
)
def test_values(text, value):
    result = parse(text).evaluate(doc=DOC)
    assert (result, type(result)) == (value, type(value))


@given(*[st.decimals(-(10**9), 10**9, places=2)] * 3)
def test_arithmetic_is_exact(a, b, c):
    assert parse("doc.a * doc.b + doc.c").evaluate(doc={"a": a, "b": b, "c": c}) == a * b + c


@pytest.mark.parametrize(
    "text",
    [
        'doc.order == "x" ? 1 : 2',
        'doc.order != "x"',
        'doc.order in ["x"]',
        "doc.order > 1",
        'doc.total == "119"',
        'doc.total in ["119"]',
        "doc.number > 5",
        "doc.name * 2",
        "doc.total / 0",
        "doc.total ? 1 : 2",
        "1e999999999",
        'number("NaN")',
        "doc.rows",
        "doc.rows[2].net",
        "doc.total.map(x, x)",
        "[doc.name]" + ".map(t, t + t + t + t)" * 9 + "[0]",
    ],
)
def test_what_is_missing_or_mixed_has_no_value(text):
    expression = parse(text)
    with pytest.raises(ValueError, match=r"\w"):
        expression.evaluate(doc=DOC)


def test_the_number_of_steps_is_limited(monkeypatch):
    monkeypatch.setattr("alfred_shared.expressions.cel.MAX_STEPS", 2000)
    with pytest.raises(ValueError, match="too many steps"):
        parse("doc.l.all(a, doc.l.all(b, a + b >= 0)) || true").evaluate(doc={"l": [1] * 999})


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("doc.a ==", "not valid CEL"),
        ("", "not valid CEL"),
        ("total > 1", "a field is doc.total"),
        ('doc["a"]', "doc is not known"),
        ("open(doc.a)", "no function open"),
        ("(" * 99 + "1" + ")" * 99, "nested too deep"),
        ("1+" * 1000 + "1", "longer than"),
    ],
)
def test_mistakes_are_found_by_parsing(text, fault):
    with pytest.raises(ValueError, match=fault):
        parse(text)
