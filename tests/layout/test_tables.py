"""Item tables, and tables of any other kind."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_extractor.layout.reader import read_fields, read_known_table
from alfred_shared.contracts.fields import WantedField
from tests.layout.sketch import read, read_one, sketch, wanted
from tests.layout.typeset import typeset

TABLE = """
    Invoice 77 of 14 March 2025

    Code    Description        Qty   Unit    Price   Discount    VAT     Amount
    A-1     Copper pipe         10   m        4.00        10%    20%      {first}
    B-2     Field guide          2   pcs     15.00                5%      30.00

                                             Subtotal                     {net}
                                             VAT                           8.70
                                             Total                        {total}
"""


def table(name, **columns):
    fields = tuple(WantedField(name=column, type=kind) for column, kind in columns.items())
    return WantedField(name=name, type="table", fields=fields)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(seed=st.integers(0, 300), count=st.sampled_from([1, 2, 5, 45]))
def test_wrapped_items_are_one_row_each_on_every_page_without_headings_or_carried_sums(seed, count):
    pages, rows, total = typeset(seed, count)
    fields = read_fields(pages, wanted("line_items", "total_amount"))
    figures = ("quantity", "unit_price", "line_total")
    read_rows = [
        (row["description"], *(Decimal(row[name]) for name in figures))
        for row in fields["line_items"].value
    ]
    assert read_rows == rows
    assert fields["line_items"].status == "confident"
    assert fields["total_amount"].value == str(total)


def test_two_thousand_rows_are_all_read():
    pages, rows, _ = typeset(1, 2000)
    field = read_fields(pages, wanted("line_items"))["line_items"]
    assert (len(field.value), field.status) == (len(rows), "confident")


def test_any_printed_column_can_be_asked_for():
    items = table("positions", sku="text", unit="text", discount="number", vatRate="number")
    pages = sketch(TABLE.format(first="36.00", net="66.00", total="74.70"))
    assert read_fields(pages, [items])["positions"].value == [
        {"sku": "A-1", "unit": "m", "discount": "10", "vatRate": "20"},
        {"sku": "B-2", "unit": "pcs", "vatRate": "5"},
    ]


@pytest.mark.parametrize(
    ("first", "net", "total", "cause"),
    [
        ("36.00", "76.00", "84.70", "do not add up"),
        ("46.00", "76.00", "84.70", "In row 1, quantity times price"),
        ("36.00", "66.00", "79.70", "do not add up"),
    ],
)
def test_a_table_that_arithmetic_does_not_support_is_uncertain(first, net, total, cause):
    field = read_one(TABLE.format(first=first, net=net, total=total), "line_items")
    assert (len(field.value), field.status) == (2, "uncertain")
    assert cause in field.note


def test_rows_that_add_up_by_themselves_leave_no_adjustments():
    field = read(TABLE.format(first="36.00", net="66.00", total="74.70"), "adjustments")
    assert (field["adjustments"].value, field["adjustments"].status) == ([], "confident")


def test_learned_headings_name_columns_that_nothing_else_can():
    pages = sketch("""
        Tuote           Hinta     Määrä      Yhteensä
        Kahvi            4,00      3,00         12,00
        Tee              2,00      5,00         10,00

                         Total                  22,00
    """)
    headings = {"Tuote": "description", "Hinta": "unit_price", "Määrä": "quantity"}
    field = read_known_table(pages, wanted("line_items")[0], headings | {"Yhteensä": "line_total"})
    assert field.status == "confident"
    assert field.value[0] == {
        "description": "Kahvi",
        "quantity": "3.00",
        "unit_price": "4.00",
        "line_total": "12.00",
    }


def test_a_table_that_no_word_list_foresaw_is_found_by_its_columns_and_stays_uncertain():
    pages = sketch("""
        Date of        Observed species       Count     Date next
        visit                                           visit
        14.03.2025     Grey heron, nesting       12     01.04.2025
                       by the weir
        02.04.2025     Kingfisher                 1     01.05.2025

        Signed: A. Warden
    """)
    field = read_fields(pages, [table("visits", date="date", species="text", count="number")])
    assert field["visits"].status == "uncertain"
    assert field["visits"].value == [
        {"date": "2025-03-14", "species": "Grey heron, nesting by the weir", "count": "12"},
        {"date": "2025-04-02", "species": "Kingfisher", "count": "1"},
    ]
