"""The words in `words/`, and the terms that a text's words become.

A line of a `.txt` file is one concept:

    name: English synonyms | German words > close concepts ~ loosely related concepts

A word may stand in several lines. Nouns are given in the singular and verbs in the infinitive.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from alfred_operator.routing import morphology
from alfred_operator.routing.morphology import fold, stem, words_of

Language = Literal["en", "de"]
Keys = Mapping[str, float]
"""Spellings and `#concepts`, each with how fully it stands for a term."""

_WORDS = Path(__file__).with_name("words")
_LINE = re.compile(r"(\S+):([^|>~]*)\|?([^>~]*)>?([^~]*)~?(.*)")
_SYNONYM, _CLOSE, _LOOSE = 0.9, 0.65, 0.4
_SAME_STEM = 0.87
_PART_OF_PHRASE = 0.6
_TELLING_STEM = 5
_LONGEST_PHRASE = 4
_CACHED_WORDS = 50_000


@dataclass(frozen=True, eq=False)
class Term:
    """A word or a set phrase."""

    lemma: str
    keys: Keys
    """What it is found by, in a spec."""
    wide: Keys
    """What it looks for, in an intent: related concepts too."""
    concepts: frozenset[str] = frozenset()
    actions: Mapping[str, float] = field(default_factory=dict)
    """As a verb, the kinds of operation that it calls for."""
    generic: bool = False
    """As a verb, it says no more than its `actions`."""
    noun: bool = False
    known: bool = False

    def likeness(self, other: "Term") -> float:
        if self.wide.keys().isdisjoint(other.keys):
            return 0.0
        shared = self.wide.keys() & other.keys.keys()
        return max(self.wide[key] * other.keys[key] for key in shared)


@dataclass(frozen=True)
class Grammar:
    determiners: frozenset[str]
    prepositions: frozenset[str]
    questions: frozenset[str]
    fillers: frozenset[str]
    negations: frozenset[str]
    joiners: frozenset[str]
    asides: frozenset[str]
    plurals: frozenset[str]
    times: frozenset[str]
    possessives: frozenset[str]
    indefinites: frozenset[str]
    who: frozenset[str]
    namers: frozenset[str]
    light_verbs: frozenset[str]
    directions: frozenset[str]
    pronouns: frozenset[str]
    modals: frozenset[str]
    speakers: frozenset[str]
    conditions: frozenset[str]
    changes: frozenset[str]
    """They make a remark a request to update: "her address is now …"."""
    empty: frozenset[str]
    """All words that name nothing."""


@dataclass
class _Entry:
    concepts: list[str] = field(default_factory=list)
    actions: dict[str, float] = field(default_factory=dict)
    generic: bool = False
    noun: bool = False


class Lexicon:
    def __init__(self) -> None:
        self._entries: dict[Language, dict[str, _Entry]] = {"en": {}, "de": {}}
        self._related: dict[str, dict[str, float]] = {}
        self._phrases: dict[tuple[str, ...], tuple[Language, str]] = {}
        for path in sorted(_WORDS.glob("*.txt")):
            self._read(path)
        english = self._entries["en"]
        self._run_together = {each.replace(" ", ""): each for each in english if " " in each}
        self._by_stem = {stem(each): each for each in english if len(stem(each)) >= _TELLING_STEM}
        self._openings = {phrase[:2] for phrase in self._phrases}
        grammar = tomllib.loads(fold((_WORDS / "grammar.toml").read_text("utf-8")))
        self._irregular: dict[str, str] = grammar["irregular"]
        self._as_verb: dict[str, str] = grammar["as_verb"]
        self.grammar = {language: _grammar(grammar[language]) for language in self._entries}
        self.word = lru_cache(_CACHED_WORDS)(self._word)
        self._term = cache(self._known_term)

    def phrase(self, words: Sequence[str], start: int) -> tuple[Term, int] | None:
        """The longest set phrase that begins at `start`, and its length."""
        if start + 1 >= len(words):
            return None
        if (stem(words[start]), stem(words[start + 1])) not in self._openings:
            return None
        stems = tuple(map(stem, words[start : start + _LONGEST_PHRASE]))
        for length in range(len(stems), 1, -1):
            if found := self._phrases.get(stems[:length]):
                return self._term(*found), length
        return None

    def verb(self, word: str, language: Language, particle: str = "") -> Term | None:
        """`word` as an order, with the particle that was split from it: leg … an, turn … off."""
        if language == "en":
            forms = [f"{self._as_verb.get(word, word)} {particle}".strip()]
        else:
            infinitives = morphology.infinitives(self._irregular.get(word, word))
            forms = [particle + infinitive for infinitive in infinitives]
        entries = self._entries[language]
        form = next((form for form in forms if form in entries and entries[form].actions), None)
        return self._term(language, form) if form else None

    def concept(self, name: str) -> Term:
        return self._term("en", name.replace("_", " "))

    def knows(self, word: str, language: Language) -> bool:
        return self._base(word, language) is not None

    def _word(self, word: str, language: Language) -> tuple[Term, ...]:
        """One term, or one for each part of a compound. Either language may borrow."""
        languages: tuple[Language, ...] = ("en", "de") if language == "en" else ("de", "en")
        for each in languages:
            if base := self._base(word, each):
                return (self._term(each, base),)
        if joined := self._run_together.get(word):
            return (self._term("en", joined),)
        if word.startswith("new") and self._base(word.removeprefix("new"), "en"):
            return (self.concept("new"), *self.word(word.removeprefix("new"), "en"))
        for each in languages:
            if parts := self._parts(word, each, partly=each == language == "de"):
                return parts
        return self._linked_parts(word) or (self._unknown_term(word, language),)

    def _linked_parts(self, word: str) -> tuple[Term, ...]:
        """As in `sendtoclient`."""
        for first, last in morphology.linked_splits(word):
            if self._base(first, "en") and self._base(last, "en"):
                return (*self.word(first, "en"), *self.word(last, "en"))
        return ()

    def _unknown_term(self, word: str, language: Language) -> Term:
        """It may share a stem with a known word or be a loan word."""
        lemma = morphology.singular(word)
        spellings = morphology.english_spellings(word) if language == "de" else [word]
        keys = {lemma: 1.0} | {f"~{stem(spelling)}": _SAME_STEM for spelling in spellings}
        wide = dict(keys)
        for spelling in spellings:
            if relative := self._by_stem.get(stem(spelling)):
                _raise(keys, self._term("en", relative).keys, _SAME_STEM)
                _raise(wide, self._term("en", relative).wide, _SAME_STEM)
        return Term(lemma, keys, wide)

    def _parts(self, word: str, language: Language, *, partly: bool) -> tuple[Term, ...]:
        """With `partly`, one part may be unknown, as German coins compounds freely."""
        for modifier, head in morphology.splits(word, language):
            if not (last := self._base(head, language)):
                continue
            bases = (self._base(form, language) or self._base(form, "en") for form in modifier)
            if first := next(filter(None, bases), None):
                return (*self.word(first, language), self._term(language, last))
            if firsts := self._parts(modifier[-1], language, partly=False):
                return (*firsts, self._term(language, last))
        for modifier, head in morphology.splits(word, language) if partly else ():
            if len(head) > morphology.SHORTEST_PART and (last := self._base(head, language)):
                return (self._term(language, last),)
            if len(modifier[0]) > 5 and (first := self._base(modifier[-1], language)):
                return (self._term(language, first), *self.word(head, language))
        return ()

    def _base(self, word: str, language: Language) -> str | None:
        entries = self._entries[language]
        if word in entries:
            return word
        forms = morphology.base_forms(self._irregular.get(word, word), language)
        return next((form for form in forms if form in entries), None)

    def _known_term(self, language: Language, base: str) -> Term:
        entry = self._entries[language][base]
        keys, wide = {base: 1.0}, {base: 1.0}
        for part in self._content_words(base, language):
            _raise(keys, part.keys, _PART_OF_PHRASE)
            _raise(wide, part.keys, _PART_OF_PHRASE * _SYNONYM)
        if " " not in base and language == "en":
            keys[f"~{stem(base)}"] = wide[f"~{stem(base)}"] = _SAME_STEM
        for concept in entry.concepts:
            keys[f"#{concept}"] = 1.0
            _raise(wide, {f"#{concept}": _SYNONYM, concept.replace("_", " "): _SYNONYM}, 1)
            _raise(wide, self._related[concept], 1)
        concepts = frozenset(entry.concepts)
        return Term(base, keys, wide, concepts, entry.actions, entry.generic, entry.noun, True)

    def _content_words(self, phrase: str, language: Language) -> Iterator[Term]:
        for word in phrase.split() if " " in phrase else ():
            if word not in self.grammar[language].empty:
                yield from self.word(word, language)

    def _read(self, path: Path) -> None:
        actions: dict[str, float] = {}
        for line in fold(path.read_text("utf-8")).splitlines():
            if line.startswith("["):
                pairs = (pair.partition("=") for pair in line.strip("[]").split())
                actions = {kind: float(weight or 1) for kind, _, weight in pairs}
            elif found := _LINE.fullmatch(line):
                self._add(actions, found[1], *map(_listed, found.groups()[1:]))

    def _add(self, actions: dict[str, float], name: str, *lists: list[str]) -> None:
        english, german, close, loose = lists
        if name != "-":
            english.append(name.replace("_", " "))
            related = self._related.setdefault(name, {})
            for others, weight in ((loose, _LOOSE), (close, _CLOSE)):
                related |= {key: weight for other in others for key in (other, f"#{other}")}
        spellings: dict[Language, list[str]] = {"en": english, "de": german}
        for language, words in spellings.items():
            for word in words:
                entry = self._entries[language].setdefault(word, _Entry())
                entry.concepts += [name] if name != "-" else []
                entry.generic |= name == "-"
                entry.noun |= not actions
                _raise(entry.actions, actions, 1)
                if " " in word:
                    self._phrases[tuple(map(stem, word.split()))] = (language, word)


@cache
def lexicon() -> Lexicon:
    return Lexicon()


@lru_cache(20_000)
def terms_of(text: str) -> tuple[Term, ...]:
    """Of a name or a text in a spec."""
    words, known = words_of(text), lexicon()
    german, english = known.grammar["de"].empty, known.grammar["en"].empty
    is_german = len(german.intersection(words)) > len(english.intersection(words))
    language: Language = "de" if is_german else "en"
    empty = german if is_german else english
    terms: list[Term] = []
    place = 0
    while place < len(words):
        word, length = words[place], 1
        if phrase := known.phrase(words, place):
            terms.append(phrase[0])
            length = phrase[1]
        elif word == "me" or (word not in empty and len(word) > 1):
            terms += known.word(word, language)
        place += length
    return tuple(terms)


def _grammar(table: dict[str, str]) -> Grammar:
    sets = {name: frozenset(words.split()) for name, words in table.items()}
    classes = ("determiners", "prepositions", "questions", "fillers", "negations", "asides")
    return Grammar(**sets, empty=frozenset().union(*(sets[name] for name in classes)))


def _listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _raise(weights: dict[str, float], more: Keys, factor: float) -> None:
    for key, weight in more.items():
        weights[key] = max(weights.get(key, 0.0), weight * factor)
