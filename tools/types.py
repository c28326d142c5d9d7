"""The values that tools take and return. All of them survive a round trip through JSON."""

import hashlib
from bisect import bisect_right
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

Recency = Literal["day", "week", "month", "year"]
SourceKind = Literal["official", "academic", "news", "community", "unknown"]

# The user's own files are cited as doc://name, which no fetch can resolve to a path.
OWN_DOCUMENT_SCHEME = "doc://"


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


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

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) if self.page_starts else None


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
