"""Reads choices and flags from adjectives and verbs: "private", "close", "not yet paid"."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from alfred_operator.routing.arguments.edits import describes_record
from alfred_operator.routing.arguments.properties import Property
from alfred_operator.routing.arguments.sentence import (
    SAME,
    IntentWord,
    Sentence,
    Usage,
    term_likeness,
    word_class,
    word_table,
)
from alfred_operator.routing.operation_terms import OperationView, SearchTerms
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.text.lexicon import SearchTerm, lexicon
from alfred_shared.text.normalise import compact, words_of
from alfred_shared.text.terms import terms_of

_NEAR = 0.7
"""The strength of a word that only stands for a choice, as "urgent" for `high`."""
_OFF = frozenset({"disable", "stop", "hide", "block", "revoke"})
_ON = frozenset({"enable", "start", "mark"})
_SWITCHING = frozenset({"enable", "disable"})
_ENABLED = (("enabled",), ("is", "enabled"))
_UNDOING = ("un", "non", "not", "in")
_PLAIN_CHOICES = frozenset({"all", "any", "none", "other", "default", "true", "false"})


@dataclass(frozen=True)
class Option:
    property: Property
    value: Json
    words: tuple[IntentWord, ...]
    """The words that say the value."""
    terms: SearchTerms
    """What they say, which may be a part of a compound."""
    strength: float
    helpers: tuple[IntentWord, ...] = ()
    """Other words that it uses, such as a negation."""


class Options:
    """Finds the choices and flags that one sentence gives one operation."""

    def __init__(self, usage: Usage, view: OperationView, properties: Sequence[Property]) -> None:
        self._sentence: Sentence = usage.sentence
        self._view = view
        self._properties = [p for p in properties if not p.is_named("shaping_names")]
        self._free = [word for word in self._sentence.words if word.terms and usage.is_free(word)]
        self._reads = "read" in view.kinds
        self._creates = view.kinds.get("create", 0) >= 1
        self._parents = tuple(term for each in view.parents for term in each)
        self._own = (*view.head, *view.verbs, *self._parents)

    def read(self, settable: Collection[Property]) -> list[Option]:
        """Return the options whose words fit no other property as well.

        Of the `settable` properties, none is given the value that the record is said to have.
        """
        found = [
            option
            for target in self._properties
            for option in (self._flag(target) if target.is_flag else self._choices(target))
            if not (
                target in settable and describes_record(self._sentence, option.words, self._view)
            )
        ]
        clear = [option for option in found if not any(_beats(o, option) for o in found)]
        settled: list[Option] = []
        for target in dict.fromkeys(option.property for option in clear):
            settled += self._settled([option for option in clear if option.property is target])
        return [o for o in settled if not (o.property in settable and self._is_former(o))]

    def _is_former(self, option: Option) -> bool:
        """Return whether it is the "high" of "from high to low"."""
        return self._sentence.at(option.words[0].index - 1).is_in("sources")

    def _settled(self, options: list[Option]) -> list[Option]:
        """Return the options for one property, or none if they contradict each other."""
        said = [o for o in options if o.strength >= _NEAR] or options
        if not self._reads and len(said) == 2:
            # "From high to low"
            old, new = sorted(said, key=lambda option: option.words[0].index)
            if self._is_former(old):
                helpers = (*new.helpers, *old.words)
                return [Option(new.property, new.value, new.words, new.terms, 1, helpers)]
        is_one = len({str(option.value) for option in said}) == 1
        return said if is_one or said[0].property.takes_several else []

    def _choices(self, target: Property) -> Iterator[Option]:
        if not target.choices:
            return
        name = target.core or target.terms
        labels = [w for w in self._free if w.is_content and any(map(w.names, name))]
        if (target.parents or EVERY_ROW in target.path[1:]) and not (labels or target.required):
            return
        sorting = [word for word in self._free if word.is_in("sorting")]
        is_sort = bool({"sort", "order", "direction"} & set(target.words))
        if is_sort and not sorting:
            return
        for choice in (each for each in target.choices if isinstance(each, str) and words_of(each)):
            for words, terms, strength in self._sayings(choice, target):
                near = [w for w in labels if abs(w.index - words[0].index) <= 2]
                strength += 0.3 * bool(near) + 0.1 * bool(labels) + 0.05 * target.required
                strength -= 0.1 * len(target.parents)
                negation = self._sentence.negation_of(words[0])
                value = choice if negation in (None, *words) else _opposite(choice, target.choices)
                helpers = (*filter(None, [negation]), *(sorting if is_sort else ()))
                if value is not None:
                    yield Option(target, value, words, terms, strength, helpers)

    def _sayings(
        self, choice: str, target: Property
    ) -> Iterator[tuple[tuple[IntentWord, ...], SearchTerms, float]]:
        terms = _choice_terms(choice)
        for word in self._free:
            if choice.lower() in _PLAIN_CHOICES:
                # A list of "all issues" must not fall back to the open ones.
                if choice.lower() == "all" and self._reads and word.is_in("everything"):
                    yield (word,), word.terms, _NEAR / 2
                continue
            run = self._sentence.words[word.index : word.index + len(terms)]
            if (
                len(terms) > 1
                and len(run) == len(terms)
                and all(
                    w in self._free and w.likeness(t) >= SAME
                    for w, t in zip(run, terms, strict=True)
                )
            ):
                yield run, terms, 1.1
            if strength := self._strength(word, choice, target):
                is_phrase = word.phrase and terms_of(word.phrase.lemma) == terms_of(choice)
                whole = (*map(self._sentence.at, word.phrase_indexes),) if is_phrase else (word,)
                is_part = len(word.terms) > len(terms) == 1 and strength != _NEAR
                yield whole, terms if is_part else word.meanings, strength

    def _strength(self, word: IntentWord, choice: str, target: Property) -> float:
        """Return how clearly one word says the choice."""
        terms, view = _choice_terms(choice), self._view
        if word.is_stop and (word.is_firm or self._is_particle(word)):
            return 0.0
        if word.verb and word.kind == "word" and not target.required:
            # "Open a ticket" names no status, and "close ticket 1" does.
            is_plain = word.verb.generic and "read" in word.verb.actions
            if self._reads or is_plain or not view.needs or self._creates:
                return 0.0
        meanings, spelled = word.meanings, compact(choice)
        if word.compact == spelled:
            strength = 1.0
        elif word.is_stop and terms_of(word.text) != terms_of(choice):
            return 0.0
        elif len(terms) == 1:
            strength = word.likeness(terms[0])
        else:
            strength = SAME * any(terms_of(m.lemma) == terms_of(choice) for m in meanings)
        near = word_table("near_choices")
        if any(near.get(key) == spelled for m in meanings for key in (m.lemma, *m.concepts)):
            return max(strength, _NEAR)
        if strength < SAME:
            return 0.0
        is_own = all(any(term_likeness(t, own) == 1 for own in self._own) for t in word.terms)
        if is_own or any(term_likeness(t, own) == 1 for t in terms for own in view.head[-1:]):
            is_kind = self._reads and "type" in target.field_terms and strength == 1
            return _NEAR / 2 * strength * (target.required or is_kind)
        # "Priority" is no priority, though the lexicon has it with "urgent".
        is_label = any(map(word.names, target.terms)) and terms_of(word.text) != terms_of(choice)
        return 0.0 if is_label and len(word.terms) == 1 else strength

    def _is_particle(self, word: IntentWord) -> bool:
        verbs = (each.verb.lemma for each in self._sentence.words if each.verb)
        return any(word.key in verb.split() or verb.startswith(word.key) for verb in verbs)

    def _flag(self, target: Property) -> Iterator[Option]:
        own = (*self._view.head, *self._view.verbs)
        name = tuple(t for t in target.core if all(term_likeness(t, each) < 1 for each in own))
        name = target.terms[-1:] if target.words in _ENABLED else name
        if not name or (target.parents and not self._says_all(target.parents[-1])):
            return
        for clause in dict.fromkeys(word.clause for word in self._free):
            free = [w for w in self._free if w.clause == clause and w.is_content]
            # "Close all issues" asks for no new issue that is closed.
            free = [w for w in free if not (w.verb and self._creates and len(name) == 1)]
            free = [w for w in free if all(w.likeness(own) < SAME for own in self._parents)]
            found = [_flag_word(term, free) for term in name]
            joined = [w for w in free if w.compact.removesuffix("s") == "".join(target.words)]
            if joined or all(found):
                said = [(joined[0], True)] if joined else [each for each in found if each]
                yield from self._flag_option(target, name, said)

    def _flag_option(
        self, target: Property, name: SearchTerms, said: Sequence[tuple[IntentWord, bool]]
    ) -> Iterator[Option]:
        words = tuple(sorted({word for word, _ in said}, key=lambda word: word.index))
        if (
            self._sentence.at(words[-1].index + 1).is_literal
            and not words[-1].verb
            and not words[-1].key.endswith("ed")
            and len(words) == 1
        ):
            return  # "Draft 7" is a record.
        is_kind = target.words[0] == "is" and not target.words[-1].endswith("ed")
        if is_kind and any(word.verb and word.verb.actions.get("create") == 1 for word in words):
            return  # To transfer a payment is not to say `is_transfer`.
        clause = [word for word in self._free if word.clause == words[0].clause]
        negations = [w for w in clause if w.is_in("negations") and w.index < words[-1].index]
        nearest = self._sentence.negation_of(words[0])
        # The "not" of "do not contact" is part of the name `do_not_contact`, and negates nothing.
        is_negative = not word_class("negations").isdisjoint(target.words[:-1])
        if (negations or is_negative) and negations != [nearest]:
            return
        switches = [
            w for w in clause if w.verb and w not in words and _switches(w.verb) is not None
        ]
        switches = switches if "update" in self._view.kinds else []
        value = all(is_same for _, is_same in said) != (bool(nearest) != is_negative)
        value = value != any(w.verb and not _switches(w.verb) for w in switches)
        spelled = self._spelled_value(words[-1])
        value = value != any(word.key == "false" for word in spelled)
        # The rest of its name or description may be said too: "must change it at first login".
        named = (*target.terms, *target.about)
        plain = set(target.words) | set(words_of(target.shape.description[:80]))
        rest = [w for w in clause if w.key in plain or any(w.likeness(t) >= SAME for t in named)]
        rest = [w for w in rest if not w.is_in("negations")] if len(name) > 1 else []
        strength = 0.9 + 0.2 * (len(name) - 1) + 0.12 * all(w.likeness(name[0]) == 1 for w in words)
        terms = (*name, *(term for word, is_same in said if not is_same for term in word.meanings))
        helpers = (
            *filter(None, [nearest]),
            *switches,
            *spelled,
            *(w for w in clause if w.is_in("including") and value is True),
            *rest,
            *(w for w in words if w.kind == "slug"),
        )
        yield Option(target, value, words, terms, strength, helpers)

    def _spelled_value(self, name: IntentWord) -> list[IntentWord]:
        """Return the "false" of "enabled=false" or "set enabled to false", if there is one."""
        later = (w for w in self._sentence.after(name) if not (w.key == ":" or w.is_in("targets")))
        return [word for word in islice(later, 1) if word.key in ("true", "false")]

    def _says_all(self, terms: SearchTerms) -> bool:
        return all(any(word.names(term) for word in self._free) for term in terms)


def _flag_word(term: SearchTerm, words: Sequence[IntentWord]) -> tuple[IntentWord, bool] | None:
    """Return the word that says this term of a flag, and False if it says the opposite."""
    opposite = word_table("opposites").get(term.lemma)
    for word in words:
        switch = word.verb or word.terms[-1]
        switches = switch.concepts & _SWITCHING and (word.verb or word.key.endswith("abled"))
        if term.lemma in ("active", "enable") and switches:
            return word, "enable" in switch.concepts
        undone = (word.key.removeprefix(each) for each in ("un", "non-", "ent"))
        if any(
            rest != word.key and term_likeness(part, term) >= SAME
            for rest in undone
            for part in lexicon().word(rest, "en")[:1]
        ) or (opposite and word.names(lexicon().word(opposite, "en")[0])):
            return word, False
        # The "set" of "set the default branch" does not say `allow_update_branch`.
        least = 1 if word.verb and word.verb.generic and "update" in term.actions else SAME
        if word.likeness(term) >= least or word.key == f"{term.lemma}ly":
            return word, True
    return None


def _switches(verb: SearchTerm) -> bool | None:
    """Return whether a verb turns something on or off, or None if it does neither."""
    if verb.concepts & _OFF or (verb.generic and verb.actions.get("delete") == 1):
        return False
    return True if verb.concepts & _ON else None


@lru_cache(4096)
def _choice_terms(choice: str) -> SearchTerms:
    return tuple(term for word in words_of(choice) for term in lexicon().word(word, "en"))


def _opposite(choice: str, choices: Sequence[Json]) -> Json:
    """Return the one choice that "not this" leaves, or None."""
    others = [c for c in choices if c != choice and str(c).lower() not in word_class("everything")]
    undone = {prefix + compact(choice) for prefix in _UNDOING}
    named = [other for other in others if compact(str(other)) in undone]
    return next(iter(named or (others if len(others) == 1 else ())), None)


def _beats(other: Option, option: Option) -> bool:
    """Return whether `other` has as good a claim to the same word."""
    same = (other.property, other.value) == (option.property, option.value)
    if same or set(other.words).isdisjoint(option.words):
        return False
    return other.strength >= option.strength
