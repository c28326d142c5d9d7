"""Counting, adding up and ranking the rows of a retrieved table, so that no model has to."""

import math
import operator
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tools.errors import ToolError
from tools.table_columns import QUALIFIER, Row, Table, number_in, plain, tables_in
from tools.types import Calculation, Document, Failure, Value

_QUESTION = re.compile(
    r"""(?:the\ )?(?P<verb>count\ distinct|count|number|sum|total|average|mean|median
        |min(?:imum)?|max(?:imum)?|rank|(?:top|bottom)(?:\ \d{1,3})?)\b
    (?!\s*\(\s*(?:[-\d\[(.$]|\w+\(|pi\b|e\b))
    (?:\ rows)?(?:\ (?:of|by))?\ ?(?P<column>.*?)
    (?:\ ?\b(?:for\ each|group(?:ed)?\ by)\ (?P<group>.+?))??
    (?:\ ?\bwhere\ (?P<filter>.+?))?
    (?:\ ?\b(?:for\ each|group(?:ed)?\ by)\ (?P<late_group>.+?))??
    (?:\ ?\b(?:in|from)\ (?:table\ (?P<table>\d{1,4})\ of\ )?(?P<url>(?:https?|doc)://\S.*))?""",
    re.IGNORECASE | re.VERBOSE,
)
_SIGN = r"!=|>=|<=|==?|>|<|\bcontains\b"
_CONDITION = re.compile(rf"(.+?) ?({_SIGN}) ?(.*)", re.IGNORECASE)
_VERBS = {"number": "count", "total": "sum", "mean": "average", "min": "minimum", "max": "maximum"}
_OF_NUMBERS: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "average": statistics.fmean,
    "median": statistics.median,
    "minimum": min,
    "maximum": max,
}
_ORDERS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
_ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_MAX_LISTED = 25


class Computed(Value):
    calculations: tuple[Calculation, ...]
    # A line for each, and what else a reader should know of them. They quote the table.
    lines: tuple[str, ...]


@dataclass(frozen=True)
class TableQuestion:
    verb: str
    column: str
    group: str
    # Each is a column, a sign and a value. All must hold.
    conditions: tuple[tuple[str, str, str], ...]
    url: str
    table: int | None


def table_question(expression: str) -> TableQuestion | None:
    """None if this is not a question about a table."""
    found = _QUESTION.fullmatch(" ".join(expression.split()))
    if not found:
        return None
    conditions: list[tuple[str, str, str]] = []
    for part in re.split(r"(?i) and ", found["filter"]) if found["filter"] else ():
        if condition := _CONDITION.fullmatch(part):
            conditions.append((condition[1], condition[2].lower().replace("==", "="), condition[3]))
        elif conditions:
            # The "and" of "Trinidad and Tobago".
            conditions[-1] = (*conditions[-1][:2], f"{conditions[-1][2]} and {part}")
        else:
            conditions.append((part, "", ""))
    verb = found["verb"].lower()
    return TableQuestion(
        verb=_VERBS.get(verb, verb),
        column=re.sub(r"(?i)^\((.*)\)$", r"\1", found["column"]).removeprefix("*"),
        group=found["group"] or found["late_group"] or "",
        conditions=tuple((name, sign, value.strip("\"'“”")) for name, sign, value in conditions),
        url=found["url"] or "",
        table=int(found["table"]) if found["table"] else None,
    )


def answer(question: TableQuestion, documents: Sequence[Document]) -> Computed | Failure:
    try:
        table = _table_for(question, documents)
        rows = _filtered(table, question.conditions)
        return _Working(question, table).over(rows)
    except ToolError as error:
        return Failure(cause="invalid", message=error.message)


def _table_for(question: TableQuestion, documents: Sequence[Document]) -> Table:
    if any(not sign for _, sign, _ in question.conditions):
        raise ToolError("invalid", "Write a filter as Column = value, with = != > < >= <= or contains.")
    tables = [table for document in documents for table in tables_in(document)]
    if not tables:
        raise ToolError("invalid", "No table has been read there. Fetch the page first.")
    column = "" if plain(question.column) == "rows" else question.column
    names = list(filter(None, [column, question.group, *(name for name, _, _ in question.conditions)]))
    fitting = [
        table
        for table in tables
        if question.table in (None, table.number) and all(table.column(name) is not None for name in names)
    ]
    if len(fitting) == 1:
        return fitting[0]
    problem = (
        "Several tables fit; end with: in table N of URL." if fitting else "No table has just those columns."
    )
    raise ToolError("invalid", " ".join([problem, *(table.describe() for table in (fitting or tables)[:8])]))


def _filtered(table: Table, conditions: Sequence[tuple[str, str, str]]) -> list[Row]:
    rows = table.rows
    for name, sign, wanted in conditions:
        column = table.column(name)
        assert column is not None
        is_kept = _test(table, column, sign, wanted)
        if not (kept := [row for row in rows if is_kept(row[column])]) and sign in ("=", "contains"):
            if any(is_kept(row[column]) for row in table.rows):
                return []
            # A misspelt value must not pass for a count of none.
            some = ", ".join(list(dict.fromkeys(row[column][:40] for row in table.rows))[:12])
            raise ToolError("invalid", f"No row has {table.header[column]} {sign} {wanted}. It has: {some}.")
        rows = kept
    return rows


