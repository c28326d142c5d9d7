"""The pipe tables in a document's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_RULE = re.compile(r"\n\|(?: ?:?-{3,}:? ?\|)+ *(?=\n|\Z)")
_END = re.compile(r"\n(?!\|)|\Z")
_MAX_CAPTION_LINES = 3
_MAX_CAPTION_CHARS = 300


@dataclass(frozen=True)
class TableSpan:
    """Offsets in the text: of the caption, the header, the line end before the first row, and the end."""

    caption: int
    start: int
    rows: int
    end: int


def tables_of(text: str) -> Iterator[TableSpan]:
    position = 0
    while rule := _RULE.search(text, position):
        start = text.rfind("\n", 0, rule.start()) + 1
        end = _END.search(text, rule.end())
        assert end
        position = end.start()
        yield TableSpan(_caption_start(text, start), start, rule.end(), position)


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _caption_start(text: str, table: int) -> int:
    start = table
    for _ in range(_MAX_CAPTION_LINES):
        above = text.rfind("\n", 0, max(0, start - 1)) + 1
        if start - above < 2 or table - above > _MAX_CAPTION_CHARS or text[above] == "|":
            break
        start = above
    return start
