"""HTML tables of data, rendered before main-text extraction can drop or scramble their cells."""

import re
from typing import Any

from tools.reading.parsed import flat_header, pipe_table
from tools.reading.render import marked, render

_MAX_SPAN = 50
# A cell longer than this is a column of a page laid out with a table.
_MAX_CELL_CHARS = 1_500
_LINE_BREAKS = re.compile(r"(?:^|\s*\n\s*)(?:- |#+ )?")


def flatten_tables(root: Any) -> list[tuple[Any, str]]:
    """Turn each table of data into a paragraph of pipe rows. Returns those paragraphs with their text."""
    flattened = []
    for table in list(root.iter("table")):
        if table.get("role") == "presentation" or table.find(".//table") is not None or _is_menu(table):
            continue
        rows = _grid(table)
        if (
            len(rows) < 2
            or max(map(len, rows)) < 2
            or max(len(c) for row in rows for c in row) > _MAX_CELL_CHARS
        ):
            continue
        titles = [render(caption) for caption in table.iterfind("caption")]
        if len(rows) > 2 and len(set(rows[0])) == 1 and rows[0][0]:
            titles.append(rows.pop(0)[0])
        text = "\n".join([*titles, pipe_table(rows)])
        del table[:]
        table.tag, table.text = "p", marked(text)
        flattened.append((table, text))
    return flattened


def _is_menu(table: Any) -> bool:
    if table.xpath("(.//tr)[1]/th[2]"):
        return False
    linked = sum(len("".join(link.text_content().split())) for link in table.iter("a"))
    return linked > 0.8 * len("".join(table.text_content().split()))


def _grid(table: Any) -> list[list[str]]:
    """The cells by row. A cell that spans is repeated, so that every row keeps its labels."""
    rows: list[list[str]] = []
    carried: dict[int, tuple[str, int]] = {}
    headers = 0
    is_labelled = True
    for tr in table.iter("tr"):
        cells = [cell for cell in tr if cell.tag in ("td", "th")]
        row = {column: text for column, (text, _) in carried.items()}
        carried = {column: (text, left - 1) for column, (text, left) in carried.items() if left > 1}
        column = 0
        for cell in cells:
            text, down = _cell_text(cell), _span(cell, "rowspan")
            for _ in range(_span(cell, "colspan")):
                while column in row:
                    column += 1
                row[column] = text
                if down > 1:
                    carried[column] = (text, down - 1)
        if any(row.values()):
            headers += headers == len(rows) and (tr.getparent().tag == "thead" or _are_names(cells))
            is_labelled &= len(cells) == 1 or [cell.tag for cell in cells] == ["th", "td"]
            rows.append([row.get(column, "") for column in range(max(row) + 1)])
    if 1 < headers < len(rows):
        rows[:headers] = [flat_header(rows[:headers])]
    if is_labelled and not headers and len(rows) > 1:
        # A fact box has labels and values, and no header.
        rows.insert(0, ["", ""])
    # A note across the whole table is said once.
    return [row[:1] if len(set(row)) == 1 and len(row[0]) > 12 else row for row in rows]


def _are_names(cells: list[Any]) -> bool:
    """A header's empty corner is often a plain cell."""
    return all(cell.tag == "th" or not cell.text_content().strip() for cell in cells)


def _cell_text(cell: Any) -> str:
    if len(cell) == 0:
        return " ".join((cell.text or "").split())
    text = "; ".join(filter(None, _LINE_BREAKS.split(render(cell))))
    # A tick or a cross in a comparison is often only an image.
    return text or " ".join(cell.xpath(".//img/@alt | .//@aria-label")[:1])


def _span(cell: Any, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(1, min(_MAX_SPAN, int(value))) if value.isdecimal() and len(value) < 6 else 1
