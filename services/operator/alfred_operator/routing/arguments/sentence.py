"""An intent as words with their meanings, and a record of which of them have been used."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from alfred_operator.routing.clauses import clauses_of
from alfred_operator.routing.tokens import tagged_tokens
from alfred_shared.schema.leaves import QUALIFIERS
from alfred_shared.text.lexicon import Language, SearchTerm, lexicon
from alfred_shared.text.morphology import stem
from alfred_shared.text.normalise import compact, fold, words_of
from alfred_shared.text.terms import Terms, terms_of
from alfred_shared.text.tokens import IntentToken, tokenise
from alfred_shared.text.vocabulary import read_table

SAME, RELATED = 0.8, 0.53
"""The likeness from which two terms mean the same, and from which one stands for the other."""
_FIRM = ("negations", "conditions", "ordinals", "numerals", "limiters")
_LONGEST_ENDING = 5


@cache
def word_class(name: str, table: str = "") -> frozenset[str]:
    return frozenset(listed_words(name, table))


@cache
def listed_words(name: str, table: str = "") -> tuple[str, ...]:
    """Return a list of `arguments.toml`, folded and in its order."""
    return (*fold((word_table(table) if table else _classes())[name]).split(),)


@cache
def any_class(*names: str) -> frozenset[str]:
    """Return the words that are in any of these classes."""
    return frozenset().union(*map(word_class, names))


def word_table(name: str) -> dict[str, str]:
    table: dict[str, str] = read_table("alfred_shared.text", "arguments.toml")[name]
    return table


def _classes() -> dict[str, str]:
    return read_table("alfred_shared.text", "arguments.toml")


@lru_cache(100_000)
def term_likeness(said: SearchTerm, other: SearchTerm) -> float:
    """Return how alike two terms are, by the lexicon or as parts of field names."""
    if stem(said.lemma.replace(" ", "")) == stem(other.lemma.replace(" ", "")):
        return 1.0
    ours, theirs = terms_of(said.lemma), terms_of(other.lemma)
    if ours and ours == theirs:
        return max(SAME, said.likeness(other))
    # To routing, "net" and "gross" are both an amount.
    return 0.0 if theirs in ({"net"}, {"gross"}) else said.likeness(other)


@dataclass(eq=False)
class IntentWord:
    """A word, a break, or a literal such as a quote or a date."""

    index: int
    kind: str
    """As the tokeniser names it. Words that hyphens join are one `slug`."""
    text: str
    start: int
    end: int
    key: str
    """The folded text."""
    terms: tuple[SearchTerm, ...] = ()
    """One for each part of a compound."""
    phrase: SearchTerm | None = None
    """The set phrase that it is part of."""
    phrase_indexes: range = range(0)
    verb: SearchTerm | None = None
    """Set for the verb of a clause, with its particle."""
    is_stop: bool = False
    is_known: bool = False
    """Whether the lexicon has it in the sentence's language."""
    clause: int = 0
    _likeness: dict[SearchTerm, float] = field(default_factory=dict)
    _names: dict[SearchTerm, bool] = field(default_factory=dict)

    @property
    def is_literal(self) -> bool:
        return self.kind not in ("word", "slug", "break")

    @property
    def is_content(self) -> bool:
        return bool(self.terms) and not self.is_stop

    @property
    def is_firm(self) -> bool:
        """Whether it negates, counts or limits, and so matters although it is grammar."""
        return self.kind == "percent" or self.is_in(*_FIRM)

    @property
    def meanings(self) -> tuple[SearchTerm, ...]:
        return (*self.terms, *filter(None, (self.phrase, self.verb)))

    @cached_property
    def compact(self) -> str:
        return compact(self.text)

    @cached_property
    def field_terms(self) -> Terms:
        own = terms_of(self.text) if self.terms else frozenset()
        return own | terms_of(self.phrase.lemma) if self.phrase else own

    def is_in(self, *classes: str) -> bool:
        return self.key in any_class(*classes)

    def likeness(self, term: SearchTerm) -> float:
        if term not in self._likeness:
            self._likeness[term] = max(
                (term_likeness(own, term) for own in self.meanings), default=0.0
            )
        return self._likeness[term]

    def names(self, term: SearchTerm) -> bool:
        """Return whether it says this term of a property's name, alone or in a compound."""
        if term not in self._names:
            wanted = terms_of(term.lemma)
            self._names[term] = bool(wanted and wanted <= self.field_terms) or (
                self.likeness(term) >= (1 if wanted & QUALIFIERS else SAME)
            )
        return self._names[term]


@dataclass(frozen=True)
class Sentence:
    text: str
    language: Language
    words: tuple[IntentWord, ...]

    def before(self, word: IntentWord) -> Iterator[IntentWord]:
        """Yield the words before this one, the nearest first."""
        return (self.words[index] for index in range(word.index - 1, -1, -1))

    def after(self, word: IntentWord) -> Iterator[IntentWord]:
        return (self.words[index] for index in range(word.index + 1, len(self.words)))

    def at(self, index: int) -> IntentWord:
        """Return the word at `index`, or a break beyond either end."""
        return self.words[index] if 0 <= index < len(self.words) else _EDGE

    def negation_of(self, word: IntentWord) -> IntentWord | None:
        """Return the negation before this word, if only stop words lie between."""
        for earlier in self.before(word):
            if earlier.is_in("negations"):
                return earlier
            if not earlier.is_stop or earlier.is_in("joiners"):
                break
        return None


