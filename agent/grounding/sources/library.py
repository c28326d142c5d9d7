"""Every document that a text may rest on, found by address or by words."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from agent.grounding.sources.source import Source
from tools.cache import Cache
from tools.types import Document
from tools.urls import canonical

# Looking further down a common word's list would make the work quadratic.
_MOST_SOURCES = 40
_INDEX_BYTES_A_CHAR = 100

# A run's sources are searched again for each paragraph, and for each call to the judge.
_recent: Cache[Source] = Cache(max_bytes=40_000_000)


class Library:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = [source for source in sources if source.document.text.strip()]

    def at(self, urls: Iterable[str]) -> list[Source]:
        """Whole pages come before snippets."""
        return list(dict.fromkeys(source for url in urls for source in self._at.get(canonical(url), ())))

    def search(self, wanted: Collection[str], limit: int) -> list[Source]:
        scores: dict[Source, float] = defaultdict(float)
        for term in sorted(wanted):
            held = self._holding.get(term, [])
            for source in held[:_MOST_SOURCES]:
                scores[source] += 1 / math.sqrt(len(held))
        return heapq.nlargest(limit, scores, key=scores.__getitem__)

    @cached_property
    def _at(self) -> Mapping[str, list[Source]]:
        found = defaultdict(list)
        for source in self._pages_first:
            for key in {canonical(url) for url in (source.document.url, *source.document.aliases)}:
                found[key].append(source)
        return found

    @cached_property
    def _holding(self) -> Mapping[str, list[Source]]:
        found = defaultdict(list)
        for source in self._pages_first:
            for term in source.vocabulary:
                found[term].append(source)
        return found

    @property
    def _pages_first(self) -> list[Source]:
        return sorted(self.sources, key=lambda source: source.document.is_snippet)


def sources_of(documents: Iterable[Document]) -> list[Source]:
    """Cheap: a source is indexed only when it is first searched."""
    return [_source(document, number) for number, document in enumerate(documents)]


def index(documents: Iterable[Document]) -> None:
    """Do now what checking a text against these documents would have to begin with."""
    for source in sources_of(documents):
        _ = source.vocabulary, source.stated


def _source(document: Document, number: int) -> Source:
    key = (number, document.url, document.fetched_at)
    if (source := _recent.get(key)) is None or source.document != document:
        source = Source(document, number)
        _recent.put(key, source, _INDEX_BYTES_A_CHAR * len(document.text))
    return source
