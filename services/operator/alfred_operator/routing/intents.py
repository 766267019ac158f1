"""What an intent asks for: one step for each order or question in it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise, takewhile

from alfred_operator.routing.lexicon import Grammar, Language, Term, lexicon
from alfred_operator.routing.morphology import singular
from alfred_operator.routing.tokens import Token, tokenize

_READ = {"read": 1.0}
_UNSTATED = {"read": 0.8, "create": 0.5, "update": 0.45, "act": 0.45, "delete": 0.2}
_CHANGED = {"update": 1.0, "read": 0.5, "create": 0.5}
_SOMETHING_NEW = {"create": 1.0, "read": 0.6}
_MAX_STEPS = 4
# How much a word counts, where one in the clause that gives the order counts 1.
_BACKGROUND, _OTHER_STEP, _NAME, _POSSESSIVE, _STRAY_VERB = 0.55, 0.3, 0.3, 0.35, 0.3
_WHO = 0.6
_AUXILIARIES = frozenset(("is", "was", "has", "are", "were", "should", "must", "needs", "got"))
_ASPECTS = frozenset(("history", "detail", "status", "list", "number", "summary", "statistic"))
_PARTICIPLE = re.compile(r"t(e[nrs]?)?$")
_ID_PREFIX = re.compile(r"([a-z]{2,5})[-_]")


@dataclass(frozen=True)
class Word:
    term: Term
    weight: float
    optional: bool = False
    """Part of a name or a value: it does not count against an API that lacks it."""


@dataclass(frozen=True)
class Step:
    words: tuple[Word, ...]
    actions: Mapping[str, float]
    verb: Term | None
    """None unless it says more than `actions` does."""
    focus: tuple[Term, ...]
    """The verb's object, ending with its noun."""
    ordered: bool
    """It is an explicit order, and not a question, a remark or a prohibition."""
    many: bool
    has_id: bool
    has_name: bool
    id_prefixes: tuple[str, ...] = ()
    numbered: tuple[Term, ...] = ()
    """The kinds of record that it gives an id for: the "order" of "order 7"."""
    called: tuple[Term, ...] = ()
    """Those that it gives a name for."""
    indefinite: bool = False
    """The object is "a" something, so probably one that does not exist yet."""
    spoken_verb: str = ""


@dataclass
class _Clause:
    tokens: list[Token] = field(default_factory=list)
    joined: bool = False
    """It follows an "and", so it may be no more than the end of a list."""
    aside: bool = False
    asks: bool = False
    verb: Term | None = None
    verb_token: Token | None = None

    @property
    def leads(self) -> bool:
        return self.asks or (self.verb is not None and "weak" not in self.verb.actions)


def read_intent(intent: str) -> list[Step]:
    """At least one step."""
    tokens, language = tokenize(intent)
    grammar = lexicon().grammar[language]
    clauses = _clauses(tokens, grammar)
    for place, clause in enumerate(clauses):
        clause.joined |= any(earlier.leads for earlier in clauses[:place]) and _is_list(clause)
        if not clause.aside:
            _find_action(clause, clauses[place + 1 :], language)
    clauses = _rejoined(clauses)
    leading = [clause for clause in clauses if clause.leads]
    leading = leading or [clause for clause in clauses if clause.verb][:1] or clauses[:1]
    hedged = _is_hedged([token.text for token in tokens], grammar)
    return [_step(clause, clauses, language, hedged) for clause in leading[:_MAX_STEPS]]


def _is_hedged(words: list[str], grammar: Grammar) -> bool:
    """It has a condition, or asks for advice: "should I …"."""
    asks = any(a in grammar.modals and b in grammar.speakers for a, b in pairwise(words))
    return asks or not grammar.conditions.isdisjoint(words)


def _is_list(clause: _Clause) -> bool:
    """As the end of "add a contact, email jo@example.com"."""
    return len(clause.tokens) == 2 and clause.tokens[1].kind != "word"


def _clauses(tokens: list[Token], grammar: Grammar) -> list[_Clause]:
    clauses = [_Clause()]
    for token in tokens:
        word = token.text if token.kind == "word" else ""
        if token.kind == "break" or word in grammar.joiners or word in grammar.asides:
            clauses.append(_Clause(joined=word in grammar.joiners, aside=word in grammar.asides))
        else:
            clauses[-1].tokens.append(token)
    return [clause for clause in clauses if clause.tokens] or [_Clause()]