_EDGE = IntentWord(-1, "break", ".", 0, 0, ".")


class Usage:
    """Which words of a sentence, or parts of compounds, are accounted for."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self._whole: set[int] = set()
        self._parts: set[tuple[int, SearchTerm]] = set()

    def take(self, words: Iterable[IntentWord]) -> None:
        self._whole.update(word.index for word in words)

    def release(self, words: Iterable[IntentWord]) -> None:
        self._whole.difference_update(word.index for word in words)

    def take_matching(self, word: IntentWord, terms: Iterable[SearchTerm], least: float) -> None:
        """Take the parts of the word, or its whole phrase, that are like one of `terms`."""
        for term in terms:
            if word.phrase and term_likeness(word.phrase, term) >= max(least, SAME):
                self._whole.update(word.phrase_indexes)
            if word.verb and word.kind == "word" and term_likeness(word.verb, term) >= least:
                self._whole.add(word.index)
            self._parts.update(
                (word.index, t) for t in word.terms if term_likeness(t, term) >= least
            )

    def is_free(self, word: IntentWord) -> bool:
        if word.index in self._whole:
            return False
        return not word.terms or any((word.index, term) not in self._parts for term in word.terms)


@lru_cache(64)
def parse_sentence(text: str) -> Sentence:
    routed, language = tagged_tokens(text)
    grammar = lexicon().grammar[language]
    stop_words = grammar.stop_words - grammar.times | word_class("politeness")
    words, clause = list[IntentWord](), 0
    for index, token in enumerate(_joined(text)):
        word = IntentWord(index, token.kind, token.text, token.start, token.end, fold(token.text))
        if word.kind in ("word", "slug"):
            word.terms = _terms(word, language)
            word.is_stop = word.key in stop_words or word.is_firm or len(word.key) == 1
            is_compound = language == "de" and len(word.terms) > 1 and word.kind == "word"
            word.is_known = lexicon().knows(word.key, language) or (
                is_compound and all(term.known for term in word.terms)
            )
        clause += word.kind == "break" or word.key in grammar.joiners
        word.clause = clause
        words.append(word)
    for before, word in pairwise(words):
        # The B of "plan B"
        if len(word.text) == 1 and word.text.isupper() and word.text != "I" and before.is_content:
            word.is_stop = False
        if word.key == "may" and before.key in grammar.prepositions:  # The month
            word.is_stop = False
    _find_phrases(words)
    for each in clauses_of(routed, language):
        if each.verb and each.verb_token:
            start = each.verb_token.span[0]
            for word in (w for w in words if w.start <= start < w.end and w.terms):
                word.verb, word.is_stop = each.verb, False
    return Sentence(text, language, tuple(words))


def _joined(text: str) -> list[IntentToken]:
    """Return the tokens, with `E-Mail` as one slug and `10 %` with its sign."""
    tokens: list[IntentToken] = []
    for token in tokenise(text):
        last = tokens[-1] if tokens else None
        if token.kind == "percent":
            end = text.index("%", token.end) + 1
            token = IntentToken("percent", text[token.start : end], token.start, end)
        elif last and text[last.end : token.start] in ("-", "_"):
            kinds = {last.kind, token.kind}
            if kinds <= {"word", "slug"}:
                token = IntentToken("slug", text[last.start : token.end], last.start, token.end)
                tokens.pop()
        tokens.append(token)
    return tokens


def _terms(word: IntentWord, language: Language) -> tuple[SearchTerm, ...]:
    parts = words_of(word.text) if word.kind == "slug" or word.text[0].islower() else [word.key]
    if (phrase := lexicon().phrase(parts, 0)) and phrase[1] == len(parts):
        return (phrase[0],)
    parts = [part for part in parts if part != "e"] or parts  # "E-Mail-Liste"
    terms = tuple(term for part in parts for term in lexicon().word(part, language))
    # The lexicon reads a compound by its head if it does not know the rest.
    lost = len(word.key) - sum(len(term.lemma) for term in terms)
    if word.kind == "word" and lost >= _LONGEST_ENDING and not lexicon().knows(word.key, language):
        found = re.search(re.escape(terms[-1].lemma[:4]), word.key) if terms else None
        if found and found.start() >= _LONGEST_ENDING - 1 and len(terms) == 1:
            return (*lexicon().word(word.key[: found.start()], language), *terms)
    return terms


def _find_phrases(words: list[IntentWord]) -> None:
    keys = [word.key if word.kind == "word" else "" for word in words]
    position = 0
    while position < len(words):
        term, length = lexicon().phrase(keys, position) or (None, 1)
        for word in words[position : position + length]:
            word.phrase, word.phrase_indexes = term, range(position, position + length)
        position += length
