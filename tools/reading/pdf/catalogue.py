"""What a PDF says about itself: its date, bookmarks, printed page numbers and links. Read with pypdf."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar

import pypdf

_MAX_BOOKMARKS = 500
_MAX_LINKS = 2_000
_T = TypeVar("_T")

Box = tuple[float, float, float, float]


@dataclass
class Catalogue:
    title: str = ""
    created: str | None = None
    labels: list[str] = field(default_factory=list)
    # Each with the index of its page.
    bookmarks: list[tuple[int, str]] = field(default_factory=list)
    links: list[tuple[int, Box, str]] = field(default_factory=list)


def read_catalogue(data: bytes) -> Catalogue:
    reader = _or(None, lambda: pypdf.PdfReader(io.BytesIO(data)))
    if reader is None:
        return Catalogue()
    return Catalogue(
        title=_or("", lambda: str(reader.metadata.title or "") if reader.metadata else ""),
        created=_or(None, lambda: _created(reader)),
        labels=_or([], lambda: reader.page_labels if "/PageLabels" in reader.root_object else []),
        bookmarks=_or([], lambda: list(_bookmarks(reader, reader.outline, 0))[:_MAX_BOOKMARKS]),
        links=_or([], lambda: list(_links(reader))[:_MAX_LINKS]),
    )


def _or(default: _T, read: Callable[[], _T]) -> _T:
    # A damaged entry can raise anything, and must not cost the reader the text.
    with suppress(Exception):
        return read()
    return default


def _created(reader: pypdf.PdfReader) -> str | None:
    when = reader.metadata.creation_date if reader.metadata else None
    # Programs that want the same bytes every time write 1 January 1970, 1980 or 2000.
    if when is None or (when.year <= 2000 and (when.month, when.day) == (1, 1)):
        return None
    return when.date().isoformat() if when.date() <= datetime.now(UTC).date() else None


def _bookmarks(reader: pypdf.PdfReader, entries: Any, depth: int) -> Iterator[tuple[int, str]]:
    for entry in entries:
        if isinstance(entry, list):
            yield from _bookmarks(reader, entry, depth + 1) if depth < 1 else ()
        elif (page := reader.get_destination_page_number(entry)) is not None:
            yield page, str(entry.title)


def _links(reader: pypdf.PdfReader) -> Iterator[tuple[int, Box, str]]:
    for index, page in enumerate(reader.pages):
        for reference in page.annotations or ():
            note = reference.get_object()
            url = str(note["/A"]["/URI"]) if "/A" in note and "/URI" in note["/A"] else ""
            if url.startswith(("http://", "https://")):
                left, bottom, right, top = map(float, note["/Rect"])
                yield index, (left, min(bottom, top), right, max(bottom, top)), url
