from decimal import ROUND_HALF_UP, Decimal

from hypothesis import given
from hypothesis import strategies as st

from alfred_shared.config.profiles import ValueRule
from tests.mapper.sketch import mapped, read

CENT = Decimal("0.01")
ROWS = st.lists(
    st.tuples(st.integers(1, 99_999).map(CENT.__mul__), st.sampled_from([7, 19])),
    min_size=1,
    max_size=12,
)


def cents(amount):
    return amount.quantize(CENT, ROUND_HALF_UP)


def sent(rows, columns, **target):
    """The lines of the body as decimals, and the invoice's net and tax by rate."""
    nets = {rate: sum(amount for amount, r in rows if r == rate) for _, rate in rows}
    sums = {rate: (net, cents(net * rate / 100)) for rate, net in nets.items()}
    net, tax = (sum(pair) for pair in zip(*sums.values(), strict=True))
    fields = read(
        line_items=[{"line_total": str(amount), "tax_rate": str(rate)} for amount, rate in rows],
        tax_rate=None,
        net_amount=str(net),
        tax_amount=str(tax),
        total_amount=str(net + tax),
    )
    schema = {"lines": [{"taxRate": "number", **columns}]}
    lines = mapped(schema, fields, **target).body["lines"]
    return [
        {name: Decimal(str(value)) for name, value in line.items() if name != "net"}
        for line in lines
    ], sums


@given(ROWS)
def test_line_taxes_add_up_for_each_rate_and_each_is_within_a_cent(rows):
    lines, sums = sent(rows, {"netAmount": "number", "taxAmount": "number"})
    for rate, (_, tax) in sums.items():
        assert sum(line["taxAmount"] for line in lines if line["taxRate"] == rate) == tax
    for line, (amount, rate) in zip(lines, rows, strict=True):
        assert abs(line["taxAmount"] - amount * rate / 100) < CENT


@given(ROWS)
def test_an_api_that_splits_gross_lines_itself_arrives_at_the_invoices_sums(rows):
    columns = {"net": "boolean", "netAmount": "number", "grossAmount": "number"}
    lines, sums = sent(rows, columns, rules={"/lines/*/net": ValueRule(value=False)})
    for rate, (net, tax) in sums.items():
        gross = [line["grossAmount"] for line in lines if line["taxRate"] == rate]
        assert (sum(cents(g * 100 / (100 + rate)) for g in gross), sum(gross)) == (net, net + tax)
    for line, (amount, _) in zip(lines, rows, strict=True):
        assert abs(line["netAmount"] - amount) <= 6 * CENT
