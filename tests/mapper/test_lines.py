from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.mapping import Pin
from alfred_shared.doctypes import default_type
from alfred_shared.doctypes.trade.summary import summarised
from tests.mapper.sketch import asked, mapped, read

PRICED = {"lines": [{"quantity": "number", "unitPrice": "number"}]}
SWITCHED = {"amounts": ("Exclusive", "Inclusive"), "lines": [{"amount": "number"}]}


def line(quantity, price, total, rate=None):
    return {"quantity": quantity, "unit_price": price, "line_total": total, "tax_rate": rate}


def column(result, name):
    return [row.get(name) for row in result.body["lines"]]


@pytest.mark.parametrize(
    ("printed", "sent"),
    [
        (line("2", "65.00", "130.00"), (2, 65)),
        (line("2", "70.00", "130.00"), (2, 65)),
        (line("200", "65.00", "130.00"), (200, 0.65)),
        (line("3", "43.33", "130.00"), (1, 130)),
        (line("30000", "0.00433333", "130.00"), (1, 130)),
        (line(None, None, "130.00"), (1, 130)),
        (line("1", "154.70", "154.70"), (1, 154.7)),
    ],
)
def test_quantity_times_price_is_always_the_billed_amount(printed, sent):
    (row,) = mapped(PRICED, read(line_items=[printed])).body["lines"]
    assert (row["quantity"], row["unitPrice"]) == sent


def test_gross_lines_are_declared_or_converted():
    fields = read(line_items=[line("1", "154.70", "154.70")])
    assert mapped(SWITCHED, fields).body == {"amounts": "Inclusive", "lines": [{"amount": 154.7}]}
    net = mapped(SWITCHED, fields, rules={"/amounts": ValueRule(value="Exclusive")})
    assert column(net, "amount") == [130]
    assert column(
        mapped({"lines": [{"price": "number", "taxRate": "number"}]}, fields), "price"
    ) == [130]


def test_gross_lines_without_their_rates_are_not_sent_as_net():
    rows = [line("1", "119.00", "119.00"), line("1", "32.10", "32.10")]
    fields = read(line_items=rows, tax_rate=None, tax_amount="21.10", total_amount="151.10")
    result = mapped(SWITCHED, fields, rules={"/amounts": ValueRule(value="Exclusive")})
    assert list(asked(result)) == ["/lines/0/amount", "/lines/1/amount"]


def test_charges_and_discounts_become_lines_unless_they_are_lines_already():
    charges = [{"description": "Freight", "line_total": "5.00"}]
    fields = read(
        adjustments=charges, net_amount="135.00", tax_amount="25.65", total_amount="160.65"
    )
    assert column(mapped(PRICED, fields), "unitPrice") == [50, 10, 5]
    assert column(mapped(PRICED, read(adjustments=charges)), "unitPrice") == [50, 10]


def test_without_a_table_the_amount_is_one_line_if_it_has_no_other_place():
    sketch = {"lines": [{"text": "text", "net": "number", "gross": "number", "taxRate": "number"}]}
    fields = read(line_items=None, tax_rate=None)
    row = {"text": "Kranich GmbH RE-7", "net": 130, "gross": 154.7, "taxRate": 19}
    assert mapped(sketch, fields).body == {"lines": [row]}
    assert mapped(sketch | {"total": "number"}, fields).body == {"total": 154.7}


def test_net_follows_from_the_total_and_the_rate_but_not_from_the_total_alone():
    fields = read(net_amount=None, tax_amount=None)
    assert mapped({"net*": "number"}, fields).body == {"net": 130}
    assert mapped(
        {"net*": "number"}, fields | read(net_amount=None, tax_amount=None, tax_rate=None)
    ).missing == ("/net",)


@given(
    st.lists(
        st.tuples(st.integers(1, 50), st.integers(1, 99_999), st.integers(0, 30)),
        min_size=1,
        max_size=8,
    )
)
def test_the_booked_lines_and_their_tax_add_up_to_the_invoice(items):
    cent = Decimal("0.01")
    totals = [
        (quantity * price * cent * (100 - off) / 100).quantize(cent)
        for quantity, price, off in items
    ]
    net = sum(totals)
    tax = (net * 19 / 100).quantize(cent)
    rows = [line(str(q), str(p * cent), str(t)) for (q, p, _), t in zip(items, totals, strict=True)]
    fields = read(
        line_items=rows, net_amount=str(net), tax_amount=str(tax), total_amount=str(net + tax)
    )
    result = mapped({"lines": [{"qty": "text", "unitPrice": "text", "taxAmount": "text"}]}, fields)
    booked = result.body["lines"]
    assert sum(Decimal(row["qty"]) * Decimal(row["unitPrice"]) for row in booked) == net
    assert sum(Decimal(row["taxAmount"]) for row in booked) == tax


def test_rounding_goes_to_the_largest_line_where_the_lines_make_the_total():
    fields = read(line_items=[line("1", "100.005", "100.01"), line("1", "29.995", "30.00")])
    assert column(mapped(PRICED, fields), "unitPrice") == [100, 29.995]
    assert column(mapped(PRICED | {"total": "number"}, fields), "unitPrice") == [100.005, 29.995]


