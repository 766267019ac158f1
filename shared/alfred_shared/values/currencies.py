"""Currencies, as ISO 4217 codes."""

import re
from functools import cache

from alfred_shared.text.normalise import compact
from alfred_shared.values.locales import find_locale, language, name_languages

_CODES = frozenset(
    re.findall(
        r"\w+",
        """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN
        BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP
        GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES
        KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR
        MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB
        RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD
        TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG""",
    )
)
_MINOR_DIGITS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF"), 0),
    **dict.fromkeys(("UGX", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3),
}
_SIGNS = {
    sign: tuple(codes.split())
    for signs, codes in (
        ("€ euro euros", "EUR"),
        ("£ £gb gb£ sterling pound pounds pfund", "GBP"),
        ("us$ $us us", "USD"),
        ("$ dollar dollars", "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD"),
        ("c$ ca$ can$ $ca", "CAD"),
        ("a$ au$ $au", "AUD"),
        ("nz$", "NZD"),
        ("s$", "SGD"),
        ("hk$", "HKD"),
        ("mx$", "MXN"),
        ("r$", "BRL"),
        ("fr sfr franken", "CHF"),
        ("¥ ￥", "JPY CNY"),
        ("円 yen jp¥", "JPY"),
        ("元 yuan rmb cn¥", "CNY"),
        ("₹", "INR"),
        ("rs rupees", "INR PKR LKR NPR"),
        ("kr kronen", "SEK NOK DKK ISK"),
        ("zł", "PLN"),
        ("kč", "CZK"),
        ("ft", "HUF"),
        ("rm", "MYR"),
        ("rp", "IDR"),
        ("₩", "KRW"),
        ("₺", "TRY"),
        ("₽", "RUB"),
        ("₪", "ILS"),
        ("₴", "UAH"),
        ("฿", "THB"),
        ("₫", "VND"),
        ("₱", "PHP"),
        ("₦", "NGN"),
        ("ksh", "KES"),
        ("s/", "PEN"),
    )
    for sign in signs.split()
}
_COMMON_CODES = frozenset(code for codes in _SIGNS.values() for code in codes)
_ALSO_WORDS = frozenset({"TRY", "PHP", "RUB", "COP", "ARS"})
CURRENCY_PATTERN = r"[{}]|(?<![^\W\d])(?:{}|RM|[Ee]uros?|EURO|[Dd]ollars?)(?![^\W\d])".format(
    "".join(sign for sign in _SIGNS if len(sign) == 1 and not sign.isalpha()),
    "|".join(sorted(_COMMON_CODES - _ALSO_WORDS)),
)
"""A regular expression for the signs, codes and names that mean a currency in running text."""


def is_currency(code: str) -> bool:
    return code in _CODES


def minor_digits(code: str | None) -> int:
    """Return how many decimal places the currency's smallest unit has."""
    return _MINOR_DIGITS.get(code or "", 2)


def _candidates(mark: str) -> tuple[str, ...]:
    """Return the currencies that a mark can mean. `all` and `top` are words, not codes."""
    if mark in _CODES or mark.upper() in _COMMON_CODES:
        return (mark.upper(),)
    return _SIGNS.get(mark.lower().rstrip("."), ())


def names_currency(text: str) -> bool:
    """Return whether the text has only signs and codes of currencies."""
    return all(_candidates(mark) for mark in text.split())


def currency_in(text: str, locale: str | None = None) -> tuple[str, ...]:
    """Return the currencies that the sign or code beside an amount can mean, most usual first."""
    found = [
        codes for mark in re.findall(r"[^\d\s.,'’()+\-−]+", text) if (codes := _candidates(mark))
    ]
    if not found:
        return ()
    shared = tuple(code for code in found[0] if all(code in codes for codes in found))
    codes = shared or tuple(dict.fromkeys(code for codes in found for code in codes))
    if len(shared) > 1 and (known := find_locale(locale)) and known.territory:
        from babel.numbers import get_territory_currencies

        return tuple(c for c in get_territory_currencies(known.territory) if c in codes) or codes
    return codes


def parse_currency(text: str, locale: str | None = None) -> str | None:
    """Return the code for a code, sign or name. None if unknown or ambiguous, as `$` is."""
    text = text.strip()
    if text.upper() in _CODES:
        return text.upper()
    if not names_currency(text):
        for code in name_languages(locale):
            if named := _names(code).get(compact(text)):
                return named
    codes = currency_in(text, locale) if names_currency(re.sub(r"[()]", " ", text)) else ()
    return codes[0] if len(codes) == 1 else None


@cache
def _names(code: str) -> dict[str, str]:
    from babel.numbers import get_currency_name

    names = {"poundsterling": "GBP", "poundssterling": "GBP", "pfundsterling": "GBP"}
    for currency in sorted(_CODES):
        for count in (None, 1, 2):
            names[compact(get_currency_name(currency, count, language(code)))] = currency
    return names
