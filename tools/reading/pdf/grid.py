"""A table's columns, and which of them each piece of text belongs to."""

import re
from bisect import bisect_left
from itertools import pairwise

from tools.reading.parsed import flat_header
from tools.reading.pdf.shapes import Cell, Row, Rule, Rules, is_figure

_OPEN_END = re.compile(r"(?:[,=&/–-]|\b(?:and|or|of|for|from|to|in|on|by|the|with|before|after))$")


class Grid:
    def __init__(self, body: list[Row], header: list[Row], rules: Rules) -> None:
        cells = [cell for row in [*header, *body] for cell in row]
        self._size = body[0][0].size
        self._start, self._end = min(cell.left for cell in cells), max(cell.right for cell in cells)
        self._down = [rule for rule in rules.down if self._start < rule.at < self._end]
        self._across = sorted(
            rule for rule in rules.across if rule.start < self._end and rule.end > self._start
        )
        full = [row for row in body if len(row) > 1]
        walls = _distinct([wall for row in full for wall in self._walls(row)])
        self.is_ruled = bool(walls) and sum(bool(self._walls(row)) for row in full) > len(full) / 2
        self.columns = self._by_walls(full, header, walls) if self.is_ruled else _by_gaps(full, header)

    def misfits(self, rows: list[Row]) -> int:
        """How many cells lie across several columns."""
        return 0 if self.is_ruled else sum(len(self._under(cell)) > 1 for row in rows for cell in row)

    def is_header(self, row: Row, below: Row) -> bool:
        """Whether a line above the table is one more row of its header."""
        if below[0].baseline - row[0].baseline > 2.2 * self._size or row[0].size > 1.25 * self._size:
            return False
        if self.is_ruled:
            return bool(self._walls(row))
        is_in_place = row[0].left > self.columns[0][1] and row[-1].right < self._end + 2 * self._size
        # A title is centred on the whole table, and a header on its figures.
        is_title = len(row) == 1 and abs(row[0].middle - (self._start + self._end) / 2) < 2 * self._size
        return is_in_place and not is_title and not row[-1].text.endswith(".")

    def wraps_onto(self, row: Row, last: Row) -> bool:
        """Whether a line below the table is the rest of its last row."""
        if row[0].baseline - last[0].baseline > 1.5 * self._size or self._is_parted(last, row):
            return False
        if self.is_ruled:
            return bool(self._walls(row))
        return len(row) == 1 and len(self._under(row[0])) == 1 and row[0].text[0].islower()

    def header(self, rows: list[Row]) -> list[str]:
        lower: list[list[str]] = []
        for row in reversed(rows):
            lower.insert(0, self._spread(row, flat_header(lower)) if lower else self._lowest(row))
        return flat_header(lower) or [""] * len(self.columns)

    def body(self, rows: list[Row]) -> list[list[str]]:
        """One row for each of the table's, however many lines its cells take."""
        lines = [self._placed(row) for row in rows]
        parted = [self._is_parted(row, after) for row, after in pairwise(rows)]
        clashes = [_both_have_a_figure(line, after) for line, after in pairwise(lines)]
        # With a line drawn between all rows, the drawing says where each ends.
        is_boxed = sum(parted) > 1 and all(
            is_parted or not clash for is_parted, clash in zip(parted, clashes, strict=True)
        )
        is_boxed = is_boxed and (self.is_ruled or sum(parted) > len(parted) / 2)
        merged = [lines[0]]
        for number, line in enumerate(lines[1:], 1):
            is_close = rows[number][0].baseline - rows[number - 1][0].baseline < 1.7 * self._size
            after = lines[number + 1] if number + 1 < len(lines) else [""]
            joins = is_boxed or (is_close and _continues(merged[-1], line, after))
            if joins and not parted[number - 1] and not _both_have_a_figure(merged[-1], line):
                merged[-1] = [f"{one} {two}".strip() for one, two in zip(merged[-1], line, strict=True)]
            else:
                merged.append(line)
        return merged

    def _by_walls(self, rows: list[Row], header: list[Row], walls: list[float]) -> list[tuple[float, float]]:
        columns = []
        for start, end in pairwise([self._start - 1, *walls, self._end + 1]):
            inside = [[cell for cell in row if start <= cell.middle < end] for row in rows]
            # Lines may be drawn only between groups of columns.
            if sum(len(row) > 1 for row in inside) > sum(map(bool, inside)) / 2:
                columns += _by_gaps([row for row in inside if row], [])
            elif any(inside) or any(start <= cell.middle < end for row in header for cell in row):
                columns.append((start, end))
        return columns

    def _walls(self, row: Row) -> list[float]:
        middle = row[0].baseline - 0.3 * row[0].size
        return _distinct([rule.at for rule in self._down if rule.start < middle < rule.end])

    def _between(self, top: float, bottom: float) -> list[Rule]:
        return self._across[bisect_left(self._across, (top,)) : bisect_left(self._across, (bottom,))]

    def _is_parted(self, row: Row, after: Row) -> bool:
        rules = self._between(row[0].baseline, after[0].baseline - 0.4 * after[0].size)
        return sum(rule.end - rule.start for rule in rules) > 0.6 * (self._end - self._start)

    def _under(self, cell: Cell) -> list[int]:
        return [number for number, column in enumerate(self.columns) if cell.overlaps(*column)]

    def _nearest(self, cell: Cell) -> int:
        def overlap(number: int) -> float:
            return min(cell.right, self.columns[number][1]) - max(cell.left, self.columns[number][0])

        return 0 if cell.left < self._start + self._size else max(range(len(self.columns)), key=overlap)

    def _within(self, start: float, end: float) -> list[int]:
        return [number for number, column in enumerate(self.columns) if start < sum(column) / 2 < end]

    def _boxed(self, cell: Cell, row: Row) -> list[int]:
        """The columns of a drawn box that holds this cell alone."""
        if not self.is_ruled or not (walls := self._walls(row)):
            return []
        start = max((wall for wall in walls if wall < cell.middle), default=self._start - 1)
        end = min((wall for wall in walls if wall > cell.middle), default=self._end + 1)
        return self._within(start, end) if sum(start < other.middle < end for other in row) == 1 else []

    def _placed(self, row: Row) -> list[str]:
        texts = [""] * len(self.columns)
        for cell in row:
            box = self._boxed(cell, row)
            # A merged cell is centred. One beside a blank in a group of columns is not.
            is_merged = len(box) > 1 and 0 not in box and self._is_centred(cell, box)
            for number in box if is_merged else [self._nearest(cell)]:
                texts[number] = f"{texts[number]} {cell.text}".strip()
        return texts

    def _is_centred(self, cell: Cell, numbers: list[int]) -> bool:
        start, end = self.columns[numbers[0]][0], self.columns[numbers[-1]][1]
        return abs(cell.middle - (start + end) / 2) < max(1.5 * self._size, 0.1 * (end - start))

    def _lowest(self, row: Row) -> list[str]:
        # Names are often aligned otherwise than their figures, so where they are enough, their order decides.
        missing = len(self.columns) - len(row)
        if missing == 0 or (missing == 1 and row[0].left > self.columns[0][1]):
            return [""] * missing + [cell.text for cell in row]
        return self._placed(row)

    def _spread(self, row: Row, lower: list[str]) -> list[str]:
        """An upper row of the header, with each name over all the columns that it spans."""
        texts = [""] * len(self.columns)
        over_figures = [cell for cell in row if cell.left > self.columns[0][1]]
        names, count = lower[1:], len(over_figures)
        period = len(names) // count if count else 0
        repeats = count > 1 and period > 1 and names == names[:period] * count
        for cell in row:
            if repeats and cell in over_figures:
                first = 1 + period * over_figures.index(cell)
                span = list(range(first, first + period))
            else:
                span = self._boxed(cell, row) or self._underlined(cell, row) or self._centred_over(cell, row)
            for number in span:
                texts[number] = f"{texts[number]} {cell.text}".strip()
        return texts

    def _underlined(self, cell: Cell, row: Row) -> list[int]:
        for rule in self._between(cell.baseline, cell.baseline + cell.size):
            if [other for other in row if rule.start < other.middle < rule.end] == [cell]:
                return [number for number in self._within(rule.start, rule.end) if number]
        return []

    def _centred_over(self, cell: Cell, row: Row) -> list[int]:
        free = [
            number
            for number, column in enumerate(self.columns)
            if number and min(row, key=lambda other: abs(other.middle - sum(column) / 2)) is cell
        ]
        nearest, under = self._nearest(cell), self._under(cell)
        spans = [free[first:last] for first in range(len(free)) for last in range(first + 2, len(free) + 1)]
        if len(under) == 1 and not (len(row) == 1 and len(cell.text) > 15):
            # It is the first line of one column's name.
            spans = []
        fitting = [span for span in spans if nearest in span and self._is_centred(cell, span)]
        return max(fitting, key=len, default=under or [nearest])