def _test(table: Table, column: int, sign: str, wanted: str) -> Callable[[str], bool]:
    words, bound = plain(wanted), number_in(wanted, has_decimal_comma=False)
    if sign == "contains":
        return lambda cell: words in plain(cell)
    if sign in _ORDERS and _ISO_DATE.fullmatch(wanted):
        return lambda cell: bool(_ISO_DATE.match(cell)) and _ORDERS[sign](cell[: len(wanted)], wanted)

    def value_of(cell: str) -> float | None:
        found = number_in(cell, has_decimal_comma=table.has_decimal_comma) if bound else None
        return found.value if found else None

    if sign in _ORDERS:
        if bound is None or all(value_of(row[column]) is None for row in table.rows):
            raise ToolError("invalid", f"{sign} compares numbers, or dates written as 2025-03-04.")
        return lambda cell: (value := value_of(cell)) is not None and _ORDERS[sign](value, bound.value)
    is_bare = bound is not None and not re.search(r"[^\W\d]", wanted)
    return lambda cell: (
        (plain(cell) == words or bool(bound and is_bare and value_of(cell) == bound.value)) == (sign == "=")
    )


class _Working:
    def __init__(self, question: TableQuestion, table: Table) -> None:
        self._question, self._table = question, table
        self._column = table.column(question.column) if question.column else None
        self._name = "rows" if self._column is None else table.header[self._column]
        self._filters = [
            f"{table.header[table.column(name) or 0]} {sign} {value}"
            for name, sign, value in question.conditions
        ]
        self._calculations: list[Calculation] = []
        self._lines: list[str] = []

    def over(self, rows: list[Row]) -> Computed:
        verb, table = self._question.verb, self._table
        if self._column is None and verb != "count":
            raise ToolError("invalid", f"Name a column. {table.describe()}")
        is_ranking = verb.startswith(("rank", "top", "bottom"))
        if self._question.group:
            self._by_group(rows, "sum" if is_ranking else verb)
        elif is_ranking:
            self._rank(rows)
        else:
            self._record(verb, rows, self._filters)
        notes = [
            f"From {table.document.url}, {table.document.place_at(table.start) or 'a table'}. {table.caption}"
        ]
        if table.totals:
            notes.append(
                f"Left out, as totals: {', '.join(next(filter(None, row), '') for row in table.totals[:6])}."
            )
        return Computed(calculations=tuple(self._calculations), lines=(*self._lines, *map(str.strip, notes)))

    def _by_group(self, rows: list[Row], verb: str) -> None:
        column = self._table.column(self._question.group) or 0
        groups: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            groups[plain(row[column])].append(row)
        for group in groups.values():
            if verb not in _OF_NUMBERS or self._table.numbers(group, self._column or 0):
                self._record(
                    verb, group, [*self._filters, f"{self._table.header[column]} = {group[0][column]}"]
                )
        sign = 1 if self._question.verb.startswith("bottom") else -1
        order = sorted(range(len(self._lines)), key=lambda each: sign * self._calculations[each].value)
        self._calculations = [self._calculations[each] for each in order[:_MAX_LISTED]]
        self._lines = [self._lines[each] for each in order[:_MAX_LISTED]]
        self._lines += [f"These are the first {_MAX_LISTED} of {len(order):,}."] * (len(order) > _MAX_LISTED)

    def _record(self, verb: str, rows: list[Row], filters: list[str]) -> None:
        column, remark = self._column, ""
        if column is None:
            value, used = float(len(rows)), len(self._table.rows)
        elif verb.startswith("count"):
            filled = [plain(row[column]) for row in rows if row[column]]
            value, used = len(set(filled) if verb == "count distinct" else filled), len(rows)
        else:
            numbers = self._numbers(rows)
            value, used = _OF_NUMBERS[verb]([number for number, _ in numbers]), len(numbers)
            if verb in ("minimum", "maximum"):
                remark = f" ({next(row[0] for number, row in numbers if number == value)})"
            if any(QUALIFIER.search(plain(row[column])) for _, row in numbers):
                remark += '; some cells say "up to" or "about", so say that too'
            if used < len(rows):
                remark += f"; {_rows(len(rows) - used)} with no number left out"
        what = f"count of distinct {self._name}" if verb == "count distinct" else f"{verb} of {self._name}"
        self._add(f"{what}{_where(filters)}, over {_rows(used)}", value, remark)

    def _rank(self, rows: list[Row]) -> None:
        is_rising, count = self._question.verb.startswith("bottom"), self._question.verb.partition(" ")[2]
        ranked = sorted(self._numbers(rows), key=lambda pair: pair[0], reverse=not is_rising)
        order, values = "lowest first" if is_rising else "highest first", [value for value, _ in ranked]
        for value, row in ranked[: min(_MAX_LISTED, int(count or 10))]:
            working = (
                f"rank of {row[0]} by {self._name}{_where(self._filters)}, {order}, over {_rows(len(ranked))}"
            )
            # Equal values share a rank.
            self._add(working, values.index(value) + 1, f": | {' | '.join(row)[:300]} |")

    def _numbers(self, rows: list[Row]) -> list[tuple[float, Row]]:
        if not (numbers := self._table.numbers(rows, self._column or 0)):
            raise ToolError("invalid", f"{self._name} has no number in those rows.")
        return numbers

    def _add(self, working: str, value: float, remark: str) -> None:
        value, table = float(f"{value:.15g}"), self._table
        self._calculations.append(
            Calculation(
                expression=working, value=value, source_url=table.document.url, source_start=table.start
            )
        )
        self._lines.append(f"{working} = {value:.15g}{remark}")


def _where(filters: list[str]) -> str:
    return f" where {' and '.join(filters)}" if filters else ""


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"
