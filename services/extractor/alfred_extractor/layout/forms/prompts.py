"""Whether a wanted field's name, where it is printed, is a label that asks for that field."""

import re
from dataclasses import dataclass

from alfred_extractor.layout.spans import Span

LEADING, TRAILING = " :：?;.,_=-–—)#*|", " _|*:-–—"
HINT = re.compile(r"[ .:]*\((?:e?[ns]|[^()\d]{4,})\)")
"""As in "Name (please print)" and "Date(s)"."""

_REST_OF_LABEL = re.compile(r" (?:name|no|nr|number|#|address)\W*", re.IGNORECASE)
_COLON = re.compile(r"[ .#)']*[:?]")
_LONGER_LABEL = re.compile(r"[ ,/]*[^\W\d][^\d:]{0,24}:(?!\d)")
_ENUMERATION = re.compile(r"^\W*(\d{1,2}|[a-z])[.)]")


@dataclass(slots=True)
class Prompt:
    label: Span
    rest: Span
    """What its cell holds after it."""
    features: list[str]
    """What makes it less than a label and nothing else."""

    @property
    def has_colon(self) -> bool:
        end = self.label.row.text[self.label.end - 1 : self.label.end + 3]
        return ":" in end or "?" in end


def prompt_at(name: Span) -> Prompt:
    rest, features = name.after(), []
    if more := HINT.match(rest.text) or _REST_OF_LABEL.fullmatch(rest.text):
        rest = rest.part(more.end())
    colon = _COLON.match(name.row.text, rest.start) is not None
    longer = None if colon else _LONGER_LABEL.match(rest.text)
    if longer and (" " not in longer[0].strip() or longer[0].islower()):
        rest, features, colon = rest.part(longer.end()), ["part_of_label"], True
    label, rest = Span(name.row, name.start, rest.start), rest.stripped(LEADING, TRAILING)
    features += _words_before(name, colon) + ([] if colon else _words_after(name, rest))
    return Prompt(label, rest, features)


def _words_before(name: Span, colon: bool) -> list[str]:
    before = name.before()
    words = _ENUMERATION.sub("", before.folded).strip(" (*-•_.")
    if not words:
        return []
    if words[-1].isalpha() and ":" not in words and before.text.isupper() == name.text.isupper():
        if colon and words.count(" ") < 3:
            return ["part_of_label"]
        return ["part_of_text" if words.count(" ") < 2 else "in_sentence"]
    return [] if colon else ["after_value" if name.text[0].isupper() else "in_sentence"]


def _words_after(name: Span, rest: Span) -> list[str]:
    """Return the features of a label without a colon, which a digit or a change of type ends."""
    if not rest.text:
        return []
    first = rest.text.split()[0]
    is_code = not first[0].isalpha() or any(map(str.isdigit, first))
    if is_code or name.words[-1].bold != rest.words[0].bold:
        return ["no_colon"]
    if not first[0].islower() and first.isupper() != name.text.isupper():
        return ["no_colon"]
    return ["in_sentence" if first[0].islower() or rest.word_count > 6 else "part_of_text"]
