"""Parses an intent into tasks, one for each command or question in it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import dropwhile, groupby, pairwise, takewhile

from alfred_operator.routing.clauses import Clause, clauses_of
from alfred_operator.routing.tokens import Token, tagged_tokens
from alfred_shared.text.lexicon import Grammar, Language, SearchTerm, lexicon
from alfred_shared.text.morphology import singular

_READ = {"read": 1.0}
_UNSTATED = {"read": 0.8, "create": 0.5, "update": 0.45, "act": 0.45, "delete": 0.2}
_UNKNOWN_VERB = {"create": 0.8, "update": 0.8, "act": 0.6, "read": 0.5, "delete": 0.4}
_CHANGED = {"update": 1.0, "read": 0.5, "create": 0.5}
_MADE_SO = {"update": 1.0, "create": 0.45}
_SOMETHING_NEW = {"create": 1.0, "read": 0.6}
_UNWANTED = {"delete": 0.8, "update": 0.5, "read": 0.4}
"""For "I do not need it any more"."""
_MAX_TASKS = 4
# How much a word counts, where the verb and its object count 1.
_BESIDE, _BACKGROUND, _OTHER_TASK = 0.8, 0.55, 0.3
_NAME, _POSSESSIVE, _STRAY_VERB, _WHO = 0.3, 0.35, 0.3, 0.7
_CIRCUMSTANCES = frozenset({"today", "current", "recent", "latest", "count", "detail", "top"})
"""Concepts that an API can serve without having a word for them."""
_OUT_OF = ("from", "in", "aus", "im")
"""What follows these is never itself the verb's object."""
_PEOPLE = frozenset({"user", "member", "person"})
_QUESTION = re.compile(r"[^?:\"„“]*\?\s*")
"""Ends in a question mark that is not part of a value, as it may be after a colon or in quotes."""
_ID_PREFIX = re.compile(r"([a-z]{2,5})[-_]")


@dataclass(frozen=True)
class TaskWord:
    term: SearchTerm
    weight: float
    optional: bool = False
    """Whether an operation may lack it without penalty, as with part of a name or value."""


@dataclass(frozen=True)
class Task:
    words: tuple[TaskWord, ...]
    actions: Mapping[str, float]
    spoken_verb: str
    verb: SearchTerm | None
    """None for a generic verb, which `actions` describes fully."""
    focus: tuple[SearchTerm, ...]
    """The verb's object, ending with its noun."""
    indefinite: bool
    """Whether the object has an indefinite article, which suggests a new record."""
    many: bool
    ordered: bool
    """Whether it is a command, rather than a question, a remark or a prohibition."""
    announces: bool
    """Whether it opens as "New ticket: …" does, which commands without a verb."""
    has_id: bool
    has_name: bool
    id_prefixes: tuple[str, ...]
    has_path: bool
    """Whether it has an id of two parts, such as `owner/repo`."""
    in_path: bool
    """Whether something goes into or out of the record with that id."""
    numbered: tuple[SearchTerm, ...]
    """The kinds of record that it gives an id for: the "order" of "order 7"."""
    called: tuple[SearchTerm, ...]
    """The kinds of record that it gives a name for."""
    containers: tuple[SearchTerm, ...]
    """Records that something goes into or out of: the group of "take Ben out of group 4"."""

    @property
    def reads(self) -> bool:
        """Whether it is a question, a command to read, or a wish to have something."""
        return self.actions.get("read", 0.0) > _UNSTATED["read"]


def parse_intent(intent: str) -> list[Task]:
    """Return the intent's tasks: at least one."""
    tokens, language = tagged_tokens(intent)
    clauses = clauses_of(tokens, language)
    leading = [clause for clause in clauses if clause.leads]
    leading = leading or [clause for clause in clauses if clause.verb][:1] or clauses[:1]
    words, grammar = [token.text for token in tokens], lexicon().grammar[language]
    is_question = _QUESTION.fullmatch(intent) and grammar.addresses.isdisjoint(words)
    hedged = bool(is_question) or _is_hedged(words, grammar)
    return [_task(clause, clauses, language, hedged) for clause in leading[:_MAX_TASKS]]


def _task(main: Clause, clauses: list[Clause], language: Language, hedged: bool) -> Task:
    grammar = lexicon().grammar[language]
    tokens = [token for clause in clauses for token in clause.tokens]
    nouns = [token for clause in clauses for token in clause.tokens if token != clause.verb_token]
    focus = _focus(main, language) or _focus(clauses[0], language)
    ids = [token.text for token in tokens if token.kind == "id"]
    numbered = {a for a, b in pairwise(tokens) if b.kind == "id"}
    many = any(t.text in grammar.plurals and t not in numbered for t in main.tokens)
    return Task(
        words=_weighed_words(main, clauses, focus, grammar),
        actions=_actions(main, tokens, grammar),
        spoken_verb=main.verb.lemma if main.verb else "",
        verb=main.verb if main.verb and not _is_bare(main.verb) else None,
        focus=tuple(term for token in focus for term in token.terms),
        indefinite=any(
            a.text in grammar.indefinites and [b] == focus[:1] for a, b in pairwise(tokens)
        ),
        many=many or bool(focus and _is_plural(focus[-1], language)),
        ordered=main.leads and not (main.asks or hedged or _is_no_order(main, language)),
        announces=not (main.leads or hedged) and clauses[0].announces,
        has_id=bool(ids),
        has_name=any(token.kind == "name" for token in tokens),
        id_prefixes=tuple(found[1] for each in ids if (found := _ID_PREFIX.match(each))),
        has_path=any(each.count("/") == 1 for each in ids),
        in_path=any(a.text in grammar.directions and "/" in b.text for a, b in pairwise(tokens)),
        numbered=tuple(_labels(nouns, "id", grammar)),
        called=tuple(_labels(nouns, "name", grammar)),
        containers=tuple(_containers(main, grammar)),
    )


