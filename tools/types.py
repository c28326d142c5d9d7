"""The values that tools take and return. All of them survive a round trip through JSON."""

import hashlib
from bisect import bisect_right
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from tools.urls import OWN_DOCUMENT_SCHEME as OWN_DOCUMENT_SCHEME

Recency = Literal["day", "week", "month", "year"]
SourceKind = Literal["official", "academic", "news", "community", "unknown"]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(Value):
    """A stretch of a document that a citation can name. It runs until the next one starts."""

    start: int
    # Such as "slide 2" or "sheet Landings".
    name: str
    # If each line from here on is a row, the number of the first.
    row: int | None = None


class Anchor(Value):
    """Words at an offset in a document's text: a heading of its outline, or a link with its address."""

    start: int
    label: str
    url: str = ""


class Paper(Value):
    """A scholarly work, as its page or a scholarly service describes it."""

    # Bare and in lower case, such as 10.1000/abc.
    doi: str | None = None
    title: str = ""
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str = ""
    is_preprint: bool = False
    # None if nobody was asked.
    retracted: bool | None = None
    full_text_url: str | None = None


class Document(Value):
    """Text that was really retrieved: a whole page or file, or one search result's snippet."""

    url: str
    text: str
    fetched_at: datetime
    title: str = ""
    published: date | None = None
    publisher: str = ""
    kind: SourceKind = "unknown"
    is_snippet: bool = False
    # Other addresses that led here: the one asked for before a redirect, or a news feed's link.
    aliases: tuple[str, ...] = ()
    # For a PDF, the offset in `text` at which each page starts.
    page_starts: tuple[int, ...] = ()
    places: tuple[Place, ...] = ()
    # A PDF's bookmarks. Other formats have their headings in the text.
    outline: tuple[Anchor, ...] = ()
    links: tuple[Anchor, ...] = ()
    # What could not be read, in sentences fit to show a person.
    warnings: tuple[str, ...] = ()
    paper: Paper | None = None
    # A snippet that is a paper's whole abstract.
    is_abstract: bool = False
    # The day of the Wayback Machine's capture, if the page itself is gone.
    archived_on: date | None = None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) if self.page_starts else None

    def place_at(self, offset: int) -> str | None:
        """Where that text stands, as a citation names it."""
        if not (count := bisect_right(self.places, offset, key=lambda place: place.start)):
            return f"page {page}" if (page := self.page_at(offset)) else None
        place = self.places[count - 1]
        if place.row is None:
            return place.name or None
        row = place.row + self.text.count("\n", place.start, offset)
        return f"{place.name}, row {row}".removeprefix(", ")

    def as_snippet(self, text: str) -> "Document":
        """A search hit in this document. Offsets into the whole mean nothing there."""
        emptied = dict.fromkeys(("page_starts", "places", "outline", "links", "warnings"), ())
        return self.model_copy(update={"text": text, "is_snippet": True, **emptied})


class Failure(Value):
    """An expected failure of a tool. It is shown to the model and is never evidence."""

    cause: Literal["invalid", "refused", "unreachable", "timeout", "too_large", "unreadable", "unavailable"]
    # One plain sentence, fit to show a person.
    message: str


class SearchResults(Value):
    """A search that worked, best first. No hits means that nothing is there, not that search is down."""

    hits: tuple[Document, ...] = ()


class SourceFilter(Value):
    """What one request allows as a source."""

    recency: Recency | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    # A language tag such as "hi" or "en-IN"; it steers the engines and never drops a result.
    language: str | None = None


class Calculation(Value):
    expression: str
    value: float
    # For a result computed from a retrieved table: that document, and where the table starts in its text.
    source_url: str | None = None
    source_start: int = 0
