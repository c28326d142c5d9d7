"""OpenDocument spreadsheets, which store each cell's text as displayed."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from tools.errors import ToolError
from tools.reading.office.package import Package, tag_of
from tools.reading.parsed import Parsed
from tools.reading.sheets import Row, Sheets

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def read_ods(package: Package) -> Parsed:
    if next(package.xml("META-INF/manifest.xml").iter("{*}encryption-data"), None) is not None:
        raise ToolError("unreadable", "The workbook needs a password.")
    sheets, number = Sheets(), 1
    rows: list[Row] = []
    above: dict[int, tuple[int, str]] = {}
    tags = (f"{_TABLE}table", f"{_TABLE}table-row")
    for _, element in etree.iterparse(package.archive.open("content.xml"), tag=tags, resolve_entities=False):
        if element.tag == tags[0]:
            sheets.add_sheet(element.get(f"{_TABLE}name") or "Sheet", rows)
            rows, number, above = [], 1, {}
        else:
            cells, repeats = _cells(element, number, above, sheets), _count(element, "number-rows-repeated")
            if cells:
                sheets.spend(len(cells) * (repeats - 1))
                rows += [(number + each, cells) for each in range(repeats)]
            number += repeats
        element.clear()
    return Parsed(sheets.text, places=tuple(sheets.places))


def _cells(row: Any, number: int, above: dict[int, tuple[int, str]], sheets: Sheets) -> list[str]:
    """`above` holds the labels that are merged downwards, by column, each with the row that it stops at."""
    cells: list[str] = []
    column = 0
    for cell in row:
        text, repeats = _text(cell), _count(cell, "number-columns-repeated")
        if tag_of(cell) == "covered-table-cell" and number < above.get(column, (0, ""))[0]:
            text = above[column][1]
        elif (down := _count(cell, "number-rows-spanned")) > 1 and cell.get(f"{_OFFICE}value") is None:
            above[column] = (number + down, text)
        # A run of blank cells may claim to be thousands long, so it is only made if something follows.
        if text:
            sheets.spend(column - len(cells) + repeats - 1)
            cells += [""] * (column - len(cells)) + [text] * repeats
        column += repeats
    return cells


def _text(cell: Any) -> str:
    shown = " ".join("".join(_pieces(paragraph)) for paragraph in cell.iterfind("{*}p"))
    day = cell.get(f"{_OFFICE}date-value", "")
    # 03/04/25 can be read two ways.
    if day and not any(map(str.isalpha, shown)):
        return str(day.replace("T00:00:00", "").replace("T", " "))
    return shown or cell.get(f"{_OFFICE}value", "")


def _pieces(element: Any) -> Iterator[str]:
    yield " " if tag_of(element) in ("s", "tab", "line-break") else element.text or ""
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""


def _count(element: Any, name: str) -> int:
    return max(1, int(element.get(_TABLE + name, 1)))
