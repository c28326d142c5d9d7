"""Retrieved documents, cut into sentences and indexed so that no claim has to read them all."""

import heapq
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import regex

from agent.grounding.common_words import SYNONYMS
from agent.grounding.dates import DateMention, dates, may_hold_date
from agent.grounding.figures import Figure, figures, may_hold_figure
from agent.grounding.language import consonants, has_decimal_comma, language_of
from agent.grounding.names import Name, acts_as_name, names, opening_name
from agent.grounding.number_words import SCALES, Unit
from agent.grounding.rounding import reach
from tools.sentences import sentence_spans, unwrap
from tools.types import Document
from tools.words import STOP_WORDS, stem, terms, words

_PIECE = regex.compile(r"\S.{0,700}(?=\s|$)|\S{1,700}", regex.DOTALL)
_CAPITALISED_RUN = regex.compile(
    r"\p{Lu}[\p{L}.]*+(?:[ -](?:(?:of|and|for|the|on|&) ){0,2}\p{Lu}[\p{L}.]*+)+"
)
_ACRONYM = regex.compile(r"\b[A-Z](?:\.?[A-Z]){1,7}\b")
_REFERS_BACK = regex.compile(r"(?:It|Its|He|His|She|Her|They|Their|The (?:company|firm|group))\b")
_NEIGHBOURS = 2
_SUBJECT_LASTS = 3
# Looking further down a common word's or figure's list would make the work quadratic.
_MOST_SENTENCES = 200


@dataclass(eq=False)
class Sentence:
    source: "Source"
    # -1 for the title, which is not part of the text.
    index: int
    start: int
    text: str
    heading: "Sentence | None" = None
    table_header: "Sentence | None" = None

    def __post_init__(self) -> None:
        # A tuple of strings is one less object for the garbage collector to walk, on every sentence.
        self.words = tuple(words(self.text))
        self.terms = with_synonyms(map(stem, set(self.words) - STOP_WORDS))

    @cached_property
    def dates(self) -> list[DateMention]:
        return dates(self.text) if may_hold_date(self.words) else []

    @cached_property
    def names(self) -> list[Name]:
        return names(blanked(self.text, self.dates))

    @cached_property
    def subject(self) -> Name | None:
        """The name that it is about: the one that opens it, or else one of the sentences just before."""
        earlier = self.source.sentences[max(0, self.index - _SUBJECT_LASTS) : max(0, self.index)]
        return next(filter(None, (each._opening_name for each in (self, *reversed(earlier)))), None)

    @cached_property
    def _opening_name(self) -> Name | None:
        name = opening_name(self.text, self.names)
        if name and (name.is_sure or acts_as_name(name, self.text) or self.source.has_as_name(name.text)):
            return name
        return None

    @cached_property
    def figures(self) -> list[Figure]:
        if not may_hold_figure(self.words):
            return []
        found = figures(blanked(self.text, self.dates), decimal_comma=has_decimal_comma(self.source.language))
        found += [
            Figure(str(mention.year), mention.end - 4, mention.end, mention.year, Unit(), "year")
            for mention in self.dates
            if mention.year
        ]
        return found + self._scaled_by_header(found)

    @cached_property
    def own_terms(self) -> frozenset[str]:
        """A table row is read with its header, and "It" with the name that it stands for."""
        if self.table_header:
            return self.terms | self.table_header.terms
        if _REFERS_BACK.match(self.text) and self.subject:
            return self.terms.union(terms(self.subject.text))
        return self.terms

    @cached_property
    def terms_around(self) -> frozenset[str]:
        around = [*self.neighbours(_NEIGHBOURS), self.heading, self.source.title]
        return self.own_terms.union(*(other.terms for other in around if other))

    def neighbours(self, distance: int) -> list["Sentence"]:
        return self.source.sentences[max(0, self.index - distance) : self.index + distance + 1]

    def column_of(self, figure: Figure) -> str:
        cells = self.table_header.text.split("|") if self.table_header else []
        position = self.text.count("|", 0, figure.start)
        return cells[position] if position < len(cells) else ""

    def _scaled_by_header(self, found: list[Figure]) -> list[Figure]:
        if not self.table_header:
            return []
        label = self.text.strip("| ").partition("|")[0]
        return [
            replace(figure, value=figure.value * SCALES[word], scale=SCALES[word])
            for figure in found
            for word in words(f"{self.column_of(figure)} {label}")
            if word in SCALES and figure.scale == 1
        ]


class Stated(NamedTuple):
    """A figure, where a source gives it."""

    figure: Figure
    sentence: Sentence