def _rejoined(clauses: list[_Clause]) -> list[_Clause]:
    kept = clauses[:1]
    for clause in clauses[1:]:
        if clause.joined and not clause.leads:
            kept[-1].tokens += clause.tokens
        else:
            kept.append(clause)
    return kept


def _find_action(clause: _Clause, later: list[_Clause], language: Language) -> None:
    grammar = lexicon().grammar[language]
    opening = next(dropwhile(lambda t: t.text in grammar.prepositions, clause.tokens), None)
    if opening and opening.text.partition(" ")[0] in grammar.questions:
        clause.asks = True
        return
    verbs = _english_verbs(clause) if language == "en" else _german_verbs(clause, later)
    for token, verb in verbs:
        if clause.verb is None or "weak" in clause.verb.actions:
            clause.verb_token, clause.verb = token, verb


def _english_verbs(clause: _Clause) -> Iterator[tuple[Token, Term]]:
    grammar, tokens = lexicon().grammar["en"], clause.tokens
    for place, token in enumerate(tokens):
        if token.kind != "word" or not (token.terms or token.text in grammar.fillers):
            continue
        before, rest = tokens[place - 1] if place else None, tokens[place + 1 :]
        if before and before.text == "be" and token.terms and token.terms[0].actions:
            yield token, token.terms[0]
        if before and not (before.text in grammar.fillers or before.text == "to"):
            continue
        particles = (each.text for each in rest if each.text in grammar.prepositions)
        phrasal = (lexicon().verb(token.text, "en", particle) for particle in particles)
        verb = next(filter(None, phrasal), None) or lexicon().verb(token.text, "en")
        if verb and not _is_noun(verb, rest, after_joiner=clause.joined):
            yield token, verb


def _is_noun(verb: Term, rest: list[Token], *, after_joiner: bool) -> bool:
    """As in "Order 7 is late", "Invoice history" or "name and email"."""
    following = next((token for token in rest if token.kind == "word"), None)
    if following and following.text in _AUXILIARIES:
        return True
    if after_joiner and not (verb.generic and rest):
        return not rest or (not rest[0].capital and (rest[0].kind != "word" or bool(rest[0].terms)))
    if verb.noun and not verb.generic and rest:
        has_object = any(token.text in ("as", "with", "to") for token in rest)
        is_label = rest[0].kind == "id" or any(t.concepts & _ASPECTS for t in rest[0].terms)
        return is_label and not has_object
    return False


def _german_verbs(clause: _Clause, later: list[_Clause]) -> Iterator[tuple[Token, Term]]:
    """An imperative comes first and its particle last; an infinitive comes last."""
    tokens = [token for token in clause.tokens if token.text not in ("bitte", "werden")]
    ends = [each.tokens[-1] for each in (clause, *later)]
    prepositions = lexicon().grammar["de"].prepositions
    particles = [end.text for end in ends if not end.capital]
    particles += [token.text for token in reversed(tokens) if token.text in prepositions]
    for place, token in enumerate(tokens):
        if token.kind != "word" or (place and token.capital):
            continue
        if " " in token.text and token.terms[0].actions and not token.terms[0].noun:
            yield token, token.terms[0]
        verb = lexicon().verb(token.text, "de")
        if place == 0:
            separable = (lexicon().verb(token.text, "de", particle) for particle in particles)
            verb = next(filter(None, separable), verb)
            if verb and _PARTICIPLE.search(token.text) and not verb.lemma.endswith("ten"):
                continue
        passive = clause.tokens[-1].text == "werden"
        infinitive = place == len(tokens) - 1 and token.text.endswith("n")
        if verb and (place == 0 or passive or infinitive or "weak" in verb.actions):
            yield token, verb


def _step(main: _Clause, clauses: list[_Clause], language: Language, hedged: bool) -> Step:
    grammar = lexicon().grammar[language]
    tokens = [token for clause in clauses for token in clause.tokens]
    words: dict[Term, Word] = {}
    for clause in clauses:
        weight = 1.0 if clause is main else _OTHER_STEP if clause.leads else _BACKGROUND
        weight = 1.0 if not main.verb and not main.asks else weight
        for word in _words(clause, grammar):
            if word.term not in words or words[word.term].weight < word.weight * weight:
                words[word.term] = replace(word, weight=word.weight * weight)
    focus = _focus(main, language) or _focus(clauses[0], language)
    if main.asks and not grammar.who.isdisjoint(token.text for token in main.tokens):
        who = lexicon().concept("who")
        words[who] = Word(who, _WHO, optional=True)
    texts = {token.text for token in main.tokens}
    ids = [token.text for token in tokens if token.kind == "id"]
    return Step(
        words=tuple(words.values()),
        actions=_actions(main, changed=any(token.text in grammar.changes for token in tokens)),
        verb=main.verb if main.verb and not _is_bare(main.verb) else None,
        focus=tuple(term for token in focus for term in token.terms),
        ordered=main.leads and not (main.asks or hedged or _is_negated(main, language)),
        many=bool(texts & grammar.plurals) or bool(focus and _is_plural(focus[-1], language)),
        has_id=bool(ids),
        has_name=any(token.kind == "name" for token in tokens),
        id_prefixes=tuple(found[1] for each in ids if (found := _ID_PREFIX.match(each))),
        numbered=tuple(_labels(tokens, "id", grammar)),
        called=tuple(_labels(tokens, "name", grammar)),
        spoken_verb=main.verb.lemma if main.verb else "",
        indefinite=_is_indefinite(main, focus, grammar),
    )


