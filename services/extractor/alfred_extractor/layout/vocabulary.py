"""The printed words that the reader knows, loaded from the files in `words/`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

TOKEN = re.compile(r"[a-z]+|\d+|#")
CACHED_TEXTS = 8192
_PART = re.compile(r"<(\w+)>")
_NOT_PATTERN = re.compile(r"[^a-z\d#{|}]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_LOOKALIKES = {"°": "o", "º": "o", "ß": "s", "№": "#", "’": "'", "−": "-", "–": "-", "：": ":"}


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        plain = _LOOKALIKES.get(letter) or unicodedata.normalize("NFD", letter.lower())[0]
        self[code] = plain
        return plain


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case without accents, letter for letter, so that offsets hold in both."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


@lru_cache(maxsize=CACHED_TEXTS)
def squash(text: str) -> str:
    return "".join(TOKEN.findall(fold(text)))


@dataclass(slots=True, eq=False)
class _Step:
    """One letter of a pattern and what may follow it; a pattern's end has only a role."""

    letter: str
    following: list["_Step"]
    role: str = ""


class _State(dict[str, "_State | None"]):
    """The steps that may follow some letters. Where a letter leads is worked out on first use."""

    def __init__(self, steps: list[_Step]) -> None:
        self._steps = steps
        self.roles = tuple(dict.fromkeys(step.role for step in steps if step.role))

    def __missing__(self, letter: str) -> "_State | None":
        steps = [after for step in self._steps if step.letter == letter for after in step.following]
        self[letter] = _State(steps) if steps else None
        return self[letter]

    def after(self, letters: str) -> "_State | None":
        state = self
        for letter in letters:
            if (following := state[letter]) is None:
                return None
            state = following
        return state


class Lexicon:
    """Labels by their letters alone, since OCR and typists disagree about spaces and dots.

    The patterns stand for over 100,000 spellings, so they are walked as a graph, not expanded.
    """

    def __init__(self, labels: Mapping[str, Iterable[str]]) -> None:
        first: list[_Step] = []
        for role, patterns in labels.items():
            end = [_Step("", [], role)]
            for pattern in patterns:
                for spelling in {fold(pattern), fold(pattern.translate(_UMLAUTS))}:
                    first += _steps(reversed(_NOT_PATTERN.sub("", spelling)), end)
        self._start = _State(first)

    def find(self, folded: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """Start, end and roles of the longest labels, from left to right."""
        tokens = list(TOKEN.finditer(folded))
        first = 0
        while first < len(tokens):
            state, best = self._start, None
            for last in range(first, len(tokens)):
                if (following := state.after(tokens[last][0])) is None:
                    break
                state = following
                if state.roles:
                    best = last, state.roles
            if best:
                yield tokens[first].start(), tokens[best[0]].end(), best[1]
                first = best[0]
            first += 1


def _steps(backwards: Iterator[str], following: list[_Step]) -> list[_Step]:
    """The first steps of a pattern, which is read from its end up to the brace that opens it."""
    choices: list[_Step] = []
    steps = following
    for letter in backwards:
        if letter == "{":
            break
        if letter == "|":
            choices += steps
            steps = following
        else:
            steps = _steps(backwards, steps) if letter == "}" else [_Step(letter, steps)]
    return list(dict.fromkeys([*choices, *steps]))


class Cues:
    """Named patterns; `matching` gives the names that fit a text, in the order of the file."""

    def __init__(self, patterns: Mapping[str, list[str]]) -> None:
        self._sources = {name: "|".join(some) for name, some in patterns.items()}
        # Looking for a pattern's plain letters first is many times faster than running it.
        self._tests = [
            (_plain_letters(p), name, p) for name, some in patterns.items() for p in some
        ]

    def __getitem__(self, name: str) -> re.Pattern[str]:
        return _compile(self._sources[name])

    def matching(self, folded: str) -> tuple[str, ...]:
        hopeful = [(name, pattern) for letters, name, pattern in self._tests if letters in folded]
        return tuple({name: None for name, pattern in hopeful if _compile(pattern).search(folded)})


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def _plain_letters(pattern: str) -> str:
    """The longest run of letters that every match contains; empty if there is none."""
    pattern = re.sub(r"\\.|\[[^]]*\]", "~", pattern)
    while "(" in pattern:
        pattern = re.sub(r"\([^()]*\)", "~", pattern)
    runs = [] if "|" in pattern else re.findall(r"[a-zA-Z]+(?![?*{])", pattern)
    return str(max(runs, key=len, default=""))


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / name).read_text(encoding="utf-8"))


@cache
def cues(group: str) -> Cues:
    return Cues(_load("cues.toml")[group])


@lru_cache(maxsize=CACHED_TEXTS)
def says(cue: str, folded: str) -> bool:
    return cues("text")[cue].search(folded) is not None


@cache
def lexicon() -> Lexicon:
    data = _load("labels.toml")
    return Lexicon(
        {
            role: [_PART.sub(lambda part: data["parts"][part[1]], p) for p in patterns]
            for role, patterns in data["labels"].items()
        }
    )
