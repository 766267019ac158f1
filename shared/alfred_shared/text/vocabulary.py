"""The loader of all word lists. A line of a `.txt` list is one entry:

    concept = field terms: English spellings | German spellings > close concepts ~ loose concepts

Routing reads the entries that have a concept. Field names are read with those that have `=`.
In an entry with both, spellings after a `;` are too loose for field names and serve only routing.
A heading such as `[create=1 update=0.5]` says which kinds of operation the verbs below call for.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from alfred_shared.text.normalise import fold

_ENTRY = re.compile(r"([\w-]*) ?(?:= ?([^:]*))?:([^|>~]*)\|?([^>~]*)>?([^~]*)~?(.*)")


class Entry(NamedTuple):
    """One line, folded. Its lists stay text until a reader needs them: see `items`."""

    concept: str
    terms: str | None
    english: str
    german: str
    close: str
    loose: str
    actions: Mapping[str, float]

    @property
    def exact_spellings(self) -> list[str]:
        """The spellings that stand for `terms`."""
        return items(f"{self.english.partition(';')[0]},{self.german.partition(';')[0]}")


def items(listed: str) -> list[str]:
    return [item for each in listed.replace(";", ",").split(",") if (item := each.strip())]


def read_entries(package: str, name: str) -> Iterator[Entry]:
    """Yield the entries of a `.txt` list. Raise `ValueError` for a malformed line."""
    actions: dict[str, float] = {}
    for line in fold((files(package) / name).read_text("utf-8")).splitlines():
        if line.startswith("["):
            pairs = (pair.partition("=") for pair in line.strip("[]").split())
            actions = {kind: float(weight or 1) for kind, _, weight in pairs}
        elif found := _ENTRY.fullmatch(line):
            yield Entry._make((*found.groups(), actions))
        elif line and not line.startswith("#"):
            raise ValueError(f"{name}: not an entry: {line}")


@cache
def vocabulary() -> list[Entry]:
    """Return the entries of all lists in `words/`."""
    names = sorted(file.name for file in (files(__package__) / "words").iterdir())
    lists = (read_entries(__package__, f"words/{name}") for name in names if name.endswith(".txt"))
    return [entry for entries in lists for entry in entries]


@cache
def read_table(package: str, name: str) -> dict[str, Any]:
    """Return a `.toml` file of a package's `words/`: word classes, or patterns of printed text."""
    return tomllib.loads((files(package) / "words" / name).read_text("utf-8"))
