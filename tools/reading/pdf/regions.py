"""Where a page's tables are: their rows, the header above them, and the caption above that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean

from tools.reading.pdf.grid import Grid
from tools.reading.pdf.shapes import Cell, Row, Rules, is_figure, rows_of

UNIT_LINE = re.compile(
    r"\b(?:in|of) (?:\S+ ){0,2}(?:thousands?|millions?|billions?|crores?|lakhs?)\b"
    r"|[$€£₹] ?(?:['’]?000s?|m|bn|millions?|billions?|crores?)\b",
    re.IGNORECASE,
)
_FORMULA = re.compile(r"[∀-∑∘-≇⊂-⋿←-⇿{}]|:=|^=|^[^\W\d]$")
# In ems: the most from one row to the next.
_ROW_GAP = 3.2
_MAX_LONE_ROWS = 6
_MAX_HEADER_ROWS = 5
_MAX_CAPTION_LINES = 3


@dataclass
class Table:
    captions: list[str]
    # The first is the header.
    rows: list[list[str]]
    body: set[Cell]
    cells: set[Cell]


def tables_in(flow: list[Cell], left: set[Cell], rules: Rules) -> Iterator[Table]:
    """The tables of one column of the page. Their cells are taken out of `left`."""
    for run in _runs(rows_of([cell for cell in flow if cell in left])):
        if all(cell in left for row in run for cell in row) and (table := _table(run, left, rules)):
            left -= table.cells
            yield table


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Rows of several cells that follow each other, with any short lines between them."""
    run: list[Row] = []
    lone: list[Row] = []
    for row in rows:
        if run:
            last = (lone or run)[-1][0]
            is_far = row[0].baseline - last.baseline > _ROW_GAP * max(last.size, row[0].size)
            crosses = len(row) == 1 and row[0].left < run[-1][0].right and row[0].right > run[-1][1].middle
            if is_far or crosses or len(lone) > _MAX_LONE_ROWS or _starts_anew(run, lone, row):
                yield run
                run, lone = [], []
        if len(row) > 1:
            run, lone = [*run, *lone, row], []
        elif run:
            lone.append(row)
    if run:
        yield run


def _starts_anew(run: list[Row], lone: list[Row], row: Row) -> bool:
    """After rows of figures, a title or a gap and then a row of names is the next table's header."""
    if len(row) < 2 or not any(is_figure(cell.text) for cell in run[-1][1:]):
        return False
    is_apart = bool(lone) or row[0].baseline - run[-1][0].baseline > 2.4 * row[0].size
    names = all(re.search(r"[^\W\d]{2}|\d{4}", cell.text) and not is_figure(cell.text) for cell in row)
    return is_apart and names and len(row) >= len(run[-1]) - 1


def _table(run: list[Row], left: set[Cell], rules: Rules) -> Table | None:
    own = [cell for row in run for cell in row]
    start, end = min(cell.left for cell in own), max(cell.right for cell in own)
    top, bottom = run[0][0].baseline - 0.4 * own[0].size, run[-1][0].baseline + 0.4 * own[0].size
    near = rows_of([cell for cell in left if cell.overlaps(start, end)])
    above = [row for row in near if row[0].baseline < top]
    rows = [row for row in near if top <= row[0].baseline <= bottom]
    if not rows:
        return None
    count = _header_rows(rows)
    header, body = rows[:count], rows[count:]
    if not any(len(row) > 1 for row in body):
        return None
    grid = Grid(body, header, rules)
    while above and len(header) < _MAX_HEADER_ROWS and grid.is_header(above[-1], (header or body)[0]):
        header.insert(0, above.pop())
    if not _is_a_table(grid, header, body):
        return None
    for row in near[near.index(rows[-1]) + 1 :]:
        if not grid.wraps_onto(row, body[-1]):
            break
        body.append(row)
    captions = _captions(above, (header or body)[0])
    units = [row for row in header if len(row) == 1 and UNIT_LINE.search(row[0].text)]
    names = grid.header([row for row in header if row not in units])
    lines = [" ".join(cell.text for cell in row) for row in [*captions, *units]]
    return Table(
        [*lines, *filter(UNIT_LINE.search, names[:1])],
        [names, *grid.body(body)],
        {cell for row in body for cell in row},
        {cell for row in [*captions, *header, *body] for cell in row},
    )


def _header_rows(rows: list[Row]) -> int:
    """The header ends with the row that names the first column, or before the first row of data."""
    widest = max(rows, key=lambda row: (len(row), -row[0].left))
    margin = min(cell.left for row in rows for cell in row)
    edge = max(row[0].right for row in rows if row[0].left < margin + row[0].size)
    edge = min(edge, widest[1].left) if len(widest) > 1 else edge
    is_named = False
    for number, row in enumerate(rows[: _MAX_HEADER_ROWS + 1]):
        has_label = row[0].left < edge
        if any(is_figure(cell.text) for cell in row[has_label:]) or (has_label and is_named):
            return number
        if (
            has_label
            and number
            and (len(row) == 1 or row[0].baseline - rows[number - 1][0].baseline > 1.6 * row[0].size)
        ):
            # A row of its own under a header with no corner, unless it names the unit or the years.
            if UNIT_LINE.search(row[0].text) or any(re.fullmatch(r"\D*\d{4}", cell.text) for cell in row[1:]):
                is_named = len(row) > 1
                continue
            if len(rows[number - 1]) >= max(2, len(widest) - 1):
                return number
        is_named |= has_label and len(row) > 1
    return 1


def _is_a_table(grid: Grid, header: list[Row], body: list[Row]) -> bool:
    """Formulas, forms and short columns of prose have gaps in their lines too."""
    full = [row for row in body if len(row) > 1]
    cells = [cell for row in full for cell in row]
    if len(grid.columns) < 2 or len(full) + bool(header) < 2 or grid.misfits(full) > 0.15 * len(cells):
        return False
    if sum(len(row) for row in full) < 0.4 * len(full) * len(grid.columns):
        return False
    if sum(bool(re.search(r"[^\W\d]{2}|\d", cell.text)) for cell in cells) < len(cells) / 2:
        return False
    if mean(bool(_FORMULA.search(cell.text)) for row in [*header, *body] for cell in row) > 0.15:
        return False
    if grid.is_ruled:
        return True
    figures = mean(any(is_figure(cell.text) for cell in row[1:]) for row in full)
    if figures > 0.6:
        return len(full) > 1 or len(grid.columns) > 2
    runs_on = mean(cell.text[0].islower() and cell.text.count(" ") > 2 for cell in cells)
    has_line_numbers = len(grid.columns) == 2 and all(row[0].text.isdigit() for row in full)
    return (
        len(full) > 1 + (len(grid.columns) == 2) and bool(header) and runs_on < 0.25 and not has_line_numbers
    )


def _captions(above: list[Row], first: Row) -> list[Row]:
    captions: list[Row] = []
    for row in reversed(above[-_MAX_CAPTION_LINES:]):
        text = row[0].text
        is_near = (captions[0] if captions else first)[0].baseline - row[0].baseline < 4 * row[0].size
        is_title = not text[0].islower() and not text.endswith((".", ",", ":", ";"))
        if len(row) > 1 or not is_near or not (is_title or (UNIT_LINE.search(text) and len(text) < 60)):
            break
        captions.insert(0, row)
    return captions
