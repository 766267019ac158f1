"""CLDR data through Babel, which is loaded only when a value needs it."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

NAME_LANGUAGES = ("en", "de", "fr", "nl", "es", "it")
"""The languages in which names of currencies and languages are known without a locale."""


@lru_cache(maxsize=64)
def find_locale(tag: str | None) -> "Locale | None":
    """Return the locale for `de-DE`, `de_DE` or `de`, or None if there is none."""
    if not tag:
        return None
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.strip().replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return None


@cache
def language(code: str) -> "Locale":
    from babel import Locale

    return Locale.parse(code)


def language_code(name: str) -> str | None:
    """Return the ISO 639-1 code for a language's name, such as `Deutsch`."""
    listed = (language(code).languages.items() for code in name_languages(None))
    codes = (c for each in listed for c, known in each if known.casefold() == name.casefold())
    return next((code for code in codes if len(code) == 2), None)


def name_languages(tag: str | None) -> tuple[str, ...]:
    locale = find_locale(tag)
    return (*NAME_LANGUAGES, locale.language) if locale else NAME_LANGUAGES
