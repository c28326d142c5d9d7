"""Every document that a text may rest on, found by address or by words."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable

from agent.grounding.sources import Source
from tools.types import Document
from tools.urls import canonical

# Looking further down a common word's list would make the work quadratic.
_MOST_SOURCES = 40


class Library:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.sources = [Source(document) for document in documents if document.text.strip()]
        self._at: dict[str, list[Source]] = defaultdict(list)
        self._holding: dict[str, list[Source]] = defaultdict(list)
        for source in sorted(self.sources, key=lambda source: source.document.is_snippet):
            for key in {canonical(url) for url in (source.document.url, *source.document.aliases)}:
                self._at[key].append(source)
            for term in source.vocabulary:
                self._holding[term].append(source)
        self._by_language: dict[str, list[Source]] = defaultdict(list)
        for source in self.sources:
            self._by_language[source.language].append(source)

    def not_in(self, language: str) -> list[Source]:
        return [source for other, held in self._by_language.items() if other != language for source in held]

    def at(self, urls: Iterable[str]) -> list[Source]:
        return list(dict.fromkeys(source for url in urls for source in self._at.get(canonical(url), ())))

    def search(self, wanted: Collection[str], limit: int) -> list[Source]:
        scores: dict[Source, float] = defaultdict(float)
        for term in wanted:
            held = self._holding.get(term, [])
            for source in held[:_MOST_SOURCES]:
                scores[source] += 1 / math.sqrt(len(held))
        return heapq.nlargest(limit, scores, key=scores.__getitem__)