def _labels(tokens: list[Token], kind: str, grammar: Grammar) -> Iterator[Term]:
    """The nouns that stand beside values: "order no. 7", "the Sales team", "by Jane Doe"."""
    skipped = grammar.determiners | {"id", "no", "nr", "number", "nummer", "called", "named", "."}
    tokens = [token for token in tokens if token.text not in skipped]
    for before, after in pairwise(tokens):
        if after.kind == kind and before.kind == "word" and before.terms:
            yield before.terms[-1]
        elif before.kind == kind == "name" and after.kind == "word" and after.terms:
            yield after.terms[-1]
        elif kind == "name" and (after.kind, before.text) == ("name", "by"):
            yield lexicon().concept("person")
        elif kind == "name" and (before.kind, after.text) == ("name", "s"):
            yield lexicon().concept("person")


def _is_indefinite(clause: _Clause, focus: list[Token], grammar: Grammar) -> bool:
    pairs = pairwise(clause.tokens)
    return any(a.text in grammar.indefinites and b in focus[:1] for a, b in pairs)


def _is_bare(verb: Term) -> bool:
    """The "record" of "record a payment" is not the noun."""
    return verb.generic and (verb.noun or not verb.concepts)


def _is_negated(clause: _Clause, language: Language) -> bool:
    negations = lexicon().grammar[language].negations
    before_verb = takewhile(lambda token: token is not clause.verb_token, clause.tokens)
    return any(t.text in negations for t in (before_verb if language == "en" else clause.tokens))


def _actions(clause: _Clause, *, changed: bool) -> Mapping[str, float]:
    if clause.asks:
        return _READ
    if changed and not clause.verb:
        return _CHANGED
    is_new = any("new" in term.concepts for token in clause.tokens for term in token.terms)
    if is_new and not clause.leads:
        return _SOMETHING_NEW
    return clause.verb.actions if clause.verb else _UNSTATED


def _words(clause: _Clause, grammar: Grammar) -> Iterator[Word]:
    if clause.verb and not _is_bare(clause.verb):
        yield Word(clause.verb, _BACKGROUND if clause.verb.generic else 1.0, clause.verb.generic)
    for token in clause.tokens:
        if token.text in grammar.possessives and token.kind == "word":
            yield Word(lexicon().concept("me"), _POSSESSIVE, optional=True)
        for term in token.terms if token is not clause.verb_token else ():
            if token.kind == "name":
                yield Word(term, _NAME, optional=True)
            elif _is_stray(term):
                yield Word(term, _STRAY_VERB, optional=True)
            else:
                yield Word(term, 1.0)


def _is_stray(term: Term) -> bool:
    return (term.generic and not term.concepts) or "new" in term.concepts


def _focus(clause: _Clause, language: Language) -> list[Token]:
    """The first run of nouns and adjectives, which in English follows the verb."""
    tokens = clause.tokens
    if clause.verb_token:
        place = tokens.index(clause.verb_token)
        before, after = tokens[:place], tokens[place + 1 :]
        tokens = after + before if language == "en" else before + after
    # A possessive does not end the run: "the customer's address" is an address.
    tokens = [token for token in tokens if token.text != "s"]

    def is_content(token: Token) -> bool:
        return token.kind == "word" and bool(token.terms) and not _is_stray(token.terms[-1])

    return list(takewhile(is_content, dropwhile(lambda token: not is_content(token), tokens)))


def _is_plural(token: Token, language: Language) -> bool:
    if language == "en":
        return singular(token.text) != token.text
    lemma = token.terms[-1].lemma
    return not token.text.endswith((lemma, "es", "den")) and token.terms[-1].known
