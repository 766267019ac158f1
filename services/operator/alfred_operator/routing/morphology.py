"""The forms that an English or German word may come from. The lexicon says which one exists."""

import re
from collections.abc import Iterator
from functools import lru_cache

SHORTEST_PART = 3
_LONGEST_COMPOUND = 48

_CAMEL_WORD = re.compile(r"[A-ZÄÖÜ]{2,}s(?![a-z])|[A-ZÄÖÜ]+(?![a-zäöüß])|[A-ZÄÖÜ]?[^\W\d_A-ZÄÖÜ]+")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ations?|ating|ated|ates?|ments?|ions?|ings?|ie[sd]|e[sdn]?|y|s)$"
)
_ENGLISH_ENDINGS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("ied", "y")),
    *(("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
)
_GERMAN_ENDINGS = ("n", "e", "s", "en", "er", "es", "em", "r", "m", "ern", "nen")
_VERB_ENDINGS = ("", "e", "en", "t", "et", "st", "est", "te", "ten", "ete", "eten", "ter", "tes")
_PARTICLE_INFIX = re.compile(r"^(an|auf|aus|ab|ein|hinzu|hoch|zurueck|frei|fest|um|zu|)(?:ge|zu)")
_LINK = re.compile(r"(?<=\w{3})(?:to|by|from|for|with|as|of)(?=\w{3})")
_LOAN_SPELLINGS = [
    (re.compile(german), english)
    for german, english in (
        *(("ier(ung(en)?|en|e|t)?$", "ation"), ("taet(en)?$", "ty"), ("ien?$", "y")),
        *(("isch(e[nrs]?)?$", "ic"), ("[kz]", "c"), ("ss", "s")),
    )
]


def fold(text: str) -> str:
    """Lower case, with umlauts as people type them on a keyboard that has none."""
    return text.casefold().replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")


def words_of(text: str) -> list[str]:
    """Also those inside `camelCase` and `snake_case`."""
    return fold(" ".join(_CAMEL_WORD.findall(text))).split()


@lru_cache(50_000)
def stem(word: str) -> str:
    return word if word.endswith("ss") else _ENDING.sub("", word)


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes")):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) or len(word) < 4 else word.removesuffix("s")


def base_forms(word: str, language: str) -> Iterator[str]:
    yield word
    yield from _english_forms(word) if language == "en" else _german_forms(word)


def infinitives(word: str) -> Iterator[str]:
    """Of a German verb form: buche, buchst, gebucht, einzubuchen."""
    for form in dict.fromkeys((word, _PARTICLE_INFIX.sub(r"\1", word))):
        for ending in _VERB_ENDINGS:
            root = form.removesuffix(ending)
            if form.endswith(ending) and len(root) >= SHORTEST_PART:
                yield root + "en"
                if root.endswith(("er", "el")):
                    yield root + "n"
                elif root.endswith("l"):
                    yield root[:-1] + "eln"
        if form.endswith(("ern", "eln")):
            yield form


def splits(word: str, language: str) -> Iterator[tuple[list[str], str]]:
    """A compound's modifier, with and without a linking s, and its head: the longest head first."""
    shortest = SHORTEST_PART if language == "de" else SHORTEST_PART + 1
    for cut in range(shortest, len(word) - shortest + 1) if len(word) < _LONGEST_COMPOUND else ():
        modifier = word[:cut]
        yield [modifier, modifier.removesuffix("s")], word[cut:]


def linked_splits(word: str) -> Iterator[tuple[str, str]]:
    """The words around a preposition, in a name that is written without spaces or capitals."""
    for link in _LINK.finditer(word) if len(word) < _LONGEST_COMPOUND else ():
        yield word[: link.start()], word[link.end() :]


def english_spellings(word: str) -> list[str]:
    """How English may write a German loan word: Ressource, Kapazität, Validierung."""
    spellings = [word]
    for german, english in _LOAN_SPELLINGS:
        spellings += [german.sub(english, each) for each in spellings if german.search(each)]
    return spellings


def _english_forms(word: str) -> Iterator[str]:
    for ending, replacement in _ENGLISH_ENDINGS:
        root = word.removesuffix(ending)
        if root != word and len(root) > 1:
            yield root + replacement
            if root[-1] == root[-2] and not replacement:
                yield root[:-1]


def _german_forms(word: str) -> Iterator[str]:
    roots = [word.removesuffix(ending) for ending in _GERMAN_ENDINGS if word.endswith(ending)]
    roots = [root for root in roots if len(root) >= SHORTEST_PART]
    yield from roots
    for root in roots:
        if (plain := re.sub(r"([aou])e(?!.*[aou]e)", r"\1", root)) != root:
            yield plain
    yield from infinitives(word)
    if "ung" in word:
        yield from infinitives(re.sub(r"ung(en|s)?$", "", word))
