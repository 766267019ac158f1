"""What can be the name of a firm or a person, and what a street or a town looks like."""

import re
from functools import lru_cache

from alfred_extractor.layout.document import LARGER
from alfred_extractor.layout.spans import Span, aligned, below, right_of, space
from alfred_extractor.layout.vocabulary import CACHED_TEXTS, cues, says, squash
from alfred_shared.values.addresses import mentions_postcode
from alfred_shared.values.countries import is_country_name

MAX_NAME_WORDS = 9
MAX_LOWER_CASE_WORDS = 2
MAX_STREET_LENGTH = 90
WRAP_GAP = 0.7
WIDE_SPACE = 1.5
_ADDRESS_FOLLOWS = re.compile(r" [|•·] |(?:,| [–-]) (?=.*(?:\d|, | [–-] ))")
_NOT_IN_NAMES = re.compile(r"@|://|www\.|\d{5}|\d[.,/]\d\d|[:!?€$£%]")
_HOUSE_NUMBER_FIRST = re.compile(r"\d+[a-zA-Z]?,? \w+ \w")
_REGISTRATION = re.compile(r" *[(（][^()]*\d{4}[^()]*\)?.*$| +\d{5,}-?[A-Z]?$")
_BEFORE_NAME = re.compile(r"(?:(?:©|\(c\)|copyright\b)[ \d,–-]*)+|spett(?:\.?le|abile) ")
_GOES_ON = ("&", "+", " und", " and", " et", " en", " für", " of")


def has_postcode(span: Span) -> bool:
    if len(span.text) == 5 and span.text.isdigit():
        # Forms print the postcode and the town in boxes of their own.
        town = right_of(span)
        return bool(town and space(span, town) < 3 and town.text.isupper() and not town.has_digit)
    return mentions_postcode(span.text)


def is_country(text: str) -> bool:
    """Return whether the text names a country, perhaps before `(DE)` or `/ Allemagne`."""
    return is_country_name(re.sub(r"(\(\w+\)|/ \w+)$", "", text))


def is_street(span: Span) -> bool:
    text = span.text
    return len(text) < MAX_STREET_LENGTH and ":" not in text[3:] and says("street", span.folded)


def name_in(span: Span) -> Span | None:
    """Return the span, less a registration number or an opening "©", if it could be a name."""
    if registration := _REGISTRATION.search(span.text):
        span = span.part(0, registration.start())
    if before := _BEFORE_NAME.match(span.folded):
        span = span.part(before.end())
    if (end := legal_form_end(span)) and re.match(r",? \d+ \w", span.text[end:]):
        span = span.part(0, end)
    span = span.stripped(" :*-|•·", " ,;*-|•·")
    text = span.text
    letters = sum(map(str.isalpha, text))
    is_spaced_out = letters == span.word_count
    if letters < max(2, len(text) / 2) or (span.word_count > MAX_NAME_WORDS and not is_spaced_out):
        return None
    if _NOT_IN_NAMES.search(text) or (_HOUSE_NUMBER_FIRST.match(text) and is_street(span)):
        return None
    if any(says(cue, span.folded) for cue in ("not_a_name", "salutation")) or is_country(text):
        return None
    if legal_form_end(span):
        return span
    is_sentence = sum(w.islower() and len(w) > 3 for w in text.split()) > MAX_LOWER_CASE_WORDS
    is_place = _HOUSE_NUMBER_FIRST.match(text) or is_street(span) or has_postcode(span)
    return None if is_sentence or is_place else span


def before_address(line: Span) -> Span:
    """Return the start of a line that goes on with an address, or else all of it."""
    address = _ADDRESS_FOLLOWS.search(line.text, legal_form_end(line) or 0)
    return line.part(0, address.start()) if address else line


def legal_form_end(span: Span) -> int | None:
    """Return where "GmbH" or "Ltd." ends, if one follows some other word."""
    return _legal_form_end(span.text, span.folded)


@lru_cache(maxsize=CACHED_TEXTS)
def _legal_form_end(text: str, folded: str) -> int | None:
    forms = cues("text")["legal_form"].finditer(folded)
    # Without its dots, a form in lower case is some other word: "as" is not "a.s.".
    printed = ((m, text[m.start() : m.end()]) for m in forms if m.start() > 1)
    ends = [m.end() for m, form in printed if not form.islower() or "." in form[:-1]]
    if not ends:
        return None
    suffix = re.match(r" \(haftungsbeschränkt\)|\.|", text[ends[-1] :])
    return ends[-1] + len(suffix[0] if suffix else "")


def without_legal_form(folded: str) -> str:
    return cues("text")["legal_form"].sub("", folded)


def wraps(first: Span, second: Span) -> bool:
    """Return whether one name runs over both lines, so that the second is no name by itself."""
    if first.text.endswith(_GOES_ON) or second.text.startswith(("&", "+ ")):
        return True
    own = cues("text")["trade"].sub("", without_legal_form(second.folded))
    return own != second.folded and len(squash(own)) < 3 and not legal_form_end(first)


def whole_name(name: Span) -> list[Span]:
    """Return the name with its rest, after a wide space or on the next line."""
    beside = right_of(name) if name.scanned else None
    if beside and space(name, beside) < WIDE_SPACE and wraps(name, beside) and name_in(beside):
        return [name, beside]
    under = below(name, WRAP_GAP)
    if not (under and aligned(name, under) and (rest := name_in(under))):
        return [name]
    if wraps(name, under):
        return [name, rest]
    # A column that has no room for the legal form has none for the rest of the name either.
    form = None if legal_form_end(name) or legal_form_end(rest) else below(under, WRAP_GAP)
    is_form = form and aligned(name, form) and not squash(without_legal_form(form.folded))
    return [name, rest, form] if form and is_form and name.height < LARGER * rest.height else [name]
