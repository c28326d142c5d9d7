"""Text, Markdown, CSV and JSON."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tools.reading.parsed import Parsed, clean, one_line
from tools.reading.sheets import Sheets

_HEADING = re.compile(r"\s*#{1,2} +(.+)")
_DELIMITER_LINE = re.compile(r"\A\"?sep=.\"?\n", re.IGNORECASE)


def read_text(text: str) -> Parsed:
    text = clean(text)
    heading = _HEADING.match(text)
    return Parsed(text, title=heading[1] if heading else "")


def read_csv(text: str) -> Parsed:
    text = _DELIMITER_LINE.sub("", clean(text))
    sheets = Sheets()
    try:
        delimiter = max("\t;|,", key=lambda delimiter: _regularity(text, delimiter))
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        sheets.add_sheet("", enumerate(rows, 1))
    except csv.Error:
        return Parsed(text)
    return Parsed(sheets.text, places=tuple(sheets.places))


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter splits into one same number of cells."""
    rows = islice(csv.reader(io.StringIO(text[:50_000]), delimiter=delimiter), 50)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def read_json(text: str) -> Parsed:
    """A line for each record, so that a value is quoted with its labels. Numbers stay as written."""
    try:
        value = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except ValueError:
        return read_text(text)
    return Parsed("\n".join(_lines(value, "")))


def _lines(value: object, path: str) -> Iterator[str]:
    label = f"{path}: " if path else ""
    if _is_flat(value):
        yield one_line(label + _spell(value))
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _lines(item, f"{path} {number}".strip())
    elif isinstance(value, dict):
        if fields := [f"{key}: {_spell(item)}" for key, item in value.items() if _is_flat(item)]:
            yield one_line(label + "; ".join(fields))
        for key, item in value.items():
            if not _is_flat(item):
                yield from _lines(item, f"{path} > {key}" if path else key)


def _is_flat(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)


def _spell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spell, value))
    return value if isinstance(value, str) else json.dumps(value)
