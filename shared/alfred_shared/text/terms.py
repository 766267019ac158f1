"""Names as sets of terms, so that `Rechnungsnr.` and `invoiceNumber` compare equal."""

import re
from functools import cache, lru_cache

from alfred_shared.text.morphology import base_forms, split_compound
from alfred_shared.text.normalise import compact, plain, split_camel_case
from alfred_shared.text.vocabulary import vocabulary

Terms = frozenset[str]

MAX_CHARACTERS = 200
_LONGEST_PHRASE = 4
_SHORT_PARTS = frozenset({"nr", "id", "no"})
_ENDINGS = "*"
_ALONE = {"from": "from", "von": "from", "to": "to", "an": "to", "tag": "label"}
_ALONE |= dict.fromkeys(("zzglmwst", "zzglust"), "tax")
"""As a whole name these mean something else than inside one."""
_DATE_IF_LAST = frozenset({"at", "on", "am"})
_RATE = re.compile(r"(?<=\s)\(?\d{1,2}(?:[.,]\d+)? ?%")
"""The rate in a label such as `VAT 19 %` is no part of its name."""
_BOUND = re.compile(r"(?:(?<=[a-z])(?=[A-Z])|[ _-])(?i:(from|von)|to|till|through)$")
_SHORTENED = re.compile(r"[^\W\d_]{4,}(?=\.(?![a-z]))")
_INFLECTED = re.compile(r"\w{3,}(?:t|ig|ich)e[rsnm]?|\w{4,}(?:ed|ing)|\w{5,}[en]")
"""Only these words are stemmed: `seller` is no form of `sell`."""
_SIGNS = str.maketrans({"#": " number ", "%": " percent ", ".": " ", "°": " "})


@cache
def _endings() -> list[str]:
    return next(e.exact_spellings for e in vocabulary() if e.terms == _ENDINGS)


@cache
def _lexicon() -> dict[str, tuple[str, ...]]:
    return {
        spelling.replace(" ", ""): tuple(entry.terms.split())
        for entry in vocabulary()
        if entry.terms is not None and entry.terms != _ENDINGS
        for spelling in entry.exact_spellings
    }


def _known(word: str) -> tuple[str, ...] | None:
    found = _lexicon().get(word)
    if found is None and len(word) > 3 and word.endswith("s"):
        return _lexicon().get(word[:-1]) or None
    return found


@lru_cache(maxsize=8192)
def _compound(word: str) -> tuple[str, ...]:
    """Return the terms of a word that is made wholly of known words."""

    def known(part: str) -> str | None:
        counts = len(part) > 2 or (part in _SHORT_PARTS and word.endswith(part))
        return part if counts and _lexicon().get(part) else None

    return tuple(term for part in split_compound(word, known, 2) for term in _lexicon()[part])


def _word_terms(word: str) -> tuple[str, ...]:
    if terms := _compound(word):
        return terms
    if _INFLECTED.fullmatch(word):
        lookup = _known if word.endswith(("ed", "ing")) else _compound
        for form in (*base_forms(word, "en"), *base_forms(word, "de", verbs=False)):
            if len(form) > 3 and (of_stem := lookup(form)):
                return of_stem
    for ending in _endings():
        if word.endswith(ending) and len(start := word.removesuffix(ending)) > 3:
            return (start.removesuffix("s"), *_lexicon()[ending])
    return (word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word,)


def _written_out(shortened: re.Match[str]) -> str:
    """Expand an unknown abbreviation such as `Kostenst.` to the shortest word that it begins."""
    start = compact(shortened[0])
    if _compound(start):
        return shortened[0]
    longer = (word for word in _lexicon() if word.startswith(start))
    return min(longer, key=len, default=shortened[0])


def as_bound(name: str) -> str:
    """Return a date's name with a last `from` or `to` replaced by `start` or `end`."""
    bound = _BOUND.search(name)
    if bound is None or terms_of(name) != terms_of(name[: bound.start()]):
        return name
    return f"{name[: bound.start()]} {'start' if bound[1] else 'end'}"


@lru_cache(maxsize=16384)
def terms_of(name: str) -> Terms:
    """Return the terms of a name. A word that the vocabulary lacks is its own term."""
    return frozenset(terms_in_order(name))


@lru_cache(maxsize=16384)
def terms_in_order(name: str) -> tuple[str, ...]:
    """Return the terms of a name in order. In English and German, the last one is the head."""
    text = _RATE.sub("", name[:MAX_CHARACTERS])
    if text.count(" ") < _LONGEST_PHRASE - 2:  # In a sentence, a full stop shortens nothing.
        text = _SHORTENED.sub(_written_out, text)
    words = plain(split_camel_case(text).translate(_SIGNS)).split()
    if alone := _ALONE.get("".join(words)):
        return (alone,)
    terms: list[str] = []
    while words:
        for length in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
            found = _known("".join(words[:length]))
            if found or (found is not None and length == 1):
                break
        if length == 1 and words[0] in _DATE_IF_LAST and len(words) > 1:
            found = ()
        terms += _word_terms(words[0]) if found is None else found
        words = words[length:]
    return tuple(terms)
