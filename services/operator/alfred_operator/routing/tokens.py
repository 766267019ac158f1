"""An intent as words, values and breaks. Values are evidence of a record, not words to find."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from alfred_operator.routing.lexicon import Language, Term, lexicon
from alfred_operator.routing.morphology import fold, words_of

Kind = Literal["word", "name", "id", "value", "break"]

_MAX_CHARACTERS = 600
_CURRENCY = r"(?:[€$£]|(?i:eur|usd|gbp|chf|euros?|dollars?|pounds?|cents?)\b)"
_PATTERNS = {
    "quoted": r"""["„“«»][^"„“”«»]{1,200}["“”«»]|(?<!\w)['‘‚`][^'‘’`]{1,200}['’‘`](?!\w)""",
    "email": r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "url": r"https?://\S*[^\s.,;?!]",
    "file": r"[\w./-]*\w\.(?:pdf|png|jpe?g|csv|txt|md|json|ya?ml|xml|zip|docx?|xlsx?|html|js|py)\b",
    "domain": r"[a-z][\w-]+(?:\.[a-z][a-z0-9-]+)+\b",
    "phone": r"\+\d[\d /-]{5,20}\d",
    "date": r"\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.(?:\d{2,4})?|\d\d?/\d\d?/\d{2,4}|\d\d?:\d\d"
    r"|\d\d?(?:st|nd|rd|th|am|pm)\b|(?:19|20)\d\d(?![\w-])|Q[1-4]\b",
    "amount": rf"{_CURRENCY} ?\d(?:[\d.,]*\d)?|\d[\d.,]* ?(?:{_CURRENCY}|%)|\d+(?:[.,]\d+)+",
    "id": r"[#@][\w-]+|[\w-]+(?:/[\w-]+)+|[\w-]*\d(?:[\w.-]*\w)?|[A-Z]+(?:_[A-Z]+)+\b"
    r"|[a-z]{2,5}_(?=\w*[A-Z])\w+",
    "slug": r"[a-z]{3,}(?:[-_][a-z]{3,})+\b",
    "word": r"[^\W\d_]+",
    "break": r"[,.;:?!()\n]|\s[-–—]+\s|—",
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()))
_HINTS = ("email", "url", "file", "domain", "phone")


@dataclass(eq=False)
class Token:
    kind: Kind
    text: str
    """Folded."""
    terms: tuple[Term, ...] = ()
    """For a value, what kind of thing it is."""
    capital: bool = False


def tokenize(intent: str) -> tuple[list[Token], Language]:
    text = unicodedata.normalize("NFKC", intent[:_MAX_CHARACTERS])
    tokens = [token for found in _TOKEN.finditer(text) for token in _tokens(found)]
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


def _tokens(found: re.Match[str]) -> list[Token]:
    kind, text = found.lastgroup or "", found[0]
    if kind == "word":
        capital = text[0].isupper() and not text.removesuffix("s").isupper()
        parts = words_of(text) if text[0].islower() else [fold(text)]
        return [Token("word", part, capital=capital) for part in parts]
    if kind == "slug":
        words = words_of(text)
        if not lexicon().phrase(words, 0) and lexicon().grammar["en"].empty.isdisjoint(words):
            terms = (term for word in words for term in lexicon().word(word, "en"))
            return [Token("name", text, tuple(terms))]
        return [Token("word", word) for word in words]
    if kind in _HINTS:
        return [Token("name", text, (lexicon().concept(kind),))]
    kinds: dict[str, Kind] = {"quoted": "name", "id": "id", "break": "break"}
    return [Token(kinds.get(kind, "value"), fold(text))]


def _language(words: list[str]) -> Language:
    def votes(language: Language) -> int:
        empty = lexicon().grammar[language].empty
        return sum(word in empty or lexicon().knows(word, language) for word in words)

    return "de" if votes("de") > votes("en") else "en"


def _with_terms(tokens: list[Token], language: Language) -> list[Token]:
    """A set phrase becomes one token."""
    words = [token.text if token.kind == "word" else "" for token in tokens]
    grammar = lexicon().grammar[language]
    joined, place = [], 0
    while place < len(tokens):
        token, length = tokens[place], 1
        if phrase := lexicon().phrase(words, place):
            term, length = phrase
            capital = token.capital and tokens[place + length - 1].capital
            token = Token("word", " ".join(words[place : place + length]), (term,), capital)
        elif token.kind == "word" and token.text in grammar.times:
            token.kind = "value"
        elif token.kind == "word" and token.text not in grammar.empty and len(token.text) > 1:
            token.terms = lexicon().word(token.text, language)
        joined.append(token)
        place += length
    return joined


def _find_names(tokens: list[Token], language: Language) -> None:
    content = [token for token in tokens if token.kind == "word" and token.terms]
    if language == "en" and all(token.capital and token.terms[0].known for token in content):
        return
    determiners = lexicon().grammar[language].determiners
    for place, token in enumerate(tokens):
        if token.kind != "word" or not token.capital or not token.terms:
            continue
        before = tokens[place - 1] if place else Token("break", ".")
        after = tokens[place + 1] if place + 1 < len(tokens) else Token("break", ".")
        known = token.terms[-1].known
        if before.kind == "break" and before.text != ",":
            named = not known and after.capital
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
    """A bare number names a record only after a noun: order 7, but not 7 orders or 7 May."""
    for place, token in enumerate(tokens):
        if token.kind == "id" and token.text.isdigit() and len(token.text) < 4:
            before, after = tokens[max(place - 1, 0)], tokens[min(place + 1, len(tokens) - 1)]
            follows_noun = before.terms or before.text in ("id", "no", ".")
            counts = place == 1 and after.kind == "word" and after.terms
            token.kind = "id" if follows_noun and not counts else "value"
