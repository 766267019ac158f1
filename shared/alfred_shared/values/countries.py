"""Countries, as ISO 3166-1 codes."""

from functools import cache, lru_cache

from alfred_shared.text.normalise import compact
from alfred_shared.text.vocabulary import read_entries
from alfred_shared.values.locales import find_locale

_Codes = list[str]
"""The two-letter code, then the three-letter code if there is one."""


def parse_country(text: str, locale: str | None = None, *, letters: int = 2) -> str | None:
    """Return the two- or three-letter code for a country's name or code."""
    key = compact(text)
    codes = _by_code().get(key) or _by_name().get(key) or _by_local_name(locale).get(key, [])
    return next((code for code in codes if len(code) == letters), None)


def is_country_name(text: str) -> bool:
    """Return whether the text is a country's name. A bare code does not count."""
    return compact(text) in _by_name()


@cache
def _by_name() -> dict[str, _Codes]:
    entries = read_entries(__package__, "countries.txt")
    return {
        "".join(filter(str.isalpha, name)): codes
        for entry in entries
        for codes in [(entry.terms or "").upper().split()]
        for name in entry.exact_spellings
    }


@cache
def _by_code() -> dict[str, _Codes]:
    by_code = {code.lower(): codes for codes in _by_name().values() for code in codes}
    return by_code | {"d": by_code["de"]}


@lru_cache(maxsize=64)
def _by_local_name(locale: str | None) -> dict[str, _Codes]:
    names = known.territories if (known := find_locale(locale)) else {}
    return {compact(name): _by_code().get(code.lower(), []) for code, name in names.items()}
