"""Turns the words of an intent or a spec into search terms, with the shared vocabulary."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal

from alfred_shared.text import morphology
from alfred_shared.text.morphology import stem
from alfred_shared.text.normalise import fold, words_of
from alfred_shared.text.vocabulary import Entry, items, read_table, vocabulary

Language = Literal["en", "de"]
Keys = Mapping[str, float]
"""Index keys (spellings, `~stems` and `#concepts`), each with a weight from 0 to 1."""

_SYNONYM, _CLOSE, _LOOSE = 0.9, 0.65, 0.4
_SAME_STEM = 0.87
_PART_OF_PHRASE = 0.6
_SHORTEST_STEM = 5
_LONGEST_PHRASE = 4
_CACHED_WORDS = 50_000


@dataclass(frozen=True, eq=False)
class SearchTerm:
    """A word or a set phrase."""

    lemma: str
    keys: Keys
    """The keys under which it is indexed when it occurs in a spec."""
    query_keys: Keys
    """The keys that it matches when it occurs in an intent, with related concepts."""
    concepts: frozenset[str] = frozenset()
    actions: Mapping[str, float] = field(default_factory=dict)
    """As a verb, the kinds of operation that it calls for."""
    generic: bool = False
    """Whether it is a verb such as "get", with no meaning beyond its `actions`."""
    noun: bool = False
    known: bool = False

    def likeness(self, other: "SearchTerm") -> float:
        if self.query_keys.keys().isdisjoint(other.keys):
            return 0.0
        shared = self.query_keys.keys() & other.keys.keys()
        return max(self.query_keys[key] * other.keys[key] for key in shared)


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
    makers: frozenset[str]
    directions: frozenset[str]
    pronouns: frozenset[str]
    modals: frozenset[str]
    speakers: frozenset[str]
    addresses: frozenset[str]
    """Words that make a question a request: "can you close it?"."""
    plans: frozenset[str]
    """Words that make an action a forecast: "I might close it"."""
    conditions: frozenset[str]
    changes: frozenset[str]
    """Words that turn a remark into a request to update: "her address is now …"."""
    stop_words: frozenset[str]
    """The stop words."""


class Lexicon:
    def __init__(self) -> None:
        self._entries: dict[Language, dict[str, list[Entry]]] = {"en": {}, "de": {}}
        self._by_concept: dict[str, list[Entry]] = {}
        self._phrases: dict[tuple[str, ...], tuple[Language, str]] = {}
        for entry in vocabulary():
            if entry.concept:
                self._add(entry)
        english = self._entries["en"]
        self._run_together = {each.replace(" ", ""): each for each in english if " " in each}
        self._by_stem = {key: each for each in english if len(key := stem(each)) >= _SHORTEST_STEM}
        self._openings = {phrase[:2] for phrase in self._phrases}
        grammar = read_table("alfred_shared.text", "grammar.toml")
        self._irregular = {fold(form): fold(base) for form, base in grammar["irregular"].items()}
        self._as_verb: dict[str, str] = grammar["as_verb"]
        self.grammar = {language: _grammar(grammar[language]) for language in self._entries}
        self.word = lru_cache(_CACHED_WORDS)(self._word)
        self._term = cache(self._known_term)

    def phrase(self, words: Sequence[str], start: int) -> tuple[SearchTerm, int] | None:
        """Return the longest set phrase that begins at `start`, and its length."""
        if start + 1 >= len(words):
            return None
        if (stem(words[start]), stem(words[start + 1])) not in self._openings:
            return None
        stems = tuple(map(stem, words[start : start + _LONGEST_PHRASE]))
        for length in range(len(stems), 1, -1):
            if found := self._phrases.get(stems[:length]):
                return self._term(*found), length
        return None

    def verb(self, word: str, language: Language, particle: str = "") -> SearchTerm | None:
        """Return `word` as an imperative, with its separated particle: leg … an, turn … off."""
        if language == "en":
            forms = [f"{self._as_verb.get(word, word)} {particle}".strip()]
        else:
            infinitives = morphology.infinitives(self._irregular.get(word, word))
            forms = [particle + infinitive for infinitive in infinitives]
        entries = self._entries[language]
        form = next((f for f in forms if any(entry.actions for entry in entries.get(f, ()))), None)
        return self._term(language, form) if form else None

    def concept(self, name: str) -> SearchTerm:
        return self._term("en", name.replace("_", " "))

    def knows(self, word: str, language: Language) -> bool:
        return self._base(word, language) is not None

    def _word(self, word: str, language: Language) -> tuple[SearchTerm, ...]:
        """Return one term, or one for each part of a compound. Both languages are tried."""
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

    def _linked_parts(self, word: str) -> tuple[SearchTerm, ...]:
        """Return the terms on both sides of the preposition in a name like `sendtoclient`."""
        for first, last in morphology.linked_splits(word):
            if self._base(first, "en") and self._base(last, "en"):
                return (*self.word(first, "en"), *self.word(last, "en"))
        return ()

    def _unknown_term(self, word: str, language: Language) -> SearchTerm:
        """Return a term for an unlisted word, linked by its stem or as a loan word."""
        lemma = morphology.singular(word)
        spellings = morphology.english_spellings(word) if language == "de" else [word]
        keys = {lemma: 1.0} | {f"~{stem(spelling)}": _SAME_STEM for spelling in spellings}
        query_keys = dict(keys)
        for spelling in spellings:
            if relative := self._by_stem.get(stem(spelling)):
                _keep_highest(keys, self._term("en", relative).keys, _SAME_STEM)
                _keep_highest(query_keys, self._term("en", relative).query_keys, _SAME_STEM)
        return SearchTerm(lemma, keys, query_keys)

    def _parts(self, word: str, language: Language, *, partly: bool) -> tuple[SearchTerm, ...]:
        """Return a compound's terms. With `partly`, one of its parts may be unknown."""

        def base(part: str) -> str | None:
            is_head = word.endswith(part)
            return self._base(part, language) or (None if is_head else self._base(part, "en"))

        shortest = morphology.SHORTEST_PART + (language == "en")
        if parts := morphology.split_compound(word, base, shortest):
            return tuple(term for part in parts for term in self.word(part, language))
        for modifier, head in morphology.splits(word, shortest) if partly else ():
            if len(head) > morphology.SHORTEST_PART and (last := self._base(head, language)):
                return (self._term(language, last),)
            if len(modifier) > 5 and (first := self._base(modifier.removesuffix("s"), language)):
                return (self._term(language, first), *self.word(head, language))
        return ()

    def _base(self, word: str, language: Language) -> str | None:
        entries = self._entries[language]
        if word in entries:
            return word
        forms = morphology.base_forms(self._irregular.get(word, word), language)
        return next((form for form in forms if form in entries), None)

    def _known_term(self, language: Language, base: str) -> SearchTerm:
        entries = self._entries[language][base]
        concepts = [entry.concept for entry in entries if entry.concept != "-"]
        keys, query_keys = {base: 1.0}, {base: 1.0}
        for part in self._content_words(base, language):
            _keep_highest(keys, part.keys, _PART_OF_PHRASE)
            _keep_highest(query_keys, part.keys, _PART_OF_PHRASE * _SYNONYM)
        if " " not in base and language == "en":
            keys[f"~{stem(base)}"] = query_keys[f"~{stem(base)}"] = _SAME_STEM
        for concept in concepts:
            keys[f"#{concept}"] = 1.0
            _keep_highest(
                query_keys, {f"#{concept}": _SYNONYM, concept.replace("_", " "): _SYNONYM}, 1
            )
            _keep_highest(query_keys, self._related(concept), 1)
        actions: dict[str, float] = {}
        for entry in entries:
            _keep_highest(actions, entry.actions, 1)
        generic, noun = len(concepts) < len(entries), not all(entry.actions for entry in entries)
        return SearchTerm(base, keys, query_keys, frozenset(concepts), actions, generic, noun, True)

    def _related(self, concept: str) -> Keys:
        return {
            key: weight
            for entry in self._by_concept[concept]
            for others, weight in ((entry.loose, _LOOSE), (entry.close, _CLOSE))
            for other in items(others)
            for key in (other, f"#{other}")
        }

    def _content_words(self, phrase: str, language: Language) -> Iterator[SearchTerm]:
        for word in phrase.split() if " " in phrase else ():
            if word not in self.grammar[language].stop_words:
                yield from self.word(word, language)

    def _add(self, listed: Entry) -> None:
        """Index an entry's spellings. What they mean is worked out for the few that are met."""
        name = listed.concept
        english, german = items(listed.english), items(listed.german)
        if name != "-":
            english.append(name.replace("_", " "))
            self._by_concept.setdefault(name, []).append(listed)
        spellings: dict[Language, list[str]] = {"en": english, "de": german}
        for language, words in spellings.items():
            for word in dict.fromkeys(words):
                self._entries[language].setdefault(word, []).append(listed)
                if " " in word:
                    self._phrases[tuple(map(stem, word.split()))] = (language, word)


