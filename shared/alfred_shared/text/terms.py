"""Names as sets of terms, so that `Rechnungsnr.` and `invoiceNumber` compare equal."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from alfred_shared.text.normalise import compact, plain

Terms = frozenset[str]

MAX_CHARACTERS = 200
_FILES = ("words.toml", "trades.toml", "choices.toml")
_LONGEST_PHRASE = 4
_LONGEST_COMPOUND = 40
_SHORT_PARTS = frozenset({"nr", "id", "no"})
_ENDINGS = "*"
_ALONE = {"from": "from", "von": "from", "to": "to", "an": "to", "tag": "label"}
_ALONE |= dict.fromkeys(("zzglmwst", "zzglust"), "tax")
"""As a whole name these mean something else than inside one."""
_DATE_IF_LAST = frozenset({"at", "on", "am"})
_INFLECTED = re.compile(r"(\w{3,}(?:t|ig|ich))e[rsnm]?|(\w{4,})(?:ed|ing)")
_RATE = re.compile(r"(?<=\s)\(?\d{1,2}(?:[.,]\d+)? ?%")
"""The rate in a label such as `VAT 19 %` is no part of its name."""
_BOUND = re.compile(r"(?:(?<=[a-z])(?=[A-Z])|[ _-])(?i:(from|von)|to|till|through)$")
_SHORTENED = re.compile(r"[^\W\d_]{4,}(?=\.(?![a-z]))")
_PLURALS = ("e", "n", "en")
_SHORTEST_STEM = 5
_JOINTS = ("", "s", "n", "en", "es")
_HUMPS = re.compile(
    r"(?<=[a-zäöüß])(?=[A-ZÄÖÜ])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])"
)
_SIGNS = str.maketrans({"#": " number ", "%": " percent ", ".": " ", "°": " "})


@cache
def _listed() -> dict[str, str]:
    listed: dict[str, str] = {}
    for file in _FILES:
        for terms, phrases in tomllib.loads((files(__package__) / file).read_text("utf-8")).items():
            listed[terms] = f"{listed[terms]},{phrases}" if terms in listed else phrases
    return listed


@cache
def _endings() -> tuple[str, ...]:
    return tuple(ending.strip() for ending in _listed()[_ENDINGS].split(","))


@cache
def _lexicon() -> dict[str, tuple[str, ...]]:
    return {
        "".join(phrase.split()) if phrase.isascii() else compact(phrase): tuple(terms.split())
        for terms, phrases in _listed().items()
        if terms != _ENDINGS
        for phrase in phrases.split(",")
    }


def _known(word: str) -> tuple[str, ...] | None:
    found = _lexicon().get(word)
    if found is None and len(word) > 3 and word.endswith("s"):
        return _lexicon().get(word[:-1]) or None
    return found


@lru_cache(maxsize=8192)
def _compound(word: str) -> tuple[str, ...] | None:
    """The terms of a word made wholly of known words, longest part first."""
    if whole := _known(word):
        return whole if len(word) > 2 or word in _SHORT_PARTS else None
    for cut in range(len(word) - 1, 2, -1):
        if head := _lexicon().get(word[:cut]):
            for joint in _JOINTS:
                rest = word[cut + len(joint) :]
                if (
                    word.startswith(joint, cut)
                    and (tail := _compound(rest) if rest else ()) is not None
                ):
                    return head + tail
    return None


def _word_terms(word: str) -> tuple[str, ...]:
    if len(word) <= _LONGEST_COMPOUND and (terms := _compound(word)):
        return terms
    if inflected := _INFLECTED.fullmatch(word):
        stem = inflected[1] or inflected[2]
        if terms := _lexicon().get(stem) or _lexicon().get(stem + "e"):
            return terms
    for plural in _PLURALS:
        stem = word.removesuffix(plural)
        if _SHORTEST_STEM <= len(stem) < len(word) <= _LONGEST_COMPOUND and (
            terms := _compound(stem)
        ):
            return terms
    for ending in _endings():
        if word.endswith(ending) and len(start := word.removesuffix(ending)) > 3:
            return (start.removesuffix("s"), *_lexicon()[ending])
    return (word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word,)


def _written_out(shortened: re.Match[str]) -> str:
    """`Kostenst.` is the shortest word that begins so, if the vocabulary lacks it."""
    start = compact(shortened[0])
    if _compound(start):
        return shortened[0]
    longer = (word for word in _lexicon() if word.startswith(start))
    return min(longer, key=len, default=shortened[0])


def as_bound(name: str) -> str:
    """For a date, a last `from` or `to` means the start or the end: `service_from`."""
    bound = _BOUND.search(name)
    if bound is None or terms_of(name) != terms_of(name[: bound.start()]):
        return name
    return f"{name[: bound.start()]} {'start' if bound[1] else 'end'}"


@lru_cache(maxsize=16384)
def terms_of(name: str) -> Terms:
    """A word that the vocabulary lacks is its own term."""
    return frozenset(terms_in_order(name))


@lru_cache(maxsize=16384)
def terms_in_order(name: str) -> tuple[str, ...]:
    """As `terms_of`. In English and German the last term says what the thing is."""
    text = _RATE.sub("", name[:MAX_CHARACTERS])
    if text.count(" ") < _LONGEST_PHRASE - 2:  # In a sentence, a full stop shortens nothing.
        text = _SHORTENED.sub(_written_out, text)
    words = plain(_HUMPS.sub(" ", text).translate(_SIGNS)).split()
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
