"""Whether a wanted field's name, where it is printed, is a label that asks for that field."""

import re
from dataclasses import dataclass

from alfred_extractor.layout.spans import Span

LEADING, TRAILING = " :：?;.,_=-–—)#*|", " _|*:-–—"
HINT = re.compile(r"[ .:]*\((?:e?[ns]|[^()\d]{4,})\)")
"""As in "Name (please print)" and "Date(s)"."""
NO_COLON, AFTER_A_VALUE, PART_OF_LABEL, PART_OF_TEXT = 0.95, 0.8, 0.75, 0.52

_REST_OF_LABEL = re.compile(r" (?:name|no|nr|number|#|address)\W*", re.IGNORECASE)
_COLON = re.compile(r"[ .#)']*[:?]")
_LONGER_LABEL = re.compile(r"[ ,/]*[^\W\d][^\d:]{0,24}:(?!\d)")
_ENUMERATION = re.compile(r"^\W*(\d{1,2}|[a-z])[.)]")


@dataclass(slots=True)
class Prompt:
    label: Span
    rest: Span
    """What its cell holds after it."""
    quality: float
    """From 0 for words in a sentence to 1 for a label and nothing else."""

    @property
    def has_colon(self) -> bool:
        end = self.label.row.text[self.label.end - 1 : self.label.end + 3]
        return ":" in end or "?" in end


def prompt_at(name: Span) -> Prompt:
    rest, quality = name.after(), 1.0
    if more := HINT.match(rest.text) or _REST_OF_LABEL.fullmatch(rest.text):
        rest = rest.part(more.end())
    colon = _COLON.match(name.row.text, rest.start) is not None
    longer = None if colon else _LONGER_LABEL.match(rest.text)
    if longer and (" " not in longer[0].strip() or longer[0].islower()):
        rest, quality, colon = rest.part(longer.end()), PART_OF_LABEL, True
    label, rest = Span(name.row, name.start, rest.start), rest.stripped(LEADING, TRAILING)
    quality *= _by_words_before(name, colon) * (1 if colon else _by_words_after(name, rest))
    return Prompt(label, rest, quality)


def _by_words_before(name: Span, colon: bool) -> float:
    before = name.before()
    words = _ENUMERATION.sub("", before.folded).strip(" (*-•_.")
    if not words:
        return 1.0
    if words[-1].isalpha() and ":" not in words and before.text.isupper() == name.text.isupper():
        if colon and words.count(" ") < 3:
            return PART_OF_LABEL
        return PART_OF_TEXT if words.count(" ") < 2 else 0.0
    return 1.0 if colon else AFTER_A_VALUE * name.text[0].isupper()


def _typeface_changes(name: Span, rest: Span) -> bool:
    return name.words[-1].bold != rest.words[0].bold


def _by_words_after(name: Span, rest: Span) -> float:
    """Without a colon, only a digit or a change of case shows where a label ends."""
    if not rest.text:
        return 1.0
    if _typeface_changes(name, rest):
        return NO_COLON
    first = rest.text.split()[0]
    if not first[0].isalpha() or any(map(str.isdigit, first)):
        return NO_COLON
    if first[0].islower():
        return 0.0
    if first.isupper() != name.text.isupper():
        return NO_COLON
    return PART_OF_TEXT if rest.word_count <= 6 else 0.0
