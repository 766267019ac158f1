"""Tags an intent's tokens as words, names, ids or values, and gives words their search terms."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from alfred_shared.text.lexicon import Language, SearchTerm, lexicon
from alfred_shared.text.normalise import fold, words_of
from alfred_shared.text.tokens import IntentToken, tokenise

Kind = Literal["word", "name", "id", "amount", "value", "break"]

_MAX_CHARACTERS = 600
_HINTS = ("email", "url", "file", "domain", "phone")
_KINDS: dict[str, Kind] = {"quote": "name", "signed": "name", "id": "id", "break": "break"}
_KINDS |= {"amount": "amount", "decimal": "amount", "percent": "amount"}


@dataclass(eq=False)
class Token:
    kind: Kind
    text: str
    """Folded."""
    terms: tuple[SearchTerm, ...] = ()
    """For an address, URL or the like, the term for its kind."""
    capital: bool = False
    span: tuple[int, int] = (0, 0)
    """Start and end in the intent. The parts of `camelCase` or a slug share one span."""

    @property
    def says_new(self) -> bool:
        return any("new" in term.concepts for term in self.terms)


def tagged_tokens(intent: str) -> tuple[list[Token], Language]:
    """Return the tokens of the intent's first 600 characters, and its language."""
    tokens = [token for found in tokenise(intent[:_MAX_CHARACTERS]) for token in _tagged(found)]
    language = _language([token.text for token in tokens if token.kind == "word"])
    tokens = _with_terms(tokens, language)
    _find_names(tokens, language)
    _find_quantities(tokens)
    for before, token in pairwise(tokens):
        is_unknown = token.kind == "word" and token.terms and not token.terms[0].known
        follows_noun = language == "de" and before.capital and not token.capital
        if before.text in lexicon().grammar[language].namers or (is_unknown and follows_noun):
            token.kind = "name" if token.kind in ("word", "id") else token.kind
    return tokens, language


def _tagged(found: IntentToken) -> list[Token]:
    kind, text, span = found.kind, found.text, (found.start, found.end)
    if kind == "word":
        capital = text[0].isupper() and not text.removesuffix("s").isupper()
        parts = words_of(text) if text[0].islower() else [fold(text)]
        return [Token("word", part, capital=capital, span=span) for part in parts]
    if kind == "slug":
        words = words_of(text)
        if not lexicon().phrase(words, 0) and lexicon().grammar["en"].stop_words.isdisjoint(words):
            terms = (term for word in words for term in lexicon().word(word, "en"))
            return [Token("name", text, tuple(terms), span=span)]
        return [Token("word", word, span=span) for word in words]
    if kind in _HINTS:
        return [Token("name", text, (lexicon().concept(kind),), span=span)]
    return [Token(_KINDS.get(kind, "value"), fold(text), span=span)]


def _language(words: list[str]) -> Language:
    def votes(language: Language) -> int:
        stop_words = lexicon().grammar[language].stop_words
        known = [word in stop_words or lexicon().knows(word, language) for word in words]
        # German borrows its nouns, so the opening verb breaks a tie: "Schließe Issue 4".
        return 2 * sum(known) + any(known[:1])

    # It also puts its verb, or a part of it, last: "Pull Request 4 mergen".
    verbs = (lexicon().verb(a, "de", b) for z in words[-1:] for a, b in ((z, ""), (words[0], z)))
    ends_in_verb = any(verbs) and not lexicon().knows(words[-1], "en")
    return "de" if votes("de") + 4 * ends_in_verb > votes("en") else "en"


def _with_terms(tokens: list[Token], language: Language) -> list[Token]:
    """Return the tokens with their search terms, each set phrase joined into one token."""
    words = [token.text if token.kind == "word" else "" for token in tokens]
    grammar = lexicon().grammar[language]
    joined, position = [], 0
    while position < len(tokens):
        token, length = tokens[position], 1
        if phrase := lexicon().phrase(words, position):
            term, length = phrase
            capital = token.capital and tokens[position + length - 1].capital
            span = token.span[0], tokens[position + length - 1].span[1]
            token = Token(
                "word", " ".join(words[position : position + length]), (term,), capital, span
            )
        elif token.kind == "word" and token.text in grammar.times:
            token.kind = "value"
        elif token.kind == "word" and token.text not in grammar.stop_words and len(token.text) > 1:
            token.terms = lexicon().word(token.text, language)
        joined.append(token)
        position += length
    return joined


def _find_names(tokens: list[Token], language: Language) -> None:
    content = [token for token in tokens if token.kind == "word" and token.terms]
    if language == "en" and all(token.capital and token.terms[0].known for token in content):
        return
    determiners = lexicon().grammar[language].determiners
    for position, token in enumerate(tokens):
        if token.kind != "word" or not token.capital or not token.terms:
            continue
        before = tokens[position - 1] if position else Token("break", ".")
        after = tokens[position + 1] if position + 1 < len(tokens) else Token("break", ".")
        known = token.terms[-1].known
        if before.kind == "break" and before.text != ",":
            particle = next(each.text for each in reversed(tokens) if each.kind != "break")
            is_verb = language == "de" and lexicon().verb(token.text, "de", particle)
            named = not (known or is_verb) and after.capital
        elif language == "de":
            # Every German noun has a capital, but a name alone has no article.
            named = not known and (after.capital or before.text not in determiners)
        else:
            named = True
        if named:
            token.kind = "name"
    for is_name, run in groupby(tokens, lambda token: token.kind == "name" and token.capital):
        if is_name and len(words := list(run)) > 1:
            for token in words:
                token.terms = token.terms if " " in token.text else ()


def _find_quantities(tokens: list[Token]) -> None:
    """Tag a short number as an id only after a noun: order 7, but not 7 orders or 7 May."""
    for position, token in enumerate(tokens):
        if token.kind == "id" and token.text.isdigit() and len(token.text) < 4:
            before, after = tokens[max(position - 1, 0)], tokens[min(position + 1, len(tokens) - 1)]
            follows_noun = before.terms or before.text in ("id", "no", ".")
            counts = position == 1 and after.kind == "word" and after.terms
            token.kind = "id" if follows_noun and not counts else "value"
