"""Case folding, accent folding and word splitting.

Stored keys are computed with `plain` and `compact`, so their results must not change.
"""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_LOOKALIKES = {"°": "o", "º": "o", "ß": "s", "№": "#", "’": "'", "−": "-", "–": "-", "：": ":"}
_CAMEL_BOUNDARY = re.compile(
    r"(?<=[^\W\d_A-ZÄÖÜ])(?=[A-ZÄÖÜ])"
    # After an acronym, but not before its plural s: `VATId`, `URLs`.
    r"|(?<=[A-ZÄÖÜ])(?=[A-ZÄÖÜ](?!s(?![a-z]))[a-zäöüß])"
    r"|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])"
)


class _BaseLetters(dict[int, str]):
    """A `str.translate` table from each character to one lower-case character without accents."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        self[code] = _LOOKALIKES.get(letter) or unicodedata.normalize("NFD", letter.lower())[0]
        return self[code]


_BASE_LETTERS = _BaseLetters()


def fold(text: str, *, keep_offsets: bool = False) -> str:
    """Return the text in lower case and without accents: `Größe Café` is `groesse cafe`.

    With `keep_offsets`, each character becomes exactly one: `grose cafe`.
    """
    if text.isascii():
        return text.lower()
    if keep_offsets:
        return text.translate(_BASE_LETTERS)
    text = unicodedata.normalize("NFKC", text).casefold()
    text = text.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
    text = unicodedata.normalize("NFKD", text)
    for mark in filter(unicodedata.combining, set(text)):
        text = text.replace(mark, "")
    return text


def plain(text: str) -> str:
    """Return the folded words of letters and digits, without dots and joined by spaces."""
    return " ".join(_WORD.findall(fold(text).replace(".", "")))


def compact(text: str) -> str:
    """Return the folded letters and digits alone."""
    return plain(text).replace(" ", "")


def split_camel_case(text: str) -> str:
    """Return the text with spaces between its words and digits: `vatId2` is `vat Id 2`."""
    return _CAMEL_BOUNDARY.sub(" ", text)


def words_of(text: str) -> list[str]:
    """Return the folded words without digits, also those inside `camelCase` and `snake_case`."""
    return _LETTERS.findall(fold(split_camel_case(text)))
