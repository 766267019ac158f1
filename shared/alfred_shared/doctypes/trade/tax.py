"""The combinations of tax category, rate and country on a document, and their tax codes."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from alfred_shared.config.coding import TaxCode
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.doctypes.trade.facts import BUYER_OWES_TAX
from alfred_shared.doctypes.trade.sent import rows_in
from alfred_shared.values import compact_id, parse_country, parse_currency, to_decimal

CATEGORY_FIELDS = ("tax_category", "tax_breakdown")
COUNTRY_FIELD = "seller_country"
UNKNOWN = "unknown"
_NO_CATEGORY = "none"
_VAT_PREFIXES = {"EL": "GR", "XI": "GB", "EU": "a country outside the EU"}
_MEMBER_STATES = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"


class Combination(NamedTuple):
    category: str
    rate: Decimal
    country: str

    @property
    def key(self) -> str:
        """Memories are stored under this."""
        return f"{self.category}-{self.rate.normalize():f}-{self.country}"

    @property
    def label(self) -> str:
        category = "no category" if self.category == _NO_CATEGORY else f"category {self.category}"
        country = "an unknown country" if self.country == UNKNOWN else self.country
        return f"{self.rate.normalize():f}% with {category} from a supplier in {country}"


def seller_origin(fields: Mapping[str, Field], locale: str | None) -> str | None:
    """Return the country of the seller's VAT id, else of its address, else of its account.

    The VAT id comes first: a foreign firm that is registered here charges this country's tax.
    """
    vat, bank = (compact_id(_text(fields, name))[:2] for name in ("seller_vat_id", "iban"))
    signs = filter(None, (vat, _text(fields, COUNTRY_FIELD), bank))
    countries = (parse_country(sign, locale) for sign in signs)
    return _VAT_PREFIXES.get(vat) or next(filter(None, countries), None)


def tax_country(fields: Mapping[str, Field], home: str | None, locale: str | None) -> str:
    """Return the seller's country. With no sign of it, a foreign currency makes it `UNKNOWN`."""
    if origin := seller_origin(fields, locale):
        return origin if origin.isupper() else UNKNOWN
    from babel.numbers import get_territory_currencies

    currency = parse_currency(_text(fields, "currency"), locale)
    return home if home and currency in (None, *get_territory_currencies(home)) else UNKNOWN


def rates_in(fields: Mapping[str, Field]) -> list[Decimal]:
    """Return each tax rate that the document states."""
    tables = ("tax_breakdown", "line_items", "adjustments")
    rates = {row.get("tax_rate") for name in tables for row in rows_in(fields.get(name))}
    rates.add(to_decimal(_text(fields, "tax_rate")))
    return sorted(rate for rate in rates if rate is not None)


def combination_for(rate: Decimal, fields: Mapping[str, Field], country: str) -> Combination | None:
    """Return the combination of the lines at this rate, or None if they have several."""
    rows = fields.get("tax_breakdown", MISSING).value
    categories = {
        str(row["tax_category"])
        for row in (rows if isinstance(rows, list) else ())
        if isinstance(row, dict)
        and row.get("tax_category")
        and to_decimal(row.get("tax_rate") or 0) == rate
    }
    stated = _text(fields, "tax_category")
    if stated and (not categories or fields["tax_category"].stage == "person"):
        categories = {stated.upper()}
    if len(categories) > 1:
        return None
    return Combination(next(iter(categories), "S" if rate else _NO_CATEGORY), rate, country)


def listed_code(codes: Sequence[TaxCode], combination: Combination, home: str | None) -> Json:
    """Return the code of the first entry that fits, or None."""
    category, rate, country = combination
    regions = {country, "home" if country == home else "abroad"}
    if country != home and country in _MEMBER_STATES.split():
        regions.add("EU")
    for entry in codes:
        fits = category in entry.category if entry.category else category not in BUYER_OWES_TAX
        if fits and rate in (entry.rate or (rate,)) and not regions.isdisjoint(entry.country):
            return entry.code
    return None


def _text(fields: Mapping[str, Field], name: str) -> str:
    field = fields.get(name, MISSING)
    return "" if field.value is None or field.status == "missing" else str(field.value).strip()