def _actions(clause: Clause, tokens: list[Token], grammar: Grammar) -> Mapping[str, float]:
    if clause.asks:
        return _READ
    if not clause.verb and not grammar.changes.isdisjoint(token.text for token in tokens):
        return _CHANGED
    is_new = any(token.says_new for token in clause.tokens)
    has_id = any(token.kind == "id" for token in tokens)
    if is_new and not clause.leads:
        # `New ticket "Jam" for order 7` is no change to the order.
        is_named = clause.announces and _kind_after_nouns(clause.tokens) == "name"
        is_changed = has_id and not (clause.verb or is_named)
        return _CHANGED if is_changed else _SOMETHING_NEW
    if clause.verb:
        negated = not grammar.negations.isdisjoint(token.text for token in clause.tokens)
        if clause.verb.generic and _makes_it_so(clause, grammar):
            return _MADE_SO
        return _UNWANTED if negated and not clause.leads else clause.verb.actions
    if _opens_like_order(clause.tokens, grammar):
        return _UNKNOWN_VERB
    return _CHANGED if has_id and any(t.kind == "amount" for t in tokens) else _UNSTATED


def _opens_like_order(tokens: list[Token], grammar: Grammar) -> bool:
    """Return whether an unknown verb opens a command, as in "Frobnicate the order"."""
    if len(tokens) < 3 or not tokens[0].terms:
        return False
    first, second, third = tokens[:3]
    if first.terms[-1].noun and not first.terms[-1].actions:
        return False  # "Umsätze der Kategorie 7"
    before_record = not first.terms[0].noun and _is_content(second) and third.kind == "id"
    return second.text in grammar.determiners or before_record


def _weighed_words(
    main: Clause, clauses: list[Clause], focus: list[Token], grammar: Grammar
) -> tuple[TaskWord, ...]:
    words: dict[SearchTerm, TaskWord] = {}
    for clause in clauses:
        aside = _OTHER_TASK if clause.leads else _BACKGROUND
        share = 1.0 if clause is main or not (main.verb or main.asks) else aside
        for word in _words(clause, focus, grammar):
            if word.term not in words or words[word.term].weight < word.weight * share:
                words[word.term] = replace(word, weight=word.weight * share)
    return tuple(words.values())


def _words(clause: Clause, focus: list[Token], grammar: Grammar) -> Iterator[TaskWord]:
    if clause.verb and not _is_bare(clause.verb):
        yield TaskWord(
            clause.verb, _BACKGROUND if clause.verb.generic else 1.0, clause.verb.generic
        )
    if _moves_someone(clause, grammar):
        yield TaskWord(lexicon().concept("who"), _WHO, optional=True)
    for token in clause.tokens:
        if token.kind == "word" and token.text in grammar.possessives:
            yield TaskWord(lexicon().concept("me"), _POSSESSIVE, optional=True)
        if token.kind == "word" and token.text in grammar.who:
            yield TaskWord(lexicon().concept("who"), _WHO, optional=True)
        for term in token.terms if token is not clause.verb_token else ():
            if token.kind != "word":
                yield TaskWord(term, _NAME, optional=True)
            elif _is_stray(term):
                yield TaskWord(term, _STRAY_VERB, optional=True)
            else:
                weight = 1.0 if token in focus else _BESIDE
                yield TaskWord(term, weight, optional=not term.concepts.isdisjoint(_CIRCUMSTANCES))


def _focus(clause: Clause, language: Language) -> list[Token]:
    """Return the verb's object: what follows "as", else the first phrase with no preposition."""
    grammar, tokens = lexicon().grammar[language], clause.tokens
    if clause.verb_token:
        position = tokens.index(clause.verb_token)
        before, after = tokens[:position], tokens[position + 1 :]
        tokens = after + before if language == "en" else before + after
    # These do not end a run: "the customer's last 3 orders" are orders.
    tokens = [t for t in tokens if t.text != "s" and not (t.kind == "value" and t.text.isdigit())]
    if language == "en":
        tokens = _without_inner_names(tokens)
    runs: list[tuple[str, list[Token]]] = []
    preposition = ""
    for is_content, group in groupby(tokens, _is_content):
        run = list(group)
        if is_content:
            runs.append((preposition, run))
            continue
        links = [t.text for t in run if t.kind != "word" or t.text in grammar.prepositions]
        preposition = links[-1] if links and links[-1] in grammar.prepositions else ""
    creates = clause.verb is not None and clause.verb.actions.get("create") == 1
    roles = [run for link, run in runs if creates and link in ("as", "als")]
    objects = [run for link, run in runs if not link] if language == "de" else []
    return next(iter([*roles, *objects, *(run for _, run in runs)]), [])


