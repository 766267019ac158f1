"""Account and tax numbers. Each parser gives the compact form, or None if a check fails."""

import re

_BIC = re.compile(r"[A-Z]{6}[A-Z0-9]{2}([A-Z0-9]{3})?")
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_VAT_ID = re.compile(r"[A-Z]{2}[A-Z0-9+*]{2,16}")


def compact_id(text: str) -> str:
    """Return the id in upper case, without the spaces, dots and dashes that group it."""
    return re.sub(r"[\s.\-]", "", text).upper()


def parse_iban(text: str) -> str | None:
    """Return the compact IBAN if its format and check digits are right. The bank is not checked."""
    number = compact_id(text)
    if not _IBAN.fullmatch(number):
        return None
    from stdnum import iban

    return number if iban.is_valid(number, check_country=False) else None


def parse_vat_id(text: str) -> str | None:
    """Return a VAT id that has its country prefix and passes that country's check."""
    number = compact_id(text)
    if not _VAT_ID.fullmatch(number):
        return None
    from stdnum import vatin

    return number if vatin.is_valid(number) else None


def parse_bic(text: str) -> str | None:
    number = compact_id(text)
    if not _BIC.fullmatch(number):
        return None
    from stdnum import bic

    return number if bic.is_valid(number) else None
