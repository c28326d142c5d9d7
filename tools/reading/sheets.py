"""Rows of cells, from a spreadsheet or a CSV file, as tables whose rows keep their numbers."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tools.errors import ToolError
from tools.limits import MAX_CELLS
from tools.reading.parsed import Writer, flat_header, one_line, pipe_row

# A row's number in its sheet, and its cells up to the last that holds anything.
Row = tuple[int, list[str]]

_FIGURE = re.compile(r"[-−+($€£₹¥ ]*\d[\d.,' \xa0/:-]*[%)€ ]*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MAX_HEADER_ROWS = 3


class Sheets(Writer):
    def __init__(self) -> None:
        super().__init__()
        self._cells_left = MAX_CELLS

    def add_sheet(self, name: str, rows: Iterable[Row], *, is_hidden: bool = False) -> None:
        """A file with no sheets has the name ""."""
        filled = list(self._filled(rows))
        place = f"sheet {one_line(name)}" if name else ""
        if filled and name:
            self.add(f"## {one_line(name)}{' (hidden sheet)' * is_hidden}", place)
        for titles, table in _blocks(filled):
            for position, (number, cells) in enumerate(titles):
                self.add(one_line(" ".join(cells)), place, number, "\n" if position else "\n\n")
            if table:
                self._add_table(table, place, "\n" if titles else "\n\n")

    def spend(self, cells: int) -> None:
        self._cells_left -= cells
        if self._cells_left < 0:
            raise ToolError("too_large", f"It has more than {MAX_CELLS:,} cells.")

    def _filled(self, rows: Iterable[Row]) -> Iterator[Row]:
        for number, cells in rows:
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            self.spend(len(cells))
            if cells:
                yield number, cells

    def _add_table(self, rows: list[Row], place: str, gap: str) -> None:
        used = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
        self.spend(sum(max(0, len(used) - len(cells)) for _, cells in rows))
        table = [[cells[column] if column < len(cells) else "" for column in used] for _, cells in rows]
        count = _header_rows(table)
        self.add(pipe_row(_header(table[:count]), len(used)), place, rows[max(0, count - 1)][0], gap)
        self.add(pipe_row(["---"] * len(used), len(used)), place, gap="\n")
        expected = None
        for (number, _), cells in zip(rows[count:], table[count:], strict=True):
            self.add(pipe_row(cells, len(used)), None if number == expected else place, number, "\n")
            expected = number + 1


def _blocks(rows: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """Each table with the lines of title above it. Notes below the last are titles of nothing."""
    if not any(map(_is_wide, rows)):
        is_list = len(rows) > 2 and all(len("".join(cells)) < 80 for _, cells in rows)
        yield ([], rows) if is_list else (rows, [])
        return
    titles: list[Row] = []
    table: list[Row] = []
    lone: list[Row] = []
    for row in rows:
        if not _is_wide(row):
            (lone if table else titles).append(row)
            continue
        is_apart = bool(table) and row[0] - table[-1][0] > len(lone) + 1
        if is_apart and not _has_figure(row[1]) and _has_figure(table[-1][1]):
            yield titles, table
            titles, table, lone = lone, [], []
        table += [*lone, row]
        lone = []
    # A last row may have only its label.
    while lone and lone[0][0] == table[-1][0] + 1 and len("".join(lone[0][1])) < 30 and len(lone) < 20:
        table.append(lone.pop(0))
    yield titles, table
    yield lone, []


def _is_wide(row: Row) -> bool:
    return len(row[1]) - row[1].count("") > 1


def _has_figure(cells: list[str]) -> bool:
    return any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells)


def _header_rows(table: list[list[str]]) -> int:
    if table[0][0] and all(_has_figure([cell]) for cell in table[0][1:]) and len(table[0]) > 1:
        # Dates or sizes can name columns, but not if they look like the figures below them.
        shapes = [[re.sub(r"[\d,.]+", "0", cell) for cell in row[1:]] for row in table[:2]]
        if shapes[0] == shapes[-1] and any(re.search(r"[.,]|\d{3}", cell) for cell in table[0][1:]):
            return 0
    count = 1
    for upper, lower in pairwise(table[: min(_MAX_HEADER_ROWS, len(table) - 1)]):
        # A name that spans columns leaves blanks, or copies of itself, over the names below it.
        spans = any(
            (not name or name == before) and below
            for before, name, below in zip(upper, upper[1:], lower[1:], strict=False)
        )
        if (
            not spans
            or _has_figure(lower)
            or not any(_has_figure(row) for row in table[count + 1 : count + 4])
        ):
            break
        count += 1
    return count


def _header(rows: list[list[str]]) -> list[str]:
    for upper, lower in pairwise(rows):
        for column in range(1, len(upper)):
            if not upper[column] and lower[column] and lower[column - 1]:
                upper[column] = upper[column - 1]
    return flat_header(rows)
