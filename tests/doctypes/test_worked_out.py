"""What a page does not print, and what follows from its sums all the same."""

import random
from decimal import Decimal

import pytest

from alfred_extractor.doctypes.trade.tables.line_rates import line_rates
from alfred_extractor.doctypes.trade.wording import Wording, sentences_of
from alfred_extractor.files.plain_text import text_page
from alfred_extractor.layout.reader import read_fields
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from examples.invoices.facts import cents
from tests.extractor.rig import Reader

TABLE = """\
Kranich Werkzeug GmbH
VAT number: DE274619384

Invoice 4711
Date: {date}
Bill to: Nordlicht Handel GmbH

Description        Quantity   Unit price   Amount
Handbook                  2        20.00    40.00
Toner                     1        64.50    64.50
Coffee                    3         5.00    15.00

"""


def read(sums, date="2026-03-01"):
    page = text_page((TABLE.format(date=date) + sums).encode(), 1)
    return read_fields([page], INVOICE_FIELDS)


def test_lines_get_the_rates_that_alone_give_the_tax():
    fields = read("Subtotal   119.50\nVAT 7%   3.85\nVAT 19%   12.26\nTotal   135.61 EUR")
    assert [row["tax_rate"] for row in fields["line_items"].value] == ["7", "19", "7"]


def test_a_discount_in_percent_is_no_tax_rate():
    sums = "Subtotal   119.50\n10% discount   -5.50\nVAT 7%   3.47\nVAT 19%   12.26"
    fields = read(f"{sums}\nTotal   129.73 EUR")
    assert [row.get("tax_rate") for row in fields["line_items"].value] == ["7", "19", "7"]


def test_lines_that_include_their_tax_get_their_rates_too():
    fields = read("Total   119.50 EUR\nIncludes VAT 7%   3.60\nIncludes VAT 19%   10.30")
    assert [row["tax_rate"] for row in fields["line_items"].value] == ["7", "19", "7"]


def test_a_percentage_of_something_else_does_not_hide_the_taxed_part():
    sums = "Levy 4%   2.20\nTaxable   64.50\nVAT 19%   12.26\nExempt   55.00"
    fields = read(f"Subtotal   119.50\n{sums}\nTotal   131.76 EUR")
    assert [row["tax_rate"] for row in fields["line_items"].value] == ["0", "19", "0"]


def test_a_printed_rate_is_kept_and_settles_the_others():
    rows = [{"line_total": "100", "tax_rate": "19"}, {"line_total": "100"}]
    assert line_rates(rows, by_rate("7.00", "19.00")) == ["19", "7"]
    assert line_rates([rows[0], rows[0]], by_rate("7.00", "19.00")) is None


def by_rate(low, high):
    return [{"tax_rate": "7", "tax_amount": low}, {"tax_rate": "19", "tax_amount": high}]


def test_rates_that_give_the_tax_to_the_cent_beat_those_that_come_near():
    rows = [{"line_total": amount} for amount in ("100", "200", "400", "900", "1700", "100.06")]
    rows += [{"line_total": amount} for amount in ("3500", "7100", "15000")]
    assert line_rates(rows, by_rate("1799.00", "627.00")) == ["19"] * 5 + ["7"] * 4


def test_a_discount_in_percent_has_the_rate_of_its_line():
    amounts = [Decimal(10 * 2**power) for power in range(12)]
    rows = [{"line_total": str(amount)} for amount in amounts]
    rows += [{"description": "10 % off", "line_total": str(-amount / 10)} for amount in amounts]
    low, high = (sum(part) * Decimal("0.9") for part in (amounts[:5], amounts[5:]))
    found = line_rates(rows, by_rate(str(cents(low * 7 / 100)), str(cents(high * 19 / 100))))
    assert found == (["7"] * 5 + ["19"] * 7) * 2


def test_no_line_ever_gets_a_wrong_rate():
    rng, solved = random.Random(1), 0
    for _ in range(300):
        amounts = [Decimal(rng.choice((500, rng.randrange(-900, 9000)))) / 100 for _ in range(7)]
        rates = ["7", "19", *rng.choices(("7", "19"), k=5)]
        breakdown = []
        for rate in ("7", "19"):
            taxes = [a * int(r) / 100 for a, r in zip(amounts, rates, strict=True) if r == rate]
            tax = rng.choice((cents(sum(taxes)), sum(map(cents, taxes))))
            breakdown.append({"tax_rate": rate, "tax_amount": str(tax)})
        found = line_rates([{"line_total": str(amount)} for amount in amounts], breakdown)
        assert found in (None, rates)
        solved += found is not None
    assert 10 < solved < 300


@pytest.mark.parametrize(("note", "net"), [("Reverse charge applies.", "119.50"), ("", None)])
def test_the_total_is_net_where_the_page_says_why_it_has_no_tax(note, net):
    assert read(f"Total   119.50 EUR\n\n{note}")["net_amount"].value == net


@pytest.mark.parametrize(("total", "status"), [("$119.50", "uncertain"), ("€119.50", "confident")])
def test_a_german_addressee_does_not_settle_the_date_of_a_bill_in_dollars(total, status):
    assert read(f"Total   {total}", "01/03/2026")["invoice_date"].status == status


@pytest.mark.parametrize(
    ("text", "cited"), [("Gutschrift G-1001 zu Rechnung 1001", "1001"), ("Rechnung G-1001", None)]
)
def test_a_credit_note_may_have_its_invoices_number_with_a_prefix(text, cited):
    said = Wording(sentences_of(text)).preceding_invoice("G-1001", any_cited=True)
    assert (said and said.value) == cited


def test_a_learned_rate_is_not_taken_for_an_invoice_with_two():
    def page(*sums):
        return (TABLE.format(date="2026-03-01") + "\n".join(("Subtotal   119.50", *sums))).encode()

    reader, one = Reader(), page("VAT 7%   8.37", "Total   127.87 EUR")
    reader.teach(one, {name: field.value for name, field in reader.reading(one).fields.items()})
    assert reader.reading(one).fields["tax_rate"].stage == "learned"
    two = page("VAT 7%   3.85", "Standard rate 19%   12.26", "Total   135.61 EUR")
    assert reader.reading(two).fields["tax_rate"].value is None
