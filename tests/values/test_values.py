from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from alfred_shared import values

LOCALES = ["de-DE", "de-CH", "de-AT", "en-US", "en-GB", "en-IN", "fr-FR", "nl-NL", "es-ES", "it-IT"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("48,90", "48.90"),
        ("1.250,00", "1250.00"),
        ("1,250.00", "1250.00"),
        ("1'250.00", "1250.00"),
        ("1\u202f250,00 €", "1250.00"),
        ("1.234.567", "1234567"),
        ("12,34,567.50", "1234567.50"),
        ("0.125", "0.125"),
        ("(£1,250.75)", "-1250.75"),
        ("119,00-", "-119.00"),
        ("−5,10 EUR", "-5.10"),
        ("4.250,-", "4250.00"),
        ("Fr. 12.–", "12.00"),
        ("(19 %)", "19"),
    ],
)
def test_a_clear_spelling_needs_no_locale(text, number):
    read = values.parse_number(text)
    assert (str(read.value), read.ambiguous) == (number, False)


@pytest.mark.parametrize(
    "text", ["", "RE-12", "01.03.24", "1,2,3", "12 34", "--5", "1e5", "NaN", "5 Mio", "9" * 99]
)
def test_what_is_no_number_is_not_read_as_one(text):
    assert values.parse_number(text, units=True) is None


def test_a_bare_thousand_is_ambiguous_until_the_document_decides():
    read = values.parse_number("1.250")
    assert {read.value, read.other} == {1250, Decimal("1.25")}
    assert values.parse_number("1.250", values.decimal_separator(["48,90"])).value == 1250
    assert values.decimal_separator(["48.90"], "de-DE") == "."
    assert values.decimal_separator(["48.90", "3,10"], "de-DE") is None
    assert values.decimal_separator(["1.250"]) is None


@given(
    st.integers(-(10**11), 10**11), st.sampled_from(LOCALES), st.sampled_from(["EUR", "CHF", "GBP"])
)
def test_an_amount_written_in_any_locale_comes_back_the_same(cents, locale, currency):
    amount = Decimal(cents).scaleb(-2)
    text = format_currency(amount, currency, locale=locale.replace("-", "_"))
    assert values.parse_number(text, values.decimal_separator([text], locale)).value == amount
    assert values.currency_in(text, locale) == (currency,)


@given(
    st.dates(date(1970, 1, 1), date(2068, 12, 31)),
    st.sampled_from(LOCALES),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_a_date_written_in_any_locale_comes_back_the_same(day, locale, style):
    text = format_date(day, style, locale=locale.replace("-", "_"))
    read = values.parse_date(text, values.date_order([], locale))
    assert (read.value, read.ambiguous) == (day, False)


@given(st.text(max_size=40) | st.text("0123456789.,-/ ()'€Mai:T", max_size=24))
def test_any_text_is_read_or_refused_without_an_error(text):
    number, day = values.parse_number(text, units=True), values.parse_date(text)
    assert number is None or number.value.is_finite()
    assert day is None or 1800 <= day.value.year < 2200
    assert values.parse_moment(text) is None or day is not None


def test_the_order_of_a_date_comes_from_evidence_then_the_locale_and_is_never_assumed():
    assert values.parse_date("04/05/2025").ambiguous
    assert values.date_order(["04/05/2025"]) is None
    assert values.date_order(["04/05/2025"], "en") is None
    assert values.date_order(["04/05/2025"], "en-US") == "mdy"
    assert values.date_order(["04/05/2025", "due 17/05/2025"], "en-US") == "dmy"
    assert values.date_order(["05/17/2025", "17/05/2025"], "en-US") is None
    assert values.parse_date("04/05/2025", "mdy").value == date(2025, 4, 5)


@pytest.mark.parametrize("text", ["31.02.2024", "tomorrow", "13/13/2024", "1.2.3", "5 Marks 2024"])
def test_an_impossible_date_is_none(text):
    assert values.parse_date(text) is None


def test_dates_are_found_in_running_text():
    text = "Geliefert am 3. März 2024, zahlbar bis 02.04.24."
    assert [text[a:b] for a, b, _ in values.find_dates(text)] == ["3. März 2024", "02.04.24"]


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        (values.parse_currency, "Schweizer Franken", "CHF"),
        (values.parse_currency, "US $", "USD"),
        (values.parse_currency, "eur", "EUR"),
        (values.parse_currency, "$", None),
        (values.parse_country, "Österreich", "AT"),
        (values.parse_country, "U.S.A.", "US"),
        (values.parse_country, "Atlantis", None),
        (values.parse_boolean, " Nein ", False),
        (values.parse_boolean, "maybe", None),
        (values.parse_iban, "de89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        (values.parse_iban, "DE88 3704 0044 0532 0130 00", None),
        (values.parse_vat_id, "DE 136 695 976", "DE136695976"),
        (values.parse_vat_id, "DE136695977", None),
        (values.parse_bic, "COBA DE FF XXX", "COBADEFFXXX"),
        (values.payment_days, "Net 30", 30),
        (values.payment_days, "Zahlbar innerhalb von 14 Tagen ohne Skonto", 14),
        (values.payment_days, "10 Tage 2 % Skonto, 30 Tage netto", 30),
        (values.payment_days, "Due on receipt", 0),
        (values.payment_days, "2 % Skonto innerhalb 10 Tagen", None),
        (values.payment_days, "30 days end of month", None),
        (values.payment_days, "Direct deposit", None),
        (values.payment_days, "Direct debit", None),
        (values.payment_days, "10 days before arrival", None),
        (values.payment_days, "30 Tage nach Abnahme", None),
        (values.payment_days, "30 days after receipt of goods", None),
        (values.payment_days, "14 Tage nach Erhalt", None),
        (values.payment_days, "Due on receipt of goods", None),
        (values.payment_days, "10 business days", None),
        (values.payment_days, "30 jours le 10", None),
        (values.payment_days, "30 days from the date of invoice", 30),
        (values.payment_days, "14 Tage ab Rechnungsdatum ohne Abzug", 14),
        (values.payment_days, "Betaling binnen 14 dagen na factuurdatum", 14),
        (values.payment_days, "Paiement à 30 jours", 30),
        (values.payment_days, "Net 2 weeks", 14),
        (values.payment_days, "2/10 net 30", 30),
        (values.payment_days, "Zahlbar sofort ohne Abzug", 0),
    ],
)
def test_codes_and_terms_are_read_or_left_open(parse, text, value):
    assert parse(text) == value


def test_the_locale_tells_one_dollar_from_another():
    assert values.parse_currency("$", "en-AU") == "AUD"
    assert values.parse_currency("$", "de-DE") is None
