"""Stemming, inflection and compound splitting for English and German."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

SHORTEST_PART = 3
_LONGEST_COMPOUND = 48
_LINKING_LETTERS = ("", "s", "n", "en", "es")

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


@lru_cache(50_000)
def stem(word: str) -> str:
    """Return the word without an English inflection or derivation suffix."""
    return word if word.endswith("ss") else _ENDING.sub("", word)


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes")):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) or len(word) < 4 else word.removesuffix("s")


def base_forms(word: str, language: str, *, verbs: bool = True) -> Iterator[str]:
    """Yield the word and the forms that it may be inflected from. Not all of them exist."""
    yield word
    yield from _english_forms(word) if language == "en" else _german_forms(word)
    if language == "de" and verbs:
        yield from infinitives(word)
        if "ung" in word:
            yield from infinitives(re.sub(r"ung(en|s)?$", "", word))


def infinitives(word: str) -> Iterator[str]:
    """Yield the possible infinitives of a German verb form: buchst, gebucht, einzubuchen."""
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


def splits(word: str, shortest: int) -> Iterator[tuple[str, str]]:
    """Yield each modifier and head of at least `shortest` letters, the longest head first."""
    for cut in range(shortest, len(word) - shortest + 1) if len(word) < _LONGEST_COMPOUND else ():
        yield word[:cut], word[cut:]


def split_compound(word: str, base: Callable[[str], str | None], shortest: int) -> list[str]:
    """Return the base forms of a compound's parts, or nothing unless `base` knows them all."""
    # For each length, the fewest parts that make up so much of the word.
    parts: dict[int, list[str]] = {0: []}
    for start in range(len(word)) if len(word) < _LONGEST_COMPOUND else ():
        for end in range(len(word), start + shortest - 1, -1) if start in parts else ():
            if found := base(word[start:end]):
                for link in _LINKING_LETTERS if len(found) >= SHORTEST_PART else ("",):
                    if word.startswith(link, end):
                        known, longer = parts.get(end + len(link)), [*parts[start], found]
                        if known is None or len(longer) < len(known):
                            parts[end + len(link)] = longer
    return parts.get(len(word), [])


def linked_splits(word: str) -> Iterator[tuple[str, str]]:
    """Yield the words around a preposition in a name such as `sendtoclient`."""
    for link in _LINK.finditer(word) if len(word) < _LONGEST_COMPOUND else ():
        yield word[: link.start()], word[link.end() :]


def english_spellings(word: str) -> list[str]:
    """Return the possible English spellings of a loan word: Ressource, Kapazität, Validierung."""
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
    if word.endswith("konten"):  # As the head of a compound, the irregular forms do not list it.
        yield word.removesuffix("en") + "o"
    for root in roots:
        if (plain := re.sub(r"([aou])e(?!.*[aou]e)", r"\1", root)) != root:
            yield plain
