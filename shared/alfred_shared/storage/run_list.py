"""The columns of `runs` that a list shows and searches, and the filters on them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import lru_cache
from unicodedata import normalize

from sqlalchemy import ColumnElement, and_, false, or_

from alfred_shared.config.access import Actor, sees_all_runs
from alfred_shared.contracts.fields import Field
from alfred_shared.doctypes.trade.listed import listed_facts
from alfred_shared.storage.tables.operator import runs
from alfred_shared.text.normalise import compact, fold
from alfred_shared.values import parse_date, parse_number

COUNTED = or_(runs.c.outcome.is_not(None), runs.c.cost_usd.is_not(None))
"""A query with this condition can use the partial index `ix_runs_counted`."""


def visible_to(actor: Actor, *, by_index: bool) -> list[ColumnElement[bool]]:
    """Return the conditions for the runs that `actor` may see.

    Without `by_index`, the index on `owner` is ruled out. SQLite would prefer it to one that
    covers the query, and read whole runs.
    """
    owner = runs.c.owner if by_index else runs.c.owner.concat("")
    return [] if sees_all_runs(actor) else [owner == actor.name]


def list_columns(fields: Mapping[str, Field], title: str) -> dict[str, str | None]:
    """Return the columns for a run with these fields and this title."""
    facts = listed_facts(fields)
    about = (title, facts["supplier"], facts["number"], facts["date"])
    return facts | {
        "supplier_words": _searchable_again(facts["supplier"] or ""),
        "words": _searchable_again(" ".join(filter(None, about))),
    }


@dataclass(frozen=True, kw_only=True)
class RunFilter:
    statuses: tuple[str, ...] = ()
    api: str | None = None
    operation: str | None = None
    search: str | None = None
    supplier: str | None = None
    supplier_name: str | None = None
    """The whole name, as a list shows it."""
    outcome: str | None = None
    since: float | None = None
    """The earliest start of a run."""
    first_day: date | None = None
    last_day: date | None = None
    """Both bound the document's date or, where none was read, the day (UTC) of the run's start."""

    def conditions(self, actor: Actor) -> list[ColumnElement[bool]]:
        wanted = visible_to(actor, by_index=not self.outcome)
        # A purged run has no outcome.
        wanted.append(COUNTED if self.outcome else runs.c.purged_at.is_(None))
        wanted += [runs.c.status.in_(self.statuses)] if self.statuses else []
        for column, value in (
            (runs.c.api, self.api),
            (runs.c.operation, self.operation),
            (runs.c.supplier, self.supplier_name),
            (runs.c.outcome, self.outcome),
        ):
            wanted += [column == value] if value else []
        if self.search and self.search.strip():
            wanted.append(_found(self.search))
        if self.supplier and self.supplier.strip():
            wanted.append(_has_all(runs.c.supplier_words, self.supplier))
        if self.since:
            wanted.append(runs.c.created_at >= self.since)
        if self.first_day or self.last_day:
            wanted.append(_dated(self.first_day or date.min, self.last_day or date.max))
        return wanted


def _has_all(column: ColumnElement[str], text: str) -> ColumnElement[bool]:
    found = [column.contains(word, autoescape=True) for word in search_words(text)]
    return and_(*found) if found else false()


def _found(search: str) -> ColumnElement[bool]:
    """Return the condition that a run has each word, or else the date or total that it spells."""
    words = filter(compact, search.split())
    found = [or_(_has_all(runs.c.words, word), *_has_fact(word)) for word in words]
    return or_(and_(*found) if found else false(), *_has_fact(search))


def _has_fact(text: str) -> Iterator[ColumnElement[bool]]:
    if day := parse_date(text):
        yield runs.c.date.in_([each.isoformat() for each in (day.value, day.other) if each])
    elif number := parse_number(text):
        # A total is stored with as many decimals as the document gave it.
        sizes = [abs(each) for each in (number.value, number.other) if each is not None]
        spelled = [f"{size:.{places}f}" for size in sizes for places in range(5)]
        exact = [each for each in spelled if Decimal(each) in sizes]
        yield runs.c.total.in_([sign + each for each in exact for sign in ("", "-")])


def _dated(first: date, last: date) -> ColumnElement[bool]:
    begin, end = datetime.combine(first, time.min, UTC), datetime.combine(last, time.max, UTC)
    started = runs.c.created_at.between(begin.timestamp(), end.timestamp())
    dated = runs.c.date.between(first.isoformat(), last.isoformat())
    return or_(dated, and_(runs.c.date.is_(None), started))


def search_words(text: str) -> list[str]:
    """Return what a `searchable` text must contain to match what a person typed."""
    return [word for word in map(compact, text.split()) if word]


def searchable(text: str) -> str | None:
    """Return the words without case and punctuation, with `ö` as both `oe` and `o`.

    They are folded here, since the databases differ in what they take for a letter's other case.
    """
    spellings = (text, fold(normalize("NFC", text), keep_offsets=True))
    words = (compact(word) for spelling in spellings for word in spelling.split())
    return " ".join(dict.fromkeys(filter(None, words))) or None


def has_words(text: str, words: list[str]) -> bool:
    """Return whether a text that is not stored as `searchable` has all of the `search_words`."""
    if text.isascii() and not all(word in compact(text) for word in words):
        return False  # Far quicker than word by word.
    return all(word in (searchable(text) or "") for word in words)


# Each transition of a run asks for the same texts.
_searchable_again = lru_cache(2048)(searchable)
