"""What stands on a page, in points, with y growing downwards."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_FIGURE = re.compile(
    r"(?:[-−–+(<>~]|[$€£₹¥]|Rs\.?| )*\d[\d.,' ]*(?:[%)x*]|bn|[mkMKB]|pp|bps| )*\.?(?:\[\^\w+\])*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:\[\^\w+\]|\*)*")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    # It runs across the rest, as a stamp in the margin does.
    is_sideways: bool = False


class Rule(NamedTuple):
    """A drawn line: its place on one axis, and its ends on the other."""

    at: float
    start: float
    end: float


@dataclass
class Rules:
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Cell:
    """Words of one line with no wide gap or drawn line between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    # Which line it is of, in the order that the file draws them.
    line: int

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


Row = list[Cell]


def is_figure(text: str) -> bool:
    """A number and nothing else. A year is more often a column's name."""
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


def rows_of(cells: list[Cell]) -> list[Row]:
    """The cells that stand side by side, from the top of the page."""
    rows: list[Row] = []
    for cell in sorted(cells, key=lambda cell: cell.baseline):
        if rows and cell.baseline - rows[-1][0].baseline < 0.4 * cell.size:
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return [sorted(row, key=lambda cell: cell.left) for row in rows]
