"""Plain bar charts of a table's figures. Code draws them, and only of what the check confirmed."""

import re
from collections.abc import Iterator

from agent.export.blocks import Bar, Block, Chart, Table, plain
from agent.export.tables import SourcedTable, tables_of
from agent.schema.result import CONFIRMED, Result
from tools.text.plaintext import one_line

_LEAST_BARS, _MOST_BARS = 2, 30
_MOST_CHARTS = 2
_LABEL_CHARS = 60
# "1.234" is left out: it is a thousand times more in some languages.
_FIGURE = re.compile(
    r"([-−]?)([^\d<>~≈≤≥+−-]{0,5})([-−]?)"
    r"(\d{1,3}(?:,\d{2,3}){0,5},\d{3}(?:\.\d+)?|(?![1-9]\d{0,2}\.\d{3}(?!\d))\d{1,15}(?:\.\d+)?)([^\d+]{0,24})"
)
_YEAR = re.compile(r"(?:1[5-9]|20|21)\d\d")
_NO_AMOUNT = re.compile(r"(?i)\b(?:rank|id|code|version|phase|page|day|month)\b|^#$|^no\.?$")
# Such a table's rows are different things, and its figures share no scale.
_MIXED = re.compile(
    r"(?i)|(?:key )?(?:metric|measure|indicator|feature|attribute|aspect|item|fact|figure|statistic|parameter"
    r"|property|spec|specification|characteristic|criterion|detail|dimension|variable|outcome)s?|मापदंड|विवरण"
)


def charts_of(table: SourcedTable) -> list[Chart]:
    labels = [row.cells[0] for row in table.rows if row.cells]
    is_confirmed = all(
        row.claim and row.claim.verdict in CONFIRMED and not row.claim.disagreements for row in table.rows
    )
    is_one_series = _LEAST_BARS <= len(set(labels)) == len(table.rows) <= _MOST_BARS
    if not (is_confirmed and is_one_series) or _MIXED.fullmatch(table.header[0]):
        return []
    if any(not 0 < len(label) <= _LABEL_CHARS for label in labels):
        return []
    charts = [
        Chart(title, bars)
        for column, title in enumerate(table.header)
        if column
        and not _NO_AMOUNT.search(title)
        and (bars := _bars(labels, [row.cells[column] for row in table.rows]))
    ]
    return charts[:_MOST_CHARTS]


def with_charts(blocks: list[Block], result: Result) -> Iterator[Block]:
    """Each table of the text, followed by its charts."""
    waiting = tables_of(result) if any(isinstance(block, Table) for block in blocks) else []
    for block in blocks:
        yield block
        if isinstance(block, Table):
            shape = [one_line(plain(cell)) for cell in block.rows[0]], len(block.rows) - 1
            if table := next(
                (each for each in waiting if (each.written_header, len(each.rows)) == shape), None
            ):
                waiting.remove(table)
                yield from charts_of(table)


def _bars(labels: list[str], cells: list[str]) -> list[Bar]:
    """None unless every cell is one figure, and all are in the same unit. The scale takes in nought."""
    figures = [found for cell in cells if (found := _FIGURE.fullmatch(cell))]
    units = {(found[2].strip(), found[5].strip().casefold()) for found in figures}
    if len(figures) < len(cells) or len(units) > 1 or all(_YEAR.fullmatch(found[4]) for found in figures):
        return []
    values = [float(found[4].replace(",", "")) * (-1 if found[1] or found[3] else 1) for found in figures]
    least, most = min(0, *values), max(0, *values)
    if least == most:
        return []
    return [
        Bar(label, cell, (min(value, 0) - least) / (most - least), abs(value) / (most - least))
        for label, cell, value in zip(labels, cells, values, strict=True)
    ]
