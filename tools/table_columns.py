"""A retrieved table as rows to compute with: its columns by name, and its cells as numbers."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tools.errors import ToolError
from tools.text.tables import cells_of, tables_of
from tools.text.words import fold
from tools.types import Document

Row = list[str]

_MARK = re.compile(r"\[\^\w+\]|[*†‡]")
_NUMBER = re.compile(
    r"(?P<before>[^\d]{0,12}?)(?P<digits>\d+(?:[.,' ]\d+)*|\.\d+)"
    r"(?:(?: × 10\^|e)(?P<power>[-+]?\d{1,2}))?(?P<after>[^\d]{0,16})"
)
_SCALES = {
    "thousand": 1e3,
    "lakh": 1e5,
    "million": 1e6,
    "crore": 1e7,
    "billion": 1e9,
    "bn": 1e9,
    "trillion": 1e12,
}
# These may also be kelvins or metres, so they count only after a currency's sign.
_MONEY_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}
QUALIFIER = re.compile(r"up to|about|approx|[~≈]")
_TOTAL = re.compile(
    r"(?:grand |sub-?)?totals?(?:$|\W)|.* (?:sub)?totals?$|(?:sum|average|gesamt|summe|कुल|योग)$"
)
_DECIMAL_COMMA = re.compile(r"\d,\d{1,2}(?![\d,])|\d\.\d{3}[.,]\d")
_DECIMAL_POINT = re.compile(r"\d\.\d{1,2}(?![\d.])|\d,\d{3}[.,]\d")


class Number(NamedTuple):
    value: float
    unit: str


@dataclass
class Table:
    document: Document
    # Counted from 1 in its document, and the offset of its header.
    number: int
    start: int
    caption: str
    header: Row
    rows: list[Row] = field(default_factory=list)
    # Rows that add up others, and would count them twice.
    totals: list[Row] = field(default_factory=list)

    @cached_property
    def has_decimal_comma(self) -> bool:
        sample = "|".join(cell for row in self.rows[:2000] for cell in row if len(cell) < 25)
        return bool(_DECIMAL_COMMA.search(sample)) and not _DECIMAL_POINT.search(sample)

    def column(self, name: str) -> int | None:
        """The column of that name, or else the only one whose name holds those words."""
        wanted, names = plain(name), [plain(each) for each in self.header]
        exact = [number for number, each in enumerate(names) if each == wanted]
        words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
        found = exact or [number for number, each in enumerate(names) if words.search(each)]
        return found[0] if len(found) == 1 else None

    def numbers(self, rows: list[Row], column: int) -> list[tuple[float, Row]]:
        read = [(number_in(row[column], has_decimal_comma=self.has_decimal_comma), row) for row in rows]
        units = sorted({number.unit for number, _ in read if number and number.unit})
        if len(units) > 1:
            raise ToolError(
                "invalid", f"{self.header[column]} mixes units ({', '.join(units[:5])}). Filter its rows."
            )
        return [(number.value, row) for number, row in read if number]

    def describe(self) -> str:
        place = self.document.place_at(self.start)
        names = " | ".join(self.header)[:600]
        return f"Table {self.number} of {self.document.url}{f' ({place})' if place else ''}: {names}."


def tables_in(document: Document) -> list[Table]:
    text, tables = document.text, list[Table]()
    last_page = None
    for span in tables_of(text):
        header = cells_of(text[span.start : span.rows].partition("\n")[0])
        header = [name or f"column {number}" for number, name in enumerate(header, 1)]
        caption, page = " ".join(text[span.caption : span.start].split()), document.page_at(span.start)
        # One that runs over pages repeats its header, under the same caption or none.
        is_next = (
            bool(tables) and last_page is not None and page == last_page + 1 and header == tables[-1].header
        )
        if not (
            is_next
            and (
                caption in tables[-1].caption
                or "continued" in caption.lower()
                or _is_running_head(text, caption)
            )
        ):
            tables.append(Table(document, len(tables) + 1, span.start, caption, header))
        last_page = page
        for line in text[span.rows + 1 : span.end].splitlines():
            row = (cells_of(line) + [""] * len(header))[: len(header)]
            (
                tables[-1].totals if _TOTAL.match(plain(next(filter(None, row), ""))) else tables[-1].rows
            ).append(row)
    for table in tables:
        # A spreadsheet's sum often stands under its column with no label.
        if len(table.rows) > 2 and not table.rows[-1][0] and all(row[0] for row in table.rows[:-1]):
            table.totals.append(table.rows.pop())
        # "Total" also starts ordinary names, which a table of nothing else shows.
        if len(table.totals) > len(table.rows):
            table.rows, table.totals = table.rows + table.totals, []
    return tables


def plain(text: str) -> str:
    return " ".join(fold(_MARK.sub("", text)).strip("\"'`“” ").split())


def number_in(cell: str, *, has_decimal_comma: bool) -> Number | None:
    """The cell's number, if it holds just one. Brackets make it negative, as in accounts."""
    found = _NUMBER.fullmatch(QUALIFIER.sub("", plain(cell)).strip().removesuffix("."))
    if not found:
        return None
    group, point = (".", ",") if has_decimal_comma else (",", ".")
    whole, _, fraction = found["digits"].partition(point)
    if (
        not re.fullmatch(rf"\d*|\d{{1,3}}(?:[{group}' ]\d\d\d?)*[{group}' ]\d{{3}}", whole)
        or not (fraction or "0").isdecimal()
    ):
        return None
    before, after = found["before"].strip(), found["after"].strip()
    # Letters before digits make a code, as in Q3, unless they name a currency.
    if re.search(r"[^\W\d]", before) and not re.fullmatch(
        r"[-−(]?(?:rs\.?|usd|eur|gbp|inr|\w{1,2}\$) ?[-−(]?", before
    ):
        return None
    is_negative = bool(re.search(r"[-−–]", before)) or ("(" in before and ")" in after)
    sign, unit = (re.sub(r"[-−–+() ]", "", part) for part in (before, after))
    scale = _SCALES.get(unit.removesuffix("s")) or (_MONEY_SCALES.get(unit) if sign else None)
    value = float(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction or 0}e{found['power'] or 0}") * (scale or 1)
    return Number(-value if is_negative else value, sign + ("" if scale else unit))


def _is_running_head(text: str, caption: str) -> bool:
    return text.count(caption) > 1
