"""Separators, signs and the order of day and month are decided for each document."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_extractor.layout.document import Layout
from tests.layout.sketch import read_one, sketch


def figures(text):
    layout = Layout(sketch(text))
    return [str(figure.value) for row in layout.rows for figure in layout.figures(row)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("48,90 €", ["48.90"]),
        ("EUR 1.250,00", ["1250.00"]),
        ("$1,250.00", ["1250.00"]),
        ("CHF 1'250.00", ["1250.00"]),
        ("1 250,00 €", ["1250.00"]),
        ("₹ 1,32,160.00", ["132160.00"]),
        ("360,- €", ["360.00"]),
        ("-12,50", ["-12.50"]),
        ("12,50-", ["-12.50"]),
        ("-$12.50", ["-12.50"]),
        ("€ -12,50", ["-12.50"]),
        ("- 12,50 €", ["-12.50"]),
        ("($12.50)", ["-12.50"]),
        ("$(12.50)", ["-12.50"]),
        ("12.50 CR", ["-12.50"]),
        ("Delivery - 12.50", ["12.50"]),
        ("VAT (20%)", ["20"]),
        ("RM5.90SR", ["5.90"]),
        ("AB-12 at 10:35 on 12.04.2025", []),
    ],
)
def test_a_figure_is_read_with_its_sign_and_codes_times_and_dates_are_no_figures(text, values):
    assert figures(text) == values


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    cents=st.integers(1, 10**10),
    marks=st.sampled_from([(".", ","), (",", "."), ("'", "."), (" ", ","), ("", ","), ("", ".")]),
)
def test_a_total_comes_back_the_same_in_every_style(cents, marks):
    total = Decimal(cents).scaleb(-2)
    written = f"{total:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    field = read_one(f"Invoice total    {written} EUR", "total_amount")
    assert (field.value, field.status) == (str(total), "confident")


@pytest.mark.parametrize(
    ("other_line", "locale", "value", "status"),
    [
        ("", None, "1250", "uncertain"),
        ("Fee    48,90", None, "1250", "confident"),
        ("Fee    48.90", None, "1.250", "confident"),
        ("", "de-DE", "1250", "confident"),
        ("Fee    48.90", "de-DE", "1.250", "confident"),
    ],
)
def test_a_bare_mark_is_settled_by_the_document_then_the_locale_or_stays_uncertain(
    other_line, locale, value, status
):
    field = read_one(f"Weight:  1.250\n\n\n{other_line}", "weight:number", locale=locale)
    assert (field.value, field.status) == (value, status)


@pytest.mark.parametrize(
    ("other_line", "locale", "value", "note"),
    [
        ("Springfield, IL 62704", None, "2025-04-05", "month first, going by its addresses"),
        ("Leeds LS1 5AB", None, "2025-05-04", "day first, going by its addresses"),
        ("Leeds LS1 5AB  Due date: 05/24/2025", None, "2025-04-05", "its other dates"),
        ("", "en-US", "2025-04-05", "the configured locale"),
        ("", "en-GB", "2025-05-04", "the configured locale"),
    ],
)
def test_the_order_of_day_and_month_comes_from_evidence_and_is_noted(
    other_line, locale, value, note
):
    field = read_one(f"Invoice date: 04/05/2025\n\n{other_line}", "invoice_date", locale=locale)
    assert (field.value, field.status) == (value, "confident")
    assert note in field.note


@pytest.mark.parametrize("other_line", ["", "Springfield, IL 62704    Leeds LS1 5AB"])
def test_without_clear_evidence_of_its_order_a_date_is_uncertain(other_line):
    field = read_one(f"Invoice date: 04/05/2025\n\n{other_line}", "invoice_date")
    assert field.status == "uncertain"
    assert "day or the month" in field.note


@pytest.mark.parametrize(
    ("other_line", "value", "status"),
    [
        ("", "USD", "uncertain"),
        ("Springfield, IL 62704", "USD", "confident"),
        ("Toronto ON M5V 2T6", "CAD", "confident"),
        ("All amounts in NZD", "NZD", "confident"),
    ],
)
def test_a_dollar_sign_needs_a_country_or_a_code(other_line, value, status):
    field = read_one(f"{other_line}\n\nInvoice total    $12.00", "currency")
    assert (field.value, field.status) == (value, status)


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("Grand total   1O.O5", "total_amount", "10.05"),
        ("Grand total   12. 70", "total_amount", "12.70"),
        ("GRAND T0TAL   12.70", "total_amount", "12.70"),
        ("Date: 22/03/201814:22", "invoice_date", "2018-03-22"),
    ],
)
def test_the_usual_slips_of_ocr_are_mended(text, name, value):
    assert read_one(text, name, ocr=True).value == value
