"""The printed words that the reader knows, loaded from the files in `words/`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress

from alfred_shared.doctypes import document_types
from alfred_shared.text import normalise
from alfred_shared.text.vocabulary import read_table
from alfred_shared.values.companies import LEGAL_FORM_PATTERN

TOKEN = re.compile(r"[a-z]+|\d+|#")
CACHED_TEXTS = 8192
_PART = re.compile(r"<(\w+)>")
_NOT_PATTERN = re.compile(r"[^a-z\d#{|}]")


def fold_letters(text: str) -> str:
    """Return the text folded character by character, so that its offsets hold."""
    return normalise.fold(text, keep_offsets=True)


@lru_cache(maxsize=CACHED_TEXTS)
def squash(text: str) -> str:
    """Return the folded letters, digits and `#` signs alone."""
    return "".join(TOKEN.findall(fold_letters(text)))


@dataclass(slots=True, eq=False)
class _Node:
    """An NFA node: one letter of a pattern and its successors. An end node has only a role."""

    letter: str
    following: list["_Node"]
    role: str = ""


class _State(dict[str, "_State | None"]):
    """A DFA state: the nodes that may come next. Its transitions are computed on first use."""

    def __init__(self, nodes: list[_Node]) -> None:
        self._nodes = nodes
        self.roles = tuple(dict.fromkeys(node.role for node in nodes if node.role))

    def __missing__(self, letter: str) -> "_State | None":
        nodes = [after for node in self._nodes if node.letter == letter for after in node.following]
        self[letter] = _State(nodes) if nodes else None
        return self[letter]

    def after(self, letters: str) -> "_State | None":
        state = self
        for letter in letters:
            if (following := state[letter]) is None:
                return None
            state = following
        return state


class LabelMatcher:
    """Finds labels by their letters alone, since spaces and dots vary in OCR and typing.

    The patterns stand for over 100,000 spellings, so they are walked as a graph, not expanded.
    """

    def __init__(self, labels: Mapping[str, Iterable[str]]) -> None:
        first: list[_Node] = []
        for role, patterns in labels.items():
            end = [_Node("", [], role)]
            for pattern in patterns:
                for spelling in {fold_letters(pattern), normalise.fold(pattern)}:
                    first += _nodes(reversed(_NOT_PATTERN.sub("", spelling)), end)
        self._start = _State(first)

    def find(self, folded: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """Yield the start, end and roles of the longest labels, from left to right."""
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


def _nodes(backwards: Iterator[str], following: list[_Node]) -> list[_Node]:
    """Return the first nodes of a pattern, read backwards up to its opening brace."""
    choices: list[_Node] = []
    nodes = following
    for letter in backwards:
        if letter == "{":
            break
        if letter == "|":
            choices += nodes
            nodes = following
        else:
            nodes = _nodes(backwards, nodes) if letter == "}" else [_Node(letter, nodes)]
    return list(dict.fromkeys([*choices, *nodes]))


class Cues:
    """Named patterns; `matching` gives the names that fit a text, in the order of the file."""

    def __init__(self, patterns: Mapping[str, list[str]]) -> None:
        self._sources = {name: "|".join(some) for name, some in patterns.items()}
        # Looking for a pattern's plain letters first is many times faster than running it.
        self._tests = [(name, pattern) for name, some in patterns.items() for pattern in some]
        self._letters = [_plain_letters(pattern) for _, pattern in self._tests]
        self._by_name = {n: (some, [*map(_plain_letters, some)]) for n, some in patterns.items()}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        return _compile(self._sources[name])

    def fits(self, name: str, folded: str) -> bool:
        patterns, letters = self._by_name[name]
        for pattern in compress(patterns, map(folded.__contains__, letters)):
            if _compile(pattern).search(folded):
                return True
        return False

    def matching(self, folded: str) -> tuple[str, ...]:
        hopeful = compress(self._tests, map(folded.__contains__, self._letters))
        return tuple({name: None for name, pattern in hopeful if _compile(pattern).search(folded)})


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def _plain_letters(pattern: str) -> str:
    """Return the longest run of letters that every match contains, if any."""
    pattern = re.sub(r"\\.|\[[^]]*\]", "~", pattern)
    while "(" in pattern:
        pattern = re.sub(r"\([^()]*\)", "~", pattern)
    runs = [] if "|" in pattern else re.findall(r"[a-zA-Z]+(?![?*{])", pattern)
    return str(max(runs, key=len, default=""))


@cache
def cues(group: str) -> Cues:
    shared = {"legal_form": [LEGAL_FORM_PATTERN]} if group == "text" else {}
    return Cues(read_table(__package__, "cues.toml")[group] | shared)


@lru_cache(maxsize=CACHED_TEXTS)
def says(cue: str, folded: str) -> bool:
    return cues("text").fits(cue, folded)


@cache
def label_matcher() -> LabelMatcher:
    data = read_table(__package__, "labels.toml")
    # A cited type's title may run on into the label of its number: "Bestellung Nr. 17".
    titles = {
        f"title_{name}": [title + " {|<no>}" * doctype.cited for title in doctype.titles]
        for name, doctype in document_types().items()
    }
    return LabelMatcher(
        {
            role: [_PART.sub(lambda part: data["parts"][part[1]], p) for p in patterns]
            for role, patterns in (data["labels"] | titles).items()
        }
    )