def _distinct(places: list[float]) -> list[float]:
    ordered = sorted(places)
    return ordered[:1] + [place for before, place in pairwise(ordered) if place - before > 3]


def _by_gaps(rows: list[Row], header: list[Row]) -> list[tuple[float, float]]:
    """The fullest rows say where the columns are, and the others widen them."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            under = [column for column in columns if cell.overlaps(*column)]
            if not under:
                columns.append((cell.left, cell.right))
            elif len(under) == 1:
                columns[columns.index(under[0])] = (min(cell.left, under[0][0]), max(cell.right, under[0][1]))
    names = max(header, key=len, default=[])
    if len(names) > len(columns):
        # A column can be blank from top to bottom.
        blank = [cell for cell in names if not any(cell.overlaps(*column) for column in columns)]
        columns += [(cell.left, cell.right) for cell in blank if len(columns) + len(blank) <= len(names) + 1]
    merged: list[tuple[float, float]] = []
    for column in sorted(columns):
        # A dash centred under figures, or an indented label, is not a column of its own.
        if merged and not any(_fills_both(row, merged[-1], column) for row in [*rows, *header]):
            is_named = len(names) >= len(columns) - 1 and any(cell.overlaps(*column) for cell in names)
            if column[0] - merged[-1][1] < 3 * rows[0][0].size and not (is_named and len(merged) == 1):
                merged[-1] = (merged[-1][0], column[1])
                continue
        merged.append(column)
    return merged


def _fills_both(row: Row, one: tuple[float, float], other: tuple[float, float]) -> bool:
    return any(a.overlaps(*one) and b.overlaps(*other) for a, b in pairwise(row))


def _both_have_a_figure(line: list[str], after: list[str]) -> bool:
    return any(is_figure(one) and is_figure(two) for one, two in zip(line, after, strict=True))


def _continues(row: list[str], line: list[str], after: list[str]) -> bool:
    """Whether a line is more of the row above it."""
    if not line[0]:
        return True
    if not any(row[1:]):
        return not row[0].endswith(":") and (line[0][0].islower() or bool(_OPEN_END.search(row[0])))
    if not any(line[1:]):
        return (line[0][0].islower() and not after[0][:1].islower()) or bool(_OPEN_END.search(row[0]))
    return row[0][:1].isupper() and all(text[0].islower() for text in line if text)