def test_rounding_is_a_line_of_its_own_where_lines_have_names():
    rows = [line("1", amount, amount) | {"description": "Box"} for amount in ("100.01", "30.00")]
    result = mapped({"lines": [{"description": "text", "amount": "number"}]}, read(line_items=rows))
    assert column(result, "amount") == [100.01, 30, -0.01]
    assert column(result, "description") == ["Box", "Box", "Rounding"]


def test_a_lines_tax_is_asked_for_rather_than_left_to_the_api():
    rows = [line("1", "100.00", "100.00", "19"), line("1", "30.00", "30.00")]
    fields = read(line_items=rows, tax_rate=None, tax_amount="21.10", total_amount="151.10")
    result = mapped({"lines": [{"amount": "number", "taxAmount": "number"}]}, fields)
    assert asked(result) == {"/lines/1/taxAmount": "ambiguous"}


def test_a_discount_that_the_profile_omits_goes_into_the_price():
    sketch = {"lines": [{"quantity": "number", "unitPrice": "number", "discount": "number"}]}
    fields = read(line_items=[line("2", "130.00", "130.00") | {"discount": "50"}])
    assert column(mapped(sketch, fields), "unitPrice") == [130]
    omitted = mapped(sketch, fields, rules={"/lines/*/discount": ValueRule(omit=True)})
    assert omitted.body == {"lines": [{"quantity": 2, "unitPrice": 65}]}


CODED = {
    "total": "number",
    "lines": [
        {"description": "text", "accountCode": "text"}
        | dict.fromkeys(("quantity", "unitPrice", "amount", "taxRate", "taxAmount"), "number")
    ],
}


def discounted(*rows, **options):
    """Each row is an amount, its rate and its account."""
    net = sum(Decimal(amount) for amount, _, _ in rows)
    tax = round(sum(Decimal(amount) * rate / 100 for amount, rate, _ in rows), 2)
    items = [line("1", a, a, str(rate)) | {"description": "Item"} for a, rate, _ in rows]
    sums = {"net_amount": str(net), "tax_amount": str(tax), "total_amount": str(net + tax)}
    pins = {
        f"/lines/{at}/accountCode": Pin(value=row[2], origin="profile")
        for at, row in enumerate(rows)
    }
    result = mapped(CODED, read(line_items=items, tax_rate=None, **sums), pins=pins, **options)
    assert result.valid
    assert sum(Decimal(str(each)) for each in column(result, "taxAmount")) == tax
    assert column(result, "unitPrice") == column(result, "amount")
    return result


@pytest.mark.parametrize(
    ("rows", "sent"),
    [
        ([("100", 19, "A"), ("50", 19, "B"), ("-20", 19, "A")], [80, 50, 0]),
        ([("100", 19, "A"), ("50", 7, "A"), ("-20", 19, "A")], [80, 50, 0]),
        ([("100", 19, "A"), ("5", 19, "A"), ("-20", 19, "A"), ("9", 19, "B")], [80, 5, 0, 9]),
        (
            [("10.03", 19, "A"), ("-15.55", 19, "A"), ("9", 19, "A"), ("9", 19, "B")],
            [0, 0, 3.48, 9],
        ),
        ([("30", 19, "A"), ("-20", 19, "A"), ("-20", 19, "A"), ("50", 19, "B")], [10, 0, -20, 50]),
        ([("100", 19, "A"), ("-20", 19, "B")], [100, -20]),
        ([("100", 19, "A"), ("-20", 19, "A")], [100, -20]),
    ],
    ids=["account", "rate", "whole", "spread", "too much", "own account", "all alike"],
)
def test_a_discount_that_the_api_would_share_out_is_taken_off_its_own_lines(rows, sent):
    assert column(discounted(*rows, shares_discounts=True), "amount") == sent
    assert column(discounted(*rows), "amount") == [float(amount) for amount, _, _ in rows]


def test_a_discount_that_was_taken_off_keeps_its_amount_in_words():
    rows = ("100", 19, "A"), ("50", 19, "B"), ("-20.50", 19, "A")
    described = column(discounted(*rows, shares_discounts=True), "description")
    assert described == ["Item", "Item", "Item (-20.50)"]


def test_net_prices_beside_gross_amounts_keep_each_rates_base_to_the_cent():
    # Rounded line by line, the tax is a cent over at 19 % and a cent under at 7 %.
    rows = [line("1", "10.03", "11.94", "19")] * 2 + [line("1", "10.06", "10.76", "7")] * 2
    sums = {"net_amount": "40.18", "tax_amount": "5.22", "total_amount": "45.40"}
    fields = read(line_items=rows, tax_rate=None, **sums)
    result = mapped(CODED, fields)
    assert column(result, "amount") == [10.03, 10.03, 10.06, 10.06]
    assert sorted(column(result, "taxAmount")) == [0.7, 0.71, 1.9, 1.91]
    summary = mapped(CODED, fields | summarised(fields, default_type()))
    assert column(summary, "amount") == [20.06, 20.12]
