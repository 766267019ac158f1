"""Splits an intent into clauses and finds the verb of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise

from alfred_operator.routing.tokens import Token
from alfred_shared.text.lexicon import Grammar, Language, SearchTerm, lexicon
from alfred_shared.text.morphology import singular

_AUXILIARIES = frozenset(("is", "was", "has", "are", "were", "should", "must", "needs", "got"))
_GERMAN_AUXILIARIES = frozenset(
    ("wurde", "wurden", "war", "waren", "ist", "sind", "habe", "hat", "haben", "hatte", "hatten")
)
_PAST_PARTICIPLE = re.compile(r"(an|auf|aus|ab|ein|hinzu|hoch|zurueck|frei|fest|um|zu|)ge")
_ALSO_EARLY = frozenset(("an", "aus", "zu", "hinzu", "ab", "hoch", "zurueck", "fest", "weg"))
"""Particles that people also put before the object: "Leg an einen Kunden"."""
_ASPECTS = frozenset(("history", "detail", "status", "list", "number", "summary", "statistic"))
_PARTICIPLE = re.compile(r"t(e[nrs]?)?$")


@dataclass
class Clause:
    tokens: list[Token] = field(default_factory=list)
    joined: bool = False
    """Whether it follows an "and", and so may be only the end of a list."""
    aside: bool = False
    asks: bool = False
    verb: SearchTerm | None = None
    verb_token: Token | None = None

    @property
    def leads(self) -> bool:
        """Whether it is a question or a command, rather than a remark or a wish."""
        return self.asks or (self.verb is not None and "weak" not in self.verb.actions)

    @property
    def announces(self) -> bool:
        """Whether it opens as "New ticket" does."""
        return any(token.says_new for token in self.tokens[:1])


def clauses_of(tokens: list[Token], language: Language) -> list[Clause]:
    """Return the clauses: at least one."""
    grammar = lexicon().grammar[language]
    clauses = _split(tokens, grammar)
    for position, clause in enumerate(clauses):
        is_led = any(earlier.leads or earlier.announces for earlier in clauses[:position])
        is_item = _is_list(clause) and is_led
        clause.joined |= is_item
        if not (clause.aside or (is_item and language == "de")):
            _find_action(clause, clauses[position + 1 :], language)
    kept = clauses[:1]
    for clause in clauses[1:]:
        if clause.joined and not clause.leads:
            comma = [Token("break", ",")] if _is_list(clause) else []
            kept[-1].tokens += [*comma, *clause.tokens]
        else:
            kept.append(clause)
    return kept


def _split(tokens: list[Token], grammar: Grammar) -> list[Clause]:
    clauses = [Clause()]
    for token in tokens:
        word = token.text if token.kind == "word" else ""
        if token.kind == "break" or word in grammar.joiners or word in grammar.asides:
            aside = word in grammar.asides
            clauses.append(Clause(joined=word in grammar.joiners, aside=aside))
        else:
            clauses[-1].tokens.append(token)
    return [clause for clause in clauses if clause.tokens] or [Clause()]


def _is_list(clause: Clause) -> bool:
    """Return whether it is a label and a value, as in "add a contact, email jo@example.com"."""
    return len(clause.tokens) == 2 and clause.tokens[1].kind != "word"


def _find_action(clause: Clause, later: list[Clause], language: Language) -> None:
    grammar = lexicon().grammar[language]
    opening = next(dropwhile(lambda t: t.text in grammar.prepositions, clause.tokens), None)
    if opening and opening.text.partition(" ")[0] in grammar.questions:
        clause.asks = not clause.joined or any(token.terms for token in clause.tokens)
        return
    verbs = _english_verbs(clause) if language == "en" else _german_verbs(clause, later)
    for token, verb in verbs:
        if clause.verb is None or "weak" in clause.verb.actions:
            clause.verb_token, clause.verb = token, verb
    if clause.verb_token and clause.verb_token.text in grammar.light_verbs:
        clause.verb = _outcome(clause, grammar) or clause.verb


def _outcome(clause: Clause, grammar: Grammar) -> SearchTerm | None:
    """Return the verb that "make it invalid" or "mark it as resolved" implies."""
    for before, token in pairwise(clause.tokens):
        if token.kind != "word" or token.capital or token is clause.verb_token:
            continue
        term = token.terms[-1] if token.terms else None
        is_state = token.text.endswith(("ed", "id", "line", "t", "ne", "ig", "en", "ble"))
        if term and is_state and before.text not in grammar.determiners:
            changes = term.actions and "read" not in term.actions and not term.noun
            if changes and (term.concepts or token.text.endswith("ed")):
                return term
    return None


def _english_verbs(clause: Clause) -> Iterator[tuple[Token, SearchTerm]]:
    """Yield possible verbs. A command's verb precedes its first noun, unless it is passive."""
    grammar, tokens = lexicon().grammar["en"], clause.tokens
    fronted = bool(tokens) and tokens[0].text in grammar.prepositions
    after_noun = False
    for position, token in enumerate(tokens):
        before, rest = tokens[position - 1].text if position else "", tokens[position + 1 :]
        if before == "be" and token.terms and token.terms[0].actions:
            yield token, token.terms[0]
        verb = _english_verb(token, rest) if token.kind == "word" else None
        placed = not before or before in grammar.fillers or before == "to"
        if verb and not _is_noun(verb, rest, after_joiner=clause.joined):
            wishes = token.text.removesuffix("s") in ("want", "need")
            if (placed and not after_noun) or wishes or (fronted and verb.generic):
                yield token, verb
                continue
        after_noun |= bool(token.terms) or token.kind != "word"