def _without_inner_names(tokens: list[Token]) -> list[Token]:
    """Drop names inside a noun phrase, so that "the office Wi-Fi password" is a password."""
    groups = [list(group) for _, group in groupby(tokens, lambda token: token.kind == "name")]
    kept: list[Token] = []
    for group, following in pairwise([*groups, []]):
        if not (group[0].kind == "name" and following and _is_content(following[0])):
            kept += group
    return kept


def _labels(tokens: list[Token], kind: str, grammar: Grammar) -> Iterator[SearchTerm]:
    """Yield the nouns that label values: "order no. 7", "the Sales team", "by Jane Doe"."""
    skipped = grammar.determiners | grammar.namers | {"id", "no", "nr", "number", "nummer"}
    for before, after in pairwise(token for token in tokens if token.text not in skipped):
        if after.kind == kind and _is_content(before):
            yield before.terms[-1]
        elif before.kind == kind == "name" and _is_content(after):
            yield after.terms[-1]
        elif kind == "name" and (
            (before.text, after.kind) == ("by", kind) or (before.kind, after.text) == (kind, "s")
        ):
            yield lexicon().concept("person")


def _containers(clause: Clause, grammar: Grammar) -> Iterator[SearchTerm]:
    tokens = [token for token in clause.tokens if token is not clause.verb_token]
    for position, token in enumerate(tokens):
        if token.text not in grammar.directions or token.kind != "word":
            continue
        rest = dropwhile(
            lambda t: t.text in grammar.stop_words or t.kind == "name", tokens[position + 1 :]
        )
        nouns = list(takewhile(_is_content, rest))
        moved = (t for t in tokens if t not in nouns)
        is_moved = any(t.terms or t.kind == "name" or t.text in grammar.pronouns for t in moved)
        if nouns and (is_moved or token.text in _OUT_OF):
            yield nouns[-1].terms[-1]


def _kind_after_nouns(tokens: list[Token]) -> str:
    """Return the kind of the first token that is no content word."""
    return next((t.kind for t in tokens if not (t.kind == "word" and t.terms)), "")


def _moves_someone(clause: Clause, grammar: Grammar) -> bool:
    """Return whether a bare name goes into or out of a record: "Remove kim from a/b"."""
    tokens = [token for token in clause.tokens if token is not clause.verb_token]
    if not clause.verb or not clause.verb.generic or clause.verb.actions.get("read") == 1:
        return False

    def is_someone(token: Token) -> bool:
        return token.kind == "name" or any(not t.known or t.concepts & _PEOPLE for t in token.terms)

    rest = [*dropwhile(is_someone, tokens)]
    return 0 < len(rest) < len(tokens) and rest[0].text in grammar.directions


def _makes_it_so(clause: Clause, grammar: Grammar) -> bool:
    """Return whether "make" changes a record, as in "make order 7 urgent"."""
    verb, tokens = clause.verb_token, clause.tokens
    if verb is None or verb.text not in grammar.makers:
        return False
    return _kind_after_nouns(tokens[tokens.index(verb) + 1 :]) == "id"


def _is_content(token: Token) -> bool:
    return token.kind == "word" and bool(token.terms) and not _is_stray(token.terms[-1])


def _is_stray(term: SearchTerm) -> bool:
    return (term.generic and not term.concepts) or "new" in term.concepts


def _is_bare(verb: SearchTerm) -> bool:
    """Return whether a generic verb is useless as a search term: "record" in "record a payment"."""
    return verb.generic and (verb.noun or not verb.concepts)


def _is_hedged(words: list[str], grammar: Grammar) -> bool:
    """Return whether the intent has a condition or asks for advice ("should I …")."""
    asks = any(a in grammar.modals and b in grammar.speakers for a, b in pairwise(words))
    return asks or not grammar.conditions.isdisjoint(words)


def _is_no_order(clause: Clause, language: Language) -> bool:
    """Return whether it is negated, or only says what somebody might or will do."""
    grammar = lexicon().grammar[language]
    before_verb = takewhile(lambda token: token is not clause.verb_token, clause.tokens)
    words = {token.text for token in (before_verb if language == "en" else clause.tokens)}
    return bool(
        words & grammar.negations or (words & grammar.plans and not words & grammar.addresses)
    )


def _is_plural(token: Token, language: Language) -> bool:
    if language == "en":
        return singular(token.text) != token.text
    lemma = token.terms[-1].lemma
    return not token.text.endswith((lemma, "es", "den")) and token.terms[-1].known