@cache
def lexicon() -> Lexicon:
    return Lexicon()


@lru_cache(20_000)
def search_terms(text: str) -> tuple[SearchTerm, ...]:
    """Return the search terms of a name or a text in a spec."""
    words, known = words_of(text), lexicon()
    german, english = known.grammar["de"].stop_words, known.grammar["en"].stop_words
    is_german = len(german.intersection(words)) > len(english.intersection(words))
    language: Language = "de" if is_german else "en"
    stop_words = german if is_german else english
    terms: list[SearchTerm] = []
    position = 0
    while position < len(words):
        word, length = words[position], 1
        if phrase := known.phrase(words, position):
            terms.append(phrase[0])
            length = phrase[1]
        elif word == "me" or (word not in stop_words and len(word) > 1):
            terms += known.word(word, language)
        position += length
    return tuple(terms)


def _grammar(table: dict[str, str]) -> Grammar:
    sets = {name: frozenset(fold(words).split()) for name, words in table.items()}
    classes = ("determiners", "prepositions", "questions", "fillers", "negations", "asides")
    return Grammar(**sets, stop_words=frozenset().union(*(sets[name] for name in classes)))


def _keep_highest(weights: dict[str, float], more: Keys, factor: float) -> None:
    for key, weight in more.items():
        weights[key] = max(weights.get(key, 0.0), weight * factor)
