"""Parsers for values as people write them. An ambiguous value gives both readings."""

from alfred_shared.values.booleans import parse_boolean
from alfred_shared.values.countries import parse_country
from alfred_shared.values.currencies import (
    currency_in,
    is_currency,
    minor_digits,
    parse_currency,
)
from alfred_shared.values.dates import (
    DateOrder,
    Day,
    date_order,
    find_dates,
    parse_date,
    parse_moment,
)
from alfred_shared.values.ids import compact_id, parse_bic, parse_iban, parse_vat_id
from alfred_shared.values.numbers import (
    Number,
    Separator,
    decimal_separator,
    parse_number,
    plain_decimal,
    to_decimal,
)
from alfred_shared.values.payment_terms import payment_days

__all__ = [
    "DateOrder",
    "Day",
    "Number",
    "Separator",
    "compact_id",
    "currency_in",
    "date_order",
    "decimal_separator",
    "find_dates",
    "is_currency",
    "minor_digits",
    "parse_bic",
    "parse_boolean",
    "parse_country",
    "parse_currency",
    "parse_date",
    "parse_iban",
    "parse_moment",
    "parse_number",
    "parse_vat_id",
    "payment_days",
    "plain_decimal",
    "to_decimal",
]
