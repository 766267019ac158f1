"""What a benchmark yields, and how it is printed."""

from collections.abc import Mapping
from dataclasses import dataclass

_WIDTH = 58


@dataclass(frozen=True)
class Row:
    name: str
    value: float
    detail: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_low or (self.at_most is not None and self.value > self.at_most))

    def __str__(self) -> str:
        bounds = {">=": self.at_least, "<=": self.at_most}
        goal = "".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)
        verdict = ("met" if self.met else "MISSED") if goal else ""
        return f"{self.name:{_WIDTH}} {self.value:6.2f}  {goal:7} {verdict:6}  {self.detail}"


def table(title: str, columns: Mapping[str, Mapping[str, float]]) -> str:
    """With a line for each key of the columns, and their sums."""
    parts = list(next(iter(columns.values())))
    lines = [[title, *columns]]
    lines += [[part, *(f"{column[part]:.2f}" for column in columns.values())] for part in parts]
    lines += [["all", *(f"{sum(column.values()):.2f}" for column in columns.values())]]
    widths = [max(map(len, cells)) + 2 for cells in zip(*lines, strict=True)]
    return "\n".join(
        "  " + first.ljust(widths[0]) + "".join(map(str.rjust, rest, widths[1:]))
        for first, *rest in lines
    )