class Source:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.language = language_of(document.text)
        self.title = Sentence(self, -1, 0, document.title[:500])
        self.sentences = list(self._split())
        self.postings: dict[str, list[int]] = defaultdict(list)
        for sentence in self.sentences:
            for term in sentence.terms:
                self.postings[term].append(sentence.index)
        self._label = f"{document.title}\n{document.publisher}\n{document.url}"
        self.vocabulary = frozenset((*self.postings, *terms(self._label)))

    def _split(self) -> Iterator[Sentence]:
        heading, header = None, None
        for index, (start, text) in enumerate(_pieces(unwrap(self.document.text))):
            is_row = text.startswith("|")
            sentence = Sentence(self, index, start, text, heading, header if is_row else None)
            heading = sentence if text.startswith("#") else heading
            header = (header or sentence) if is_row else None
            yield sentence

    def search(self, wanted: Collection[str], limit: int) -> list[Sentence]:
        """The sentences that share most with `wanted`, rare words counting for more."""
        scores: dict[int, float] = defaultdict(float)
        for term in wanted:
            if held := self.postings.get(term):
                weight = 1 + 1 / math.sqrt(len(held))
                for index in held[:_MOST_SENTENCES]:
                    scores[index] += weight
        return [self.sentences[index] for index in heapq.nlargest(limit, scores, key=scores.__getitem__)]

    def has_as_word(self, word: str) -> bool:
        return any(f" {word.lower()}" in each.text for each in self._holding(word))

    def has_as_name(self, word: str) -> bool:
        """Whether it has a capital even where a sentence does not begin, or keeps coming back with one."""
        held = self._holding(word)
        is_marked = any(name.is_sure and word in name.text for each in held for name in each.names)
        return (is_marked or len(held) > 1 or word in self.title.text) and not self.has_as_word(word)

    def _holding(self, word: str) -> list[Sentence]:
        held = (self.sentences[index] for index in self.postings.get(stem(word.lower()), ())[:8])
        return [each for each in held if word.lower() in each.words]

    def figures_like(self, claimed: Figure) -> list[Stated]:
        low, high = reach(claimed)
        first = bisect_left(self._figures, low, key=_magnitude)
        return self._figures[
            first : min(bisect_right(self._figures, high, key=_magnitude), first + _MOST_SENTENCES)
        ]

    @cached_property
    def _figures(self) -> list[Stated]:
        held = (Stated(figure, each) for each in (*self.sentences, self.title) for figure in each.figures)
        return sorted(held, key=_magnitude)

    @cached_property
    def dated(self) -> dict[int, list[Sentence]]:
        """The sentences that mention each month."""
        months = defaultdict(list)
        for sentence in (*self.sentences, self.title):
            for mention in sentence.dates:
                for month in {mention.month, mention.day or 0} if mention.is_ambiguous else {mention.month}:
                    months[month].append(sentence)
        return {month: held[:_MOST_SENTENCES] for month, held in months.items()}

    @cached_property
    def wording(self) -> str:
        """All its words, with one space before and after each."""
        pieces = (words(self._label), *(sentence.words for sentence in self.sentences))
        return f" {' '.join(chain.from_iterable(pieces))} "

    @cached_property
    def initials(self) -> str:
        """What its longer names would be shortened to, with and without their small words."""
        runs = [
            regex.split("[ -]", run)
            for run in _CAPITALISED_RUN.findall(f"{self._label}\n{self.document.text}")
        ]
        short = ["".join(word[0] for word in run if word[0].isupper()) for run in runs]
        return " ".join(short + ["".join(word[0] for word in run) for run in runs]).lower()

    @cached_property
    def acronyms(self) -> frozenset[str]:
        found = _ACRONYM.findall(f"{self._label}\n{self.document.text}")
        return frozenset(acronym.replace(".", "").lower() for acronym in found)

    @cached_property
    def sounds(self) -> frozenset[str]:
        return frozenset(map(consonants, set(self.wording.split())))


def with_synonyms(stems: Iterable[str]) -> frozenset[str]:
    held = frozenset(stems)
    return held.union(*map(SYNONYMS.__getitem__, held & SYNONYMS.keys()))


def blanked(text: str, spans: Iterable[DateMention | Figure | Name]) -> str:
    """The text with those spans hidden from the next parser. Offsets do not change."""
    for span in spans:
        text = text[: span.start] + "¤".ljust(span.end - span.start) + text[span.end :]
    return text


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Sentences of bounded length. A table row stays whole."""
    offset = 0
    for line in text.split("\n"):
        for start, end in [(0, len(line.rstrip()))] if line.startswith("|") else sentence_spans(line):
            for piece in _PIECE.finditer(line, start, end):
                yield offset + piece.start(), piece[0]
        offset += len(line) + 1


def _magnitude(stated: Stated) -> float:
    return abs(stated.figure.value)
