"""Which of a field's allowed values a text means."""

import re
from collections.abc import Sequence

from alfred_extractor.layout.vocabulary import TOKEN, fold, squash
from alfred_shared.concepts import terms_of

_TICKS = "☒☑✓✔✗✘■●◉"
_TICKED = re.compile(rf"(?:[{_TICKS}]|[\[(] ?[xX] ?[\])])([^{_TICKS}☐□○\[(]*)")


def choice_in(text: str, choices: Sequence[str]) -> str | None:
    """The one choice that the text names, in any language, or ticks among several."""
    if ticked := _TICKED.search(text):
        text = ticked[1]
    elif "☐" in text or "□" in text:
        return None
    named = [choice for choice in choices if _words(choice) in _words(text)]
    longest = [c for c in named if not any(c != o and squash(c) in squash(o) for o in named)]
    found = longest or [choice for choice in choices if terms_of(choice) == terms_of(text)]
    return found[0] if len(found) == 1 else None


def _words(text: str) -> str:
    return f" {' '.join(TOKEN.findall(fold(text)))} "
