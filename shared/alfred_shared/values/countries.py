"""Countries, as ISO 3166-1 codes."""

from functools import cache

from alfred_shared.text.normalise import compact
from alfred_shared.values.locales import language, name_languages

_OTHER_NAMES = {
    name: code
    for code, names in {
        "US": "unitedstatesofamerica vereinigtestaatenvonamerika",
        "GB": "uk greatbritain grossbritannien england scotland wales northernireland",
        "DE": "d brd bundesrepublikdeutschland federalrepublicofgermany",
        "NL": "holland thenetherlands",
        "CZ": "czechrepublic tschechischerepublik",
        "TR": "turkey",
        "HK": "hongkong",
    }.items()
    for name in names.split()
}
# CLDR lists these beside the countries: unions, reserved codes and test regions.
_NO_COUNTRIES = frozenset({"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"})


def parse_country(text: str, locale: str | None = None, *, letters: int = 2) -> str | None:
    """The two- or three-letter code for a country's name or code."""
    key = compact(text)
    code = _OTHER_NAMES.get(key) or _codes().get(key.upper())
    for name in () if code else name_languages(locale):
        if code := _names(name).get(key):
            break
    return _three_letters().get(code) if code and letters == 3 else code


@cache
def _names(code: str) -> dict[str, str]:
    return {
        compact(name): territory
        for territory, name in language(code).territories.items()
        if territory.isalpha() and territory not in _NO_COUNTRIES
    }


@cache
def _three_letters() -> dict[str, str]:
    from babel.core import get_global

    return {
        codes[0]: alias
        for alias, codes in get_global("territory_aliases").items()
        if len(alias) == 3 and alias.isalpha() and len(codes) == 1 and alias not in _WITHDRAWN
    }


_WITHDRAWN = frozenset({"BUR", "DDR", "FXX", "TMP", "YMD", "ZAR", "ROM", "QUU"})


@cache
def _codes() -> dict[str, str]:
    long_codes = {alias: code for code, alias in _three_letters().items()}
    return long_codes | {code: code for code in _names("en").values()}