def _english_verb(token: Token, rest: list[Token]) -> SearchTerm | None:
    prepositions = lexicon().grammar["en"].prepositions
    # The "in" of "drop the branch in a/b" leads its own phrase.
    leading = {a for a, b in pairwise(rest[1:]) if a.text in ("in", "on") and _is_object(b, "en")}
    free = (each.text for each in rest if each not in leading)
    particles = (each for each in free if each in prepositions or each == "offline")
    phrasal = (lexicon().verb(token.text, "en", particle) for particle in particles)
    return next(filter(None, phrasal), None) or lexicon().verb(token.text, "en")


def _is_object(token: Token, language: Language) -> bool:
    """Return whether a preposition's object can begin with this token."""
    is_article = token.text in lexicon().grammar[language].determiners
    return token.kind != "word" or bool(token.terms) or is_article


def _is_noun(verb: SearchTerm, rest: list[Token], *, after_joiner: bool) -> bool:
    """Return whether the word is a noun here, as in "Order 7 is late" or "name and email"."""
    following = next((token for token in rest if token.kind == "word"), None)
    if following and following.text in _AUXILIARIES:
        return True
    if after_joiner and not (verb.generic and rest):
        return not rest or (not rest[0].capital and (rest[0].kind != "word" or bool(rest[0].terms)))
    if verb.noun and verb.generic and verb.actions.get("create") == 1 and rest and rest[0].terms:
        return singular(rest[0].text) != rest[0].text  # "Open tickets", "Draft invoices"
    if verb.noun and not verb.generic and rest:
        has_object = any(token.text in ("as", "with", "to") for token in rest)
        is_numbered = rest[0].kind == "id" and "/" not in rest[0].text
        is_label = is_numbered or any(t.concepts & _ASPECTS for t in rest[0].terms)
        return is_label and not has_object
    return False


def _ends_in_infinitive(tokens: list[Token], verb: SearchTerm | None) -> bool:
    """Return whether it ends as "Ticket schließen" does, and not as "Ticket wurde geschlossen"."""
    *before, last = (token.text for token in tokens)
    if verb is None or not last.endswith("n"):
        return False
    if last != verb.lemma and _PAST_PARTICIPLE.match(last):
        return False
    has_zu = before[-1:] == ["zu"] or ("zu" in last and last != verb.lemma)
    return has_zu or _GERMAN_AUXILIARIES.isdisjoint(before)


def _german_verbs(clause: Clause, later: list[Clause]) -> Iterator[tuple[Token, SearchTerm]]:
    """Yield possible verbs. An imperative comes first; a particle or infinitive comes last."""
    tokens = [token for token in clause.tokens if token.text not in ("bitte", "werden")]
    prepositions = lexicon().grammar["de"].prepositions
    ends = [each.tokens[-1] for each in (clause, *later) if each.tokens]
    particles = [end.text for end in ends if not end.capital]
    # "Setze ihn auf inaktiv" is no "aufsetzen".
    leading = {a for a, b in pairwise(tokens) if a.text not in _ALSO_EARLY and _is_object(b, "de")}
    leading.update(token for token in tokens[-2:-1] if token.text == "auf")  # "Auf hoch"
    particles += [t.text for t in reversed(tokens) if t.text in prepositions and t not in leading]
    for position, token in enumerate(tokens):
        if token.kind != "word" or (position and token.capital):
            continue
        if " " in token.text and token.terms[0].actions and not token.terms[0].noun:
            yield token, token.terms[0]
        verb = lexicon().verb(token.text, "de")
        if position == 0:
            separable = (lexicon().verb(token.text, "de", particle) for particle in particles)
            verb = next(filter(None, separable), verb)
            # "Erstatte" commands, and "Erstattete Bestellungen" does not.
            is_participle = token.text.rstrip("nrs").endswith("tete")
            is_ambiguous = verb and verb.lemma.endswith("ten") and not is_participle
            if verb and _PARTICIPLE.search(token.text) and not is_ambiguous:
                continue
        passive = clause.tokens[-1].text == "werden"
        infinitive = position == len(tokens) - 1 and _ends_in_infinitive(tokens, verb)
        if verb and (position == 0 or passive or infinitive or "weak" in verb.actions):
            yield token, verb
