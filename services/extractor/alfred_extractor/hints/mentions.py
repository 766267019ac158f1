"""Everything on the pages that could be a party's name or id, by the index's keys."""

import re
from collections.abc import Iterator, Sequence

from alfred_extractor.hints.index import id_key
from alfred_extractor.layout.spans import Row, Span, below
from alfred_extractor.value_search import NEXT_LINE
from alfred_shared.text.normalise import plain
from alfred_shared.values.companies import CONJUNCTIONS, company_key, same_company

MAX_NAME_WORDS = 8
MAX_ID_GROUPS = 9
MIN_ID_DIGITS, MAX_ID_CHARACTERS = 6, 38
MAX_ROWS = 300
"""Of a longer document, so many rows at each end are searched."""

_GROUP = re.compile(r"[A-Z0-9]+")
_PHRASE = re.compile(r"[^,|·•:()]+")
_DASH = re.compile(r" [-–—/] ")


class PartyMentions:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._ids: dict[str, list[str]] = {}
        self._names: dict[str, list[Span]] = {}
        for row in rows if len(rows) <= 2 * MAX_ROWS else (*rows[:MAX_ROWS], *rows[-MAX_ROWS:]):
            for printed in _ids_in(row):
                self._ids.setdefault(id_key(printed), []).append(printed)
            for cell in row.cells:
                for key in _name_keys(cell):
                    self._names.setdefault(key, []).append(cell)

    def keys(self) -> list[str]:
        return [*self._ids, *self._names]

    def shows_id(self, number: str) -> bool:
        """Return whether the id is printed whole. Bare digits could be any other number."""
        printed = self._ids.get(id_key(number), ())
        whole = number[: number.find(key := id_key(number)) + len(key)]
        return not whole.isdecimal() and any(whole in each for each in printed)

    def shows_digits(self, number: str) -> bool:
        return id_key(number) in self._ids

    def cells_with(self, name: str) -> list[Span]:
        """Return the cells in which the name begins, be it in the middle of a sentence."""
        return self._names.get(company_key(name), [])

    def standing_alone(self, name: str) -> Iterator[list[Span]]:
        """Yield each place where the name is a phrase of its own, on one line or on two."""
        for cell in self.cells_with(name):
            for match in _PHRASE.finditer(_DASH.sub(" | ", cell.text)):
                if same_company(match[0], name):
                    yield [cell.part(*match.span()).stripped()]
            under = below(cell, NEXT_LINE)
            if under and same_company(f"{cell.text} {under.text}", name):
                yield [cell, under]


def _ids_in(row: Row) -> Iterator[str]:
    """Yield each run of letters and digits that could be an id, in upper case."""
    if sum(map(str.isdigit, row.text)) < MIN_ID_DIGITS:
        return
    groups = [(text, sum(map(str.isdigit, text))) for text in _GROUP.findall(row.text.upper())]
    for start, (opening, own_digits) in enumerate(groups):
        text, digits = "", 0
        for part, more in groups[start : start + MAX_ID_GROUPS]:
            text, digits = text + part, digits + more
            if len(text) > MAX_ID_CHARACTERS or (not own_digits and len(opening) > 3):
                break
            if digits >= MIN_ID_DIGITS:
                yield text


def _name_keys(cell: Span) -> set[str]:
    """Return each run of words in the cell, and those from its start that go on below."""
    own = _words(cell)
    if not any(map(str.isalpha, cell.text)):
        return set()
    under = below(cell, NEXT_LINE) if len(own) < MAX_NAME_WORDS else None
    runs = [own + (_words(under) if under else []), *(own[i:] for i in range(1, len(own)))]
    return {"".join(run[:n]) for run in runs for n in range(1, min(len(run), MAX_NAME_WORDS) + 1)}


def _words(cell: Span) -> list[str]:
    return [word for word in plain(cell.text).split() if word not in CONJUNCTIONS]
