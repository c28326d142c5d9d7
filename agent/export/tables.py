"""The tables of an answer, each row with its claim, and as CSV or XLSX."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import groupby
from typing import get_args

from agent.annotations.fields import text_of
from agent.annotations.text import CheckedText
from agent.export.blocks import Span, Table, plain
from agent.export.parse import parse
from agent.export.reading import VERDICT_WORDS
from agent.schema.result import Claim, Result, TextField
from agent.store.earlier_results import with_annotations
from tools.text.links import definitions, find_links
from tools.text.plaintext import one_line

_CONTAINER = re.compile(r"^(?:[ \t]*(?:>|[-*+] |\d+[.)] ))*[ \t]*")
_CITATION = "\ufdd0"
_CITED = re.compile(rf" ?\((?:{_CITATION}[,; ]*)+\)| ?{_CITATION}(?:[,; ]*{_CITATION})*")
_FORMULA = re.compile(r"[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]\d[\d,.]*%?")
_MAX_CELL_CHARS = 32_767
_ADDED = ("Source", "Verdict", "Passage")


@dataclass(frozen=True)
class Row:
    cells: list[str]
    claim: Claim | None
    sources: list[str]


@dataclass(frozen=True)
class SourcedTable:
    # As it stands in the text, with any column of links.
    written_header: list[str]
    header: list[str]
    rows: list[Row]


def tables_of(result: Result) -> list[SourcedTable]:
    """In the order of reading."""
    result = with_annotations(result)
    fields = [
        "hindi_article",
        *(name for name in get_args(TextField) if name not in ("answer", "hindi_article")),
    ]
    texts = {text.text: text for text in (text_of(result, name) for name in fields)}  # type: ignore[arg-type]
    return [table for text in texts.values() if "|" in text.text for table in _tables_in(text)]


def tables_as(format: str, result: Result, number: int | None = None) -> bytes | None:
    """All the tables, or the one of that number, counted from 1. None if there is none."""
    tables = [each for place, each in enumerate(tables_of(result), 1) if number in (None, place)]
    return (to_csv if format == "csv" else to_xlsx)(tables) if tables else None


def to_csv(tables: list[SourcedTable]) -> bytes:
    """With a blank line between one table and the next."""
    written = StringIO()
    lines = [line for table in tables for line in ([], *_lines(table))][1:]
    csv.writer(written).writerows([_defused(cell) for cell in line] for line in lines)
    # Without the byte-order mark, Excel guesses another encoding.
    return written.getvalue().encode("utf-8-sig")


def to_xlsx(tables: list[SourcedTable]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book, written = Workbook(), BytesIO()
    book.remove(book.worksheets[0])
    for number, table in enumerate(tables, 1):
        sheet = book.create_sheet(f"Table {number}")
        sheet.freeze_panes = "A2"
        for row, line in enumerate(_lines(table), 1):
            for column, text in enumerate(line, 1):
                cell = sheet.cell(row, column, text[:_MAX_CELL_CHARS])
                cell.data_type, cell.number_format, cell.font = "s", "@", Font(bold=row == 1)
                shape = sheet.column_dimensions[cell.column_letter]
                shape.width = max(shape.width, min(60, len(text) + 2))
    book.save(written)
    return written.getvalue()


def _tables_in(checked: CheckedText) -> Iterator[SourcedTable]:
    # Imported here, so that an answer with no table is exported without loading the checker.
    from agent.grounding.claims.blocks import parse_blocks

    text, defined, count = checked.text, definitions(checked.text), 0
    lines = [block for block in parse_blocks(text) if block.kind in ("header", "row")]
    numbered = [(count := count + (block.kind == "header"), block) for block in lines]
    for _, group in groupby(numbered, lambda pair: pair[0]):
        head, *body = (block for _, block in group)
        rule = text[head.end + 1 :].partition("\n")[0]
        written = [_without_citations(text[block.start : block.end], defined) for block in body]
        markdown = [text[head.start : head.end], rule, *(line for line, _ in written)]
        table = next(iter(parse("\n".join(_CONTAINER.sub("", line) for line in markdown))), None)
        if not body or not isinstance(table, Table) or len(table.rows) != len(body) + 1:
            continue
        header, *cells = ([_cell(spans) for spans in row] for row in table.rows)
        # A column of nothing but links gives way to the one that is added.
        kept = [
            column
            for column in range(len(header))
            if any(row[column] for row in cells) or not any(row[column] for row in table.rows[1:])
        ]
        rows = []
        for block, row, (_, links) in zip(body, cells, written, strict=True):
            claim = next((each for each in checked.claims if block.start < each.end <= block.end), None)
            quoted = [each.source_url for each in claim.evidence] if claim and not claim.is_flagged else []
            cited = quoted or links or list(filter(None, [claim.source_url if claim else None]))
            rows.append(Row([row[column] for column in kept], claim, list(dict.fromkeys(cited))))
        yield SourcedTable(header, [header[column] for column in kept], rows)


def _without_citations(line: str, defined: dict[str, str]) -> tuple[str, list[str]]:
    from agent.grounding.claims.statements import is_citation

    links = [link for link in find_links(line, defined) if link.urls]
    cut = line.replace(_CITATION, " ")
    for link in reversed(links):
        # A link that opens the row is its name.
        if is_citation(link, line) and line[: link.start].strip("|*_ >"):
            cut = f"{cut[: link.start]}{_CITATION}{cut[link.end :]}"
    return cut, [url for link in links for url in link.urls]


def _cell(spans: list[Span]) -> str:
    return one_line(_CITED.sub("", plain(spans)))


def _lines(table: SourcedTable) -> Iterator[list[str]]:
    yield [*table.header, *_ADDED]
    for row in table.rows:
        verdict = VERDICT_WORDS[row.claim.verdict if row.claim else "unchecked"]
        verdict += ", but dismissed by the editor" * bool(row.claim and row.claim.dismissed is not None)
        passage = one_line(row.claim.passage or "") if row.claim else ""
        yield [*row.cells, one_line(" ".join(row.sources)), verdict, passage]


def _defused(cell: str) -> str:
    """A spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell
