"""Tables of figures: as Markdown, against their floors, and in the manual."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

SLACK = 0.5
"""Points by which a percentage may fall, since fonts and OCR differ a little between machines."""


class Split(StrEnum):
    DEVELOPMENT = "development"
    HELD_OUT = "held out"
    """Never fitted on, and its misses are never shown."""
    FOLDER = "folder"
    """Given with `--documents`. It has no floors, and its misses are never shown."""

    @classmethod
    def of(cls, held_out: bool) -> "Split":
        return cls.HELD_OUT if held_out else cls.DEVELOPMENT


@dataclass(frozen=True)
class Percentage:
    """A column that is better when higher: the sum of one count over the sum of another."""

    part: str
    whole: str
    has_floor: bool = True


@dataclass(frozen=True)
class Count:
    name: str
    is_fault: bool = False


@dataclass
class Table:
    name: str
    columns: Mapping[str, Percentage | Count]
    rows: dict[tuple[Split, str], Counter[str]] = field(default_factory=dict)
    misses: list[str] = field(default_factory=list)

    def add(
        self, split: Split, row: str, counts: Mapping[str, int], misses: Iterable[str] = ()
    ) -> None:
        """Add one case's counts to a row. Keep its misses only if it is for development."""
        self.rows.setdefault((split, row), Counter()).update(counts)
        if split is Split.DEVELOPMENT:
            self.misses.extend(f"{self.name}, {row}: {miss}" for miss in misses)

    def markdown(self, only: Split | None = None) -> str:
        """Return the table with all rows, or with those of one split."""
        lines = [["", *self.columns], ["---"] * (len(self.columns) + 1)]
        for split, row in sorted(self.rows, key=lambda key: key[0]):
            if only in (None, split):
                cells = map(_cell, self._values(split, row).values())
                lines.append([row if only else f"{row} ({split})", *cells])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def figures(self) -> Iterator["Figure"]:
        """Yield the figures that have a floor."""
        for split, row in self.rows:
            for title, value in self._values(split, row).items():
                column = self.columns[title]
                is_fault = isinstance(column, Count) and column.is_fault
                has_floor = isinstance(column, Percentage) and column.has_floor
                if split is not Split.FOLDER and (is_fault or has_floor):
                    yield Figure(f"{self.name} / {split} / {row} / {title}", value or 0, is_fault)

    def _values(self, split: Split, row: str) -> dict[str, float | None]:
        counts = self.rows[split, row]

        def value(column: Percentage | Count) -> float | None:
            if isinstance(column, Count):
                return int(counts[column.name])
            whole = counts[column.whole]
            return round(100 * counts[column.part] / whole, 1) if whole else None

        return {title: value(column) for title, column in self.columns.items()}


@dataclass(frozen=True)
class Figure:
    key: str
    value: float
    is_fault: bool

    def is_worse_than(self, floor: float, slack: float = SLACK) -> bool:
        return self.value > floor if self.is_fault else self.value < floor - slack


def drops(tables: Iterable[Table], floors: Mapping[str, float]) -> list[str]:
    """Return a line for each figure that is worse than its floor, has none, or has vanished."""
    problems = []
    for table in tables:
        figures = {figure.key: figure for figure in table.figures()}
        for key, figure in figures.items():
            if key not in floors:
                problems.append(f"{key} has no floor")
            elif figure.is_worse_than(floors[key]):
                problems.append(f"{key} is {figure.value}, and its floor is {floors[key]}")
        gone = (key for key in floors if key.startswith(f"{table.name} / ") and key not in figures)
        problems.extend(f"{key} is no longer measured" for key in gone)
    return problems


def raised(tables: Iterable[Table], floors: Mapping[str, float]) -> dict[str, float]:
    """Return the floors, each moved to its figure unless that is worse."""
    better = {
        figure.key: figure.value
        for table in tables
        for figure in table.figures()
        if figure.key not in floors or not figure.is_worse_than(floors[figure.key], slack=0)
    }
    return dict(sorted({**floors, **better}.items()))


def with_tables(page: str, tables: Iterable[Table]) -> str:
    """Return the page with each measured table below its `<!-- eval: NAME, SPLIT -->`."""
    for table in tables:
        for split in {split for split, _ in table.rows}:
            marker = f"<!-- eval: {table.name}, {split} -->\n"
            old = re.escape(marker) + r"(\|.*\n)*"
            page = re.sub(old, f"{marker}{table.markdown(split)}\n".replace("\\", r"\\"), page)
    return page


def _cell(value: float | None) -> str:
    return "" if value is None else f"{value}%" if isinstance(value, float) else str(value)
