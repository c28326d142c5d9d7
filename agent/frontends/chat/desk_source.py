"""A stored source around one passage, as paragraphs and tables in which the passage is marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from agent.schema.result import Passage
from tools.text.plaintext import printable
from tools.types import Document

Json = dict[str, Any]

# On each side of the passage.
_CHARS = 20_000
_ROWS = 6
_CELL = re.compile(r"(?<=\|)(?:\\.|[^|\\])*(?=\|)")
_DELIMITER = re.compile(r"\|[-:| ]+")
_HEADING = re.compile(r"#{1,6} ")


class _Line(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def source_view(copies: Sequence[Document], passage: Passage) -> Json:
    """`copies` are an address's page and snippets. Without a passage, the first is shown from its start."""
    found = [(held, _find(held, passage)) for held in copies]
    document, span = next(((held, span) for held, span in found if span), (found[0][0], (0, 0)))
    window = range(span[0] - _CHARS, span[1] + _CHARS)
    blocks: list[Json] = []
    lines = (_Line(line.start(), line[0]) for line in re.finditer(r"(?m)^.*$", document.text))
    for is_table, group in groupby(lines, lambda line: line.text.startswith("|")):
        run = [line for line in group if line.text.strip()]
        shown = [line for line in run if line.end > window.start and line.start < window.stop]
        if shown and is_table:
            blocks.append(_table(run, span, document))
        else:
            blocks += [_paragraph(line, span, window) for line in shown]
    return {
        "blocks": blocks,
        "is_marked": span != (0, 0),
        "is_cut": window.start > 0 or window.stop < len(document.text),
        "read_on": document.fetched_at.date().isoformat(),
    }


def _find(document: Document, passage: Passage) -> tuple[int, int] | None:
    """The same words may stand in several places, such as on each page; the claim names one of them."""
    words = passage.passage.split()
    spans = [each.span() for each in re.finditer(r"\s+".join(map(re.escape, words)), document.text) if words]
    placed = (span for span in spans if document.place_at(span[0]) == passage.place)
    return next(placed, spans[0] if spans else None)


def _paragraph(line: _Line, span: tuple[int, int], window: range) -> Json:
    marks = _HEADING.match(line.text)
    start = max(marks.end() if marks else 0, window.start - line.start)
    shown = _Line(line.start + start, line.text[start : window.stop - line.start])
    return {"tag": "h4" if marks else "p", "pieces": _pieces(shown, span)}


def _table(lines: list[_Line], span: tuple[int, int], document: Document) -> Json:
    """Its header, and the rows near the passage."""
    header, *rows = [line for line in lines if not _DELIMITER.fullmatch(line.text)] or lines
    hits = [number for number, row in enumerate(rows) if row.end > span[0] and row.start < span[1]] or [0]
    shown = rows[max(0, hits[0] - _ROWS) : hits[-1] + _ROWS + 1]
    cells = [list(_cells(line, span)) for line in (header, *shown)]
    numbers = [re.search(r"row (\d+)$", document.place_at(line.start) or "") for line in shown]
    if any(numbers):
        for row, label in zip(cells, ["Row", *(each[1] if each else "" for each in numbers)], strict=True):
            row.insert(0, [{"text": label}])
    caption = f"{len(shown)} of {len(rows):,} rows" if len(shown) < len(rows) else None
    return {"tag": "table", "rows": cells, "caption": caption}


def _cells(line: _Line, span: tuple[int, int]) -> Iterator[list[Json]]:
    for cell in _CELL.finditer(line.text):
        padding = len(cell[0]) - len(cell[0].lstrip())
        pieces = _pieces(_Line(line.start + cell.start() + padding, cell[0].strip()), span)
        yield [piece | {"text": piece["text"].replace("\\|", "|")} for piece in pieces]


def _pieces(line: _Line, span: tuple[int, int]) -> list[Json]:
    start, end = (max(0, at - line.start) for at in span)
    parts = (line.text[:start], False), (line.text[start:end], True), (line.text[end:], False)
    return [{"text": printable(text), "marked": marked} for text, marked in parts if text]
