"""A page's words as text: its tables found and written as rows, and the rest as paragraphs."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from tools.reading.parsed import clean, pipe_table
from tools.reading.pdf.glyphs import BROKEN
from tools.reading.pdf.prose import reflow
from tools.reading.pdf.regions import tables_in
from tools.reading.pdf.shapes import Cell, Rule, Rules, Word, is_figure

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LEADER = re.compile(r"(?:\.{4,}|^\.{2,}|…{2,})$")
_ITEM_MARK = re.compile(r"[•●▪■◦‣–*\uf0b7\uf0a7-]|\(?\w{1,2}[.)]|\[\^?\w+\]:?")
_CURRENCY = re.compile(r"\(?(?:[$€£₹¥]|Rs\.?)")
# In ems: a gap between cells, and a jump up the page to another column of prose.
_GAP = 0.7
_COLUMN_JUMP = 10


def page_text(lines: list[list[Word]], rules: Rules) -> str:
    sideways = [" ".join(word.text for word in line) for line in lines if line[0].is_sideways]
    lines, across = [line for line in lines if not line[0].is_sideways], sorted(rules.across)
    cells = [list(_cells(_not_struck(line, across), number, rules)) for number, line in enumerate(lines)]
    cells = [line for line in cells if line]
    left = {cell for line in cells for cell in line}
    tables: dict[Cell, str] = {}
    for flow in _flows(cells):
        for table in tables_in(flow, left, rules):
            first = min(table.cells, key=lambda cell: (cell not in table.body, cell.line))
            tables[first] = "\n".join([*table.captions, pipe_table(table.rows)])
    blocks: list[str] = []
    prose: list[str] = []
    for line in cells:
        if words := " ".join(cell.text for cell in line if cell in left):
            # A bar that opens a line would make it a table's row.
            prose.append(re.sub(r"^\|", "∣", words))
        for cell in filter(tables.__contains__, line):
            blocks += [reflow(prose), tables[cell]]
            prose = []
    text = "\n\n".join(filter(None, [*blocks, reflow(prose), *sideways]))
    text = _mended(text) if BROKEN in text else text
    return clean(_LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))


def _mended(text: str) -> str:
    """A hyphen at a line's end goes, unless it belongs to the word, as in "EU-funded"."""

    def mend(found: re.Match[str]) -> str:
        first, last = found[1], found[2]
        is_compound = first[-2:].isupper() and last.islower()
        is_compound |= first[-1:].isdigit() or (first[-1:].islower() and not last[:1].islower())
        return f"{first}-{last}" if is_compound or f"{first}-{last}" in text else first + last

    return re.sub(rf"(\w{{0,30}}){BROKEN} ?(\w{{0,30}})", mend, text)


def _not_struck(line: list[Word], across: list[Rule]) -> list[Word]:
    """A line through some words and no further strikes them out. A chart's grid runs on past them."""
    baseline, size = line[0].baseline, line[0].size
    first, last = (bisect_left(across, (baseline - rise * size,)) for rise in (0.45, 0.18))
    for rule in across[first:last]:
        under = [word for word in line if rule.start < (word.left + word.right) / 2 < rule.end]
        if under and max(abs(under[0].left - rule.start), abs(under[-1].right - rule.end)) < 0.6 * size:
            line = [word for word in line if word not in under]
    return line


def _cells(line: list[Word], number: int, rules: Rules) -> Iterator[Cell]:
    if not line:
        return
    widest = _GAP * line[0].size
    if len(line) > 3 and sum(word.text[0].islower() for word in line) > len(line) / 2:
        # Justified prose stretches all its spaces alike.
        usual = median(after.left - word.right for word, after in pairwise(line))
        widest = max(widest, min(1.5 * usual, 2 * line[0].size))
    middle = line[0].baseline - 0.3 * line[0].size
    walls = [rule.at for rule in rules.down if rule.start < middle < rule.end]
    cell: Cell | None = None
    is_closed = False
    dots = [word.text == "." for word in line]
    for place, word in enumerate(line):
        is_spaced_leader = dots[place] and sum(dots[max(0, place - 3) : place + 4]) > 3
        text = "" if is_spaced_leader else _LEADER.sub("", word.text)
        if (
            text
            and cell
            and not is_closed
            and _belongs(cell, word, widest, walls, is_first=cell.left == line[0].left)
        ):
            joint = "" if _CURRENCY.fullmatch(cell.text) or text in (")", "%", ")%", "%)") else " "
            cell.text, cell.right = cell.text + joint + text, max(cell.right, word.right)
        elif text:
            if cell:
                yield cell
            cell = Cell(text, word.left, word.right, word.baseline, word.size, number)
        is_closed = text != word.text
    if cell:
        yield cell


def _belongs(cell: Cell, word: Word, widest: float, walls: list[float], *, is_first: bool) -> bool:
    if any(cell.right - 1 < wall < word.left + 1 for wall in walls):
        return False
    gap = word.left - cell.right
    if _CURRENCY.fullmatch(word.text) and is_figure(cell.text):
        # The next column's sign stands far from its own figure, and close to this one.
        return gap < 0.35 * word.size and not _CURRENCY.match(cell.text)
    if _CURRENCY.fullmatch(cell.text):
        return gap < widest or is_figure(word.text) or word.text in ("—", "–", "-")
    is_item = is_first and _ITEM_MARK.fullmatch(cell.text) and gap < 3 * word.size
    return gap < widest or bool(is_item) or (word.text in (")", "%") and is_figure(cell.text))


def _flows(lines: list[list[Cell]]) -> Iterator[list[Cell]]:
    """The page's columns, each searched for tables alone: side by side, they would look like one."""
    numbers, number = {}, 0
    for line, after in pairwise(lines):
        number += line[0].baseline - after[0].baseline > _COLUMN_JUMP * after[0].size
        numbers[after[0]] = number
    flows: dict[int, list[Cell]] = defaultdict(list)
    for _, group in groupby(lines, key=lambda line: numbers.get(line[0], 0)):
        column = list(group)
        cells = [cell for line in column for cell in line]
        # Some programs draw a table a column at a time.
        is_of_a_table = len(cells) == len(column) and median(cell.text.count(" ") for cell in cells) < 2
        flows[len(flows) - (is_of_a_table and bool(flows))] += cells
    yield from flows.values()
