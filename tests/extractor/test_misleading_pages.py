"""Pages on which the likeliest reading is wrong."""

import pytest

from alfred_shared.contracts.fields import WantedField
from tests.extractor.rig import pdf, read

HEAD = ("Marlow Data Ltd", "", "Invoice", "Invoice number: 881", "Invoice date: 16 May 2025", "")


@pytest.mark.parametrize("mark", ["Gutschrift", "(avoir)", "crédit"])
def test_a_word_for_credit_after_the_total_is_a_minus(mark):
    assert read(pdf(*HEAD, f"Total\t238,00 {mark}"))["total_amount"].value == "-238.00"


@pytest.mark.parametrize("caption", ["Total refund", "Refund due", "Total credit"])
def test_a_refund_on_an_invoice_is_negative_whatever_the_small_print_mentions(caption):
    note = "Goods that are returned within 14 days get a credit note from us."
    assert read(pdf(*HEAD, f"{caption}\t£24.00", "", note))["total_amount"].value == "-24.00"


@pytest.mark.parametrize("caption", ["Iva (22 %)", "VAT 22%", "22 %"])
def test_a_tax_under_the_items_is_no_item(caption):
    rows = ("Description\t\tAmount", "Survey\t\t1000.00", f"{caption}\t\t220.00")
    items = read(pdf(*HEAD, *rows, "\tTotal\t1220.00"))["line_items"]
    assert [row["description"] for row in items.value] == ["Survey"]


def test_one_of_several_taxes_that_no_sum_confirms_is_uncertain():
    page = pdf(*HEAD, "City tax\t1.00", "VAT\t21.00", "Total\t122.00")
    assert "several taxes" in read(page)["tax_amount"].note


def test_a_number_in_the_tax_column_is_a_code_if_another_rate_gives_all_the_tax():
    rows = ("Description\tQty\tVAT\tAmount", "Hosting\t2\t10\t120.00", "Support\t4\t10\t80.00")
    sums = ("\t\tSubtotal\t200.00", "\t\tVAT 20%\t40.00", "\t\tTotal\t240.00")
    items = read(pdf(*HEAD, *rows, "", *sums))["line_items"]
    assert [row["tax_rate"] for row in items.value] == ["20", "20"]


def test_one_of_two_unlabelled_names_is_not_surely_the_addressee():
    names = ("Lavandine\t\tOur friendly neighbours", "26 rue des Prés\t\tOver the hill")
    page = pdf(*HEAD[2:], "", "", *names, "69100 Villeurbanne\t\tMoon", "", "", "Total\t€20.00")
    buyer = read(page)["buyer_name"]
    assert (buyer.value, buyer.status) != ("Lavandine", "confident")


def test_a_heading_that_repeats_the_fields_name_is_no_answer():
    page = pdf("Tenant\tIda Brandt", "Tenant", "", "Flat\t4b")
    fields = read(page, wanted=[WantedField(name="tenant_name")])
    assert fields["tenant_name"].value == "Ida Brandt"
