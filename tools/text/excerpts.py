"""Parts of a document set out for a model: each under the place where it stands, with the gaps shown."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tools.text.sentences import sentence_spans
from tools.text.tables import TableSpan, tables_of
from tools.types import Anchor, Document

GAP = "\n…\n"

Span = tuple[int, int]

_HEADING = re.compile(r"^#{1,4} +(.+)", re.MULTILINE)
_RANGE = re.compile(r"(\d{1,6})(?: ?(?:[-–—]|to) ?(\d{1,6}))?")
_CONTEXT_CHARS = 300
_LOOK_BACK = 300
_ROW_SO_FAR = re.compile(r"(?m)^\|.*\Z")
_WORD_SO_FAR = re.compile(r"\S{1,40}\Z")
_LOOSE = {"'": "['’]", "’": "['’]", '"': '["“”]', "“": '["“”]', "”": '["“”]', "-": "[-‐‑–]", "–": "[-‐‑–]"}


@dataclass(frozen=True)
class Excerpt:
    text: str
    # The parts of the document's text that it holds, in order.
    spans: tuple[Span, ...] = ()


def excerpt_of(document: Document, spans: Sequence[Span]) -> Excerpt:
    """The spans, which are in order. A table's rows come under its caption and header."""
    text, parts, end = document.text, [], 0
    shown, breaks = _with_headers(text, spans), _breaks(document)
    name = None
    for start, stop in shown:
        between = text[end:start]
        is_gap = bool(between.strip("|-: \n\t"))
        parts.append(GAP if is_gap else between)
        inside = breaks[bisect_right(breaks, start) : bisect_right(breaks, stop - 1)]
        for first, last in zip([start, *inside], [*inside, stop], strict=True):
            place = document.place_at(first)
            # A row's number is given where the rows before it are missing.
            is_row = bool(place) and "row " in str(place) and text[first : first + 1] == "|"
            if place and (is_gap and first == start if is_row else _without_row(place) not in (name, "")):
                label = place if is_row else _without_row(place)
                parts.append(f"[{label}]\n" if parts[-1].endswith("\n") else f"\n[{label}]\n")
            name = _without_row(place or "")
            parts.append(text[first:last])
        end = stop
    return Excerpt(("".join(parts) + (GAP if text[end:].strip() else "")).strip(), tuple(shown))


def stretch(document: Document, spans: Sequence[Span], max_chars: int) -> Excerpt:
    """The spans from their start, for as far as they fit. It stops at a line's end if it can."""
    room = max_chars
    while True:
        kept, left = [], room
        for start, end in spans:
            if end - start > left:
                cuts = (
                    document.text.rfind(mark, start + left // 2, start + left) for mark in ("\n", ". ", " ")
                )
                kept.append((start, next((cut + 1 for cut in cuts if cut >= 0), start + left)))
                break
            kept.append((start, end))
            left -= end - start
        excerpt = excerpt_of(document, kept)
        # Labels and a repeated header take room too.
        if len(excerpt.text) <= max_chars or room <= max_chars // 4:
            return excerpt
        room = max(max_chars // 4, room - (len(excerpt.text) - max_chars) - 20)


def whole_from(text: str, offset: int) -> int:
    """An offset moved back to the start of its row or word, so that "32934" is never read as "2934"."""
    found = _ROW_SO_FAR.search(text, max(0, offset - _LOOK_BACK), offset)
    if not found and text[offset : offset + 1].strip():
        found = _WORD_SO_FAR.search(text, max(0, offset - _LOOK_BACK), offset)
    return found.start() if found else offset


def named_spans(document: Document, names: str) -> list[Span]:
    """Where some pages or slides are, given as "7" or "2, 5-6"; or a sheet, given by its name."""
    ranges = [(int(first), int(last or first)) for first, last in _RANGE.findall(names)]
    sheet = f"sheet {names.casefold().removeprefix('sheet ')}"
    starts = [(start, f"page {number}") for number, start in enumerate(document.page_starts, 1)]
    starts = starts or [(place.start, place.name) for place in document.places]

    def is_asked(name: str) -> bool:
        number = re.match(r"(?:page|slide) (\d+)", name)
        return (
            any(first <= int(number[1]) <= last for first, last in ranges)
            if number
            else name.casefold() == sheet
        )

    ends = [*(start for start, _ in starts[1:]), len(document.text)]
    return merged([(start, end) for (start, name), end in zip(starts, ends, strict=False) if is_asked(name)])


def matches(document: Document, words: str, spans: Sequence[Span]) -> Iterator[Span]:
    """Each place where the words stand, whatever their case, spacing, quotation marks or hyphens."""
    parts = ("".join(_LOOSE.get(sign) or re.escape(sign) for sign in word) for word in words.split())
    pattern = re.compile(r"(?:\[\^\w+\])?\s+".join(parts), re.IGNORECASE)
    for start, end in spans:
        yield from (found.span() for found in pattern.finditer(document.text, start, end))


def around(text: str, match: Span) -> Span:
    """A match with its row or its sentence, cut short if that is very long."""
    start, end = text.rfind("\n", 0, match[0]) + 1, text.find("\n", match[1])
    end = len(text) if end < 0 else end
    reach = _CONTEXT_CHARS * (4 if text[start] == "|" else 1)
    if match[0] - start > reach:
        start = text.find(" ", match[0] - reach, match[0]) + 1 or match[0] - reach
    if end - match[1] > reach:
        end = max(match[1], text.rfind(" ", match[1], match[1] + reach))
    if text[start] == "|":
        return start, end
    sentences = [(start + first, start + last) for first, last in sentence_spans(text[start:end])]
    held = [span for span in sentences if span[0] < match[1] and match[0] < span[1]]
    return (held[0][0], held[-1][1]) if held else (start, end)


def outline_of(document: Document) -> list[Anchor]:
    """Its bookmarks or headings, and its tables."""
    text = document.text
    headings = list(document.outline) or [
        Anchor(start=found.start(), label=found[1]) for found in _HEADING.finditer(text[:1_000_000])
    ]
    tables = [Anchor(start=table.caption, label=_table_label(text, table)) for table in tables_of(text)]
    return sorted([*headings, *tables], key=lambda anchor: anchor.start)


def merged(spans: Sequence[Span], within: int = 0) -> list[Span]:
    """In order, with those that touch, or lie `within` of each other, made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + within:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _table_label(text: str, table: TableSpan) -> str:
    name = text[table.caption : table.rows].partition("\n")[0]
    return f"table of {text.count(chr(10), table.rows, table.end):,} rows: {name}"


def _with_headers(text: str, spans: Sequence[Span]) -> list[Span]:
    tables = list(tables_of(text)) if any("|" in text[max(0, a - 900) : a + 1] for a, _ in spans) else []
    starts = [table.start for table in tables]
    heads = []
    for start, _ in spans:
        if (count := bisect_right(starts, start)) and start < (table := tables[count - 1]).end:
            heads.append((table.caption, table.rows))
    return merged([*heads, *spans])


def _breaks(document: Document) -> list[int]:
    """Where one page, slide or sheet gives way to the next."""
    places = document.places
    changes = [after.start for place, after in pairwise(places) if place.name != after.name]
    return sorted({*document.page_starts, *changes})


def _without_row(place: str) -> str:
    return re.sub(r"(?:^|, )row \d+$", "", place)
