"""What every format's reader returns. Not a pydantic model, because workers must start quickly."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

# Terminal colour codes go whole, so that no "[32m" is left behind.
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\x0c\x85\u2028\u2029]")

_POWER_BASE = re.compile(
    r"(?:(?<![\w.,])10|[×x*] ?\d+|(?<![\w'’.])(?:[kcmd]?m|ft|mi|yd|[b-z])|(?<=\d)(?:[kcm]?m|ft))$"
)
_MAX_LINKS = 1_000
_NOTE_MARKS = re.compile(r"(?:\d{1,3}|[a-z]|[*†‡§]{1,3})(?: ?[,–] ?(?:\d{1,3}|[a-z]))*")

# The OCR of pages, by their numbers: None where the time ran out.
Recognised = dict[str, str | None]


@dataclass(frozen=True)
class Place:
    start: int
    name: str
    row: int | None = None


@dataclass(frozen=True)
class Anchor:
    start: int
    label: str
    url: str = ""


@dataclass(frozen=True)
class Parsed:
    """The fields of `tools.types.Document` that come from the bytes."""

    text: str
    title: str = ""
    # An ISO date.
    published: str | None = None
    publisher: str = ""
    page_starts: tuple[int, ...] = ()
    places: tuple[Place, ...] = ()
    outline: tuple[Anchor, ...] = ()
    links: tuple[Anchor, ...] = ()
    warnings: tuple[str, ...] = ()
    # Pages that OCR should read, most needed first. The text is not final until it has.
    scans: tuple[int, ...] = ()
    # It is a web page with little or no text until its scripts have run.
    awaits_scripts: bool = False
    # The fields of a Paper.
    paper: dict[str, Any] | None = None


class Writer:
    """A text put together block by block, with the place where each stands."""

    def __init__(self) -> None:
        self.places: list[Place] = []
        self.length = 0
        self._pieces: list[str] = []

    def add(self, block: str, place: str | None = None, row: int | None = None, gap: str = "\n\n") -> None:
        if not block:
            return
        gap = gap if self._pieces else ""
        if place is not None:
            self.places.append(Place(self.length + len(gap), place, row))
        self._pieces += [gap, block]
        self.length += len(gap) + len(block)

    @property
    def text(self) -> str:
        return "".join(self._pieces)


def clean(text: str) -> str:
    """One kind of line end, and no character that a database, a terminal or an encoder chokes on."""
    return _CONTROL.sub("", _LINE_END.sub("\n", text))


def one_line(text: str) -> str:
    if not text.replace("\n", "").replace("\t", "").isprintable():
        text = clean(text).replace("\xad", "").replace("\u200b", "")
    return " ".join(text.split())


def pipe_row(cells: Sequence[str], width: int) -> str:
    padded = [*(one_line(cell).replace("|", "/") for cell in cells), *[""] * (width - len(cells))]
    return f"| {' | '.join(padded)} |"


def pipe_table(rows: list[list[str]]) -> str:
    """A Markdown table whose first row is the header, even if that is blank."""
    body = [row for row in rows[1:] if any(map(one_line, row))]
    if not body and not (rows and any(map(one_line, rows[0]))):
        return ""
    width = max(map(len, [rows[0], *body]))
    return "\n".join(pipe_row(row, width) for row in [rows[0], ["---"] * width, *body])


def flat_header(rows: Sequence[Sequence[str]]) -> list[str]:
    """Several rows of header as one, in which each column has all the words that stand over it."""
    return [
        " ".join(dict.fromkeys(row[column] for row in rows if column < len(row) and row[column]))
        for column in range(max(map(len, rows), default=0))
    ]


def raised(before: str, label: str) -> str:
    """Superscript as text: a power or a footnote mark. Otherwise 48 with note 3 would read as 483."""
    label = label.strip().replace("−", "-")
    is_power = bool(_POWER_BASE.search(before[-12:]))
    if re.fullmatch(r"[-–]\d{1,3}", label) or (is_power and re.fullmatch(r"\+?\d{1,3}(?:\.\d+)?", label)):
        return "^" + label.replace("–", "-")
    marks = label.strip("()[]")
    # A lone "e" or "o" after a number is an ordinal's ending.
    if _NOTE_MARKS.fullmatch(marks) and not (label in ("e", "o") and before[-1:].isdigit()):
        return "".join(f"[^{mark.strip()}]" for mark in marks.split(","))
    return f" {label}" if label[:1].isdigit() and before[-1:].isdigit() else label


def located(text: str, links: Iterable[tuple[str, str]]) -> tuple[Anchor, ...]:
    """The links whose labels stand in the text. They are given, and looked for, in reading order."""
    found, position = [], 0
    for label, url in islice(links, _MAX_LINKS):
        start = text.find(label, position)
        start = start if start >= 0 else text.find(label, 0, position)
        if start >= 0:
            found.append(Anchor(start, label, url))
            position = start + 1
    return tuple(found)


def numbered(noun: str, numbers: Iterable[int]) -> str:
    """Such as "page 2" or "pages 2–5, 9"."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    listed = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:20])
    return f"{noun}{'s' * (sum(map(len, runs)) > 1)} {listed}{' and others' * (len(runs) > 20)}"


def markdown_link(label: str, url: str) -> str:
    target = url.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return f"[{label.replace('[', '(').replace(']', ')')}]({target})"
