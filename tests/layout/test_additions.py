"""What is printed after an invoice's total, and whether it belongs to the invoice."""

import pytest

from tests.layout.sketch import read
from tests.layout.test_pitfalls import HEAD, ITEMS, rows, sure

SUMS = (("Subtotal", "300.00"), ("VAT 20%", "60.00"), ("Invoice total", "360.00"))


def page(added, total="Grand total"):
    return ITEMS + rows(*SUMS, (added, "45.00"), (total, "405.00"))


@pytest.mark.parametrize(
    "added", ["Disbursements", "Court fee (not subject to VAT)", "Porto (steuerfrei)", "Suplidos"]
)
def test_an_outlay_belongs_to_the_total_and_the_net_amount_but_not_to_the_tax(added):
    sums = [sure(page(added), name) for name in ("net_amount", "tax_amount", "total_amount")]
    assert sums == ["345.00", "60.00", "405.00"]


def test_an_outlay_is_an_adjustment_without_tax_and_no_shipping():
    fields = read(HEAD + page("Disbursements"), "line_items", "adjustments", "shipping:number")
    (outlay,) = fields["adjustments"].value
    assert (outlay["line_total"], outlay["tax_rate"]) == ("45.00", "0")
    assert fields["shipping"].value is None


@pytest.mark.parametrize("added", ["Registry", "Admin fee"])
def test_any_other_amount_after_the_invoices_total_leaves_the_total_open(added):
    assert sure(page(added), "total_amount") is None


@pytest.mark.parametrize(
    ("added", "total"),
    [
        ("Unpaid fees from April", "Total balance"),
        ("Rückstand Gebühren", "Zu zahlen"),
        ("Offene Posten", "Gesamtbetrag"),
        ("Late fee", "Total due after 5 June 2025"),
        ("Card surcharge", "Total if paying by card"),
    ],
)
def test_an_older_debt_or_a_charge_on_a_condition_is_not_this_invoices(added, total):
    assert sure(page(added, total), "total_amount") == "360.00"


def test_the_sums_of_the_year_so_far_are_not_this_invoices():
    text = ITEMS + rows(*SUMS) + "\nYear to date: net 900.00, VAT 180.00, total 1,080.00"
    assert sure(text, "total_amount") == "360.00"


def test_a_tax_above_every_printed_rate_is_uncertain_though_it_adds_up():
    text = rows(("Net", "300.00"), ("VAT 5%", "60.00"), ("Total", "360.00"))
    assert sure(text, "tax_amount") is None


def test_a_second_tax_needs_no_printed_rate():
    text = rows(("Net", "300.00"), ("GST 5%", "15.00"), ("QST", "29.93"), ("Total", "344.93"))
    assert sure(text, "tax_amount") == "44.93"


def test_a_tax_table_for_one_of_the_items_does_not_give_the_total():
    table = "\nRate       Net       VAT     Gross\n25%      80.00     20.00    100.00"
    text = HEAD + ITEMS + rows(("Invoice total", "300.00")) + table
    assert read(text, "total_amount", "invoice_number")["total_amount"].value == "300.00"
