"""Matches a text to one of a field's allowed values."""

import re
from collections.abc import Sequence

from alfred_extractor.layout.vocabulary import TOKEN, fold_letters, squash
from alfred_shared.text.choices import choice_meant, only

_TICKS = "☒☑✓✔✗✘■●◉"
_TICKED = re.compile(rf"(?:[{_TICKS}]|[\[(] ?[xX] ?[\])])([^{_TICKS}☐□○\[(]*)")


def ticked(text: str) -> str:
    """Return the words beside the ticked boxes, or the text unchanged if it has no boxes."""
    if found := [words.strip(" ,;/") for words in _TICKED.findall(text)]:
        return ", ".join(found)
    return "" if "☐" in text or "□" in text else text


def choice_in(text: str, choices: Sequence[str]) -> str | None:
    """Return the one choice that the text names, in any language, or ticks among several."""
    text = ticked(text)
    named = [choice for choice in choices if _words(choice) in _words(text)]
    longest = [c for c in named if not any(c != o and squash(c) in squash(o) for o in named)]
    found: str | None = only(longest) if longest else choice_meant(text, [(c, c) for c in choices])
    return found


def _words(text: str) -> str:
    return f" {' '.join(TOKEN.findall(fold_letters(text)))} "
