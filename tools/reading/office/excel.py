"""Excel workbooks, as displayed."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import openpyxl
import xlrd
from openpyxl.utils import range_boundaries

from tools.errors import ToolError
from tools.reading.office.number_formats import displayed
from tools.reading.office.package import Package
from tools.reading.parsed import Parsed
from tools.reading.sheets import Row, Sheets

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NO_RESULT = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')


def read_xlsx(data: bytes, package: Package) -> Parsed:
    sheets, problems = Sheets(), []
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            # Read row by row, openpyxl gives neither merged cells nor which blanks are formulas.
            markup = package.archive.read(sheet._worksheet_path)
            merged = [range_boundaries(found.decode()) for found in _MERGED.findall(markup)]
            if _NO_RESULT.search(markup):
                problems.append(
                    f"Formulas on sheet {sheet.title} have no saved result and are blank here. "
                    "Open the file in a spreadsheet program and save it."
                )
            del markup
            # Some programs state a wrong size, which would cut the sheet short.
            sheet.reset_dimensions()
            rows = (
                (
                    number,
                    ["" if cell.value is None else displayed(cell.value, cell.number_format) for cell in row],
                )
                for number, row in enumerate(sheet.iter_rows(), 1)
            )
            spans = [(top, bottom, left - 1) for left, top, _, bottom in merged]
            sheets.add_sheet(sheet.title, filled_down(rows, spans), is_hidden=sheet.sheet_state != "visible")
    return Parsed(sheets.text, package.title, places=tuple(sheets.places), warnings=tuple(problems))


def read_xls(data: bytes) -> Parsed:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        why = "needs a password" if "encrypted" in str(error) else "is damaged or incomplete"
        raise ToolError("unreadable", f"The workbook {why}.") from error
    sheets = Sheets()
    for sheet in book.sheets():
        rows = (
            (number + 1, [_shown(cell, book) for cell in sheet.row(number)]) for number in range(sheet.nrows)
        )
        spans = [(top + 1, bottom, left) for top, bottom, left, _ in sheet.merged_cells]
        sheets.add_sheet(sheet.name, filled_down(rows, spans), is_hidden=bool(sheet.visibility))
    return Parsed(sheets.text, places=tuple(sheets.places))


def _shown(cell: Any, book: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < 2_900_000:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    form = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    return displayed(value, form.format_str if form else "")


def filled_down(rows: Iterable[Row], spans: list[tuple[int, int, int]]) -> Iterator[Row]:
    """A label merged over several rows is given to each. A span is its first row, last row and column."""
    starting = defaultdict(list)
    for top, bottom, column in spans:
        starting[top].append((bottom, column))
    carried: dict[int, tuple[int, str]] = {}
    for number, cells in rows:
        carried = {column: held for column, held in carried.items() if held[0] >= number}
        for column, (_, text) in carried.items() if any(cells) else ():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        for bottom, column in starting.get(number, ()):
            # A figure that was repeated would be added up twice.
            if column < len(cells) and re.search(r"[^\W\d]|^\d{4}$", cells[column]):
                carried[column] = (bottom, cells[column])
        yield number, cells
