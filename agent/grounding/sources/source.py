"""A document, cut into sentences and indexed so that no claim has to read it all."""

import heapq
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import regex

from agent.grounding.cases import Excerpt
from agent.grounding.values.characters import plain_spaces
from agent.grounding.values.figures import Figure
from agent.grounding.values.implied import implied_figures
from agent.grounding.values.language import has_decimal_comma, language_of
from agent.grounding.values.number_words import LANGUAGES, Unit
from agent.grounding.values.quotations import Letters
from agent.grounding.values.readings import money_in, other_readings, scale_in, unit_in
from agent.grounding.values.rounding import reach
from agent.grounding.values.wording import Wording
from tools.text.sentences import sentence_spans, unwrap
from tools.text.words import terms
from tools.types import Document

_PIECE = regex.compile(r"\S.{0,700}(?=\s|$)|\S{1,700}", regex.DOTALL)
_BORDER = regex.compile(r"(?<!\\)\|")
_SAYS_ITS_UNIT = regex.compile(
    r"(?i)(?:\bin|\(|^)\W{0,4}(?:\w{2,7} )?(?:thousand|million|billion|lakh|crore)s\b"
)
_CAPTION_LINES = 3
# How many lines a unit such as "in millions" governs, where no table marks its end.
_UNIT_LASTS = 60
# Looking further down a common word's or figure's list would make the work quadratic.
_MOST_SENTENCES = 200


class Sentence(Wording):
    """A sentence, or a table's row."""

    def __init__(self, source: "Source", index: int, start: int, text: str) -> None:
        self.text = text
        # The index is -1 for the title, which is not part of the text.
        self.source, self.index, self.start = source, index, start
        self.heading: Sentence | None = None
        self.table_header: Sentence | None = None
        # It is one piece of a sentence too long to take whole.
        self.is_piece = False
        self.scale: float | None = None

    @property
    def language(self) -> str:
        """Telling it is costly, and most sources are only searched for words."""
        return self.source.language

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.source.number, self.start, self.start + len(self.text))

    @cached_property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in _BORDER.split(self.text.removeprefix("|").removesuffix("|"))]

    @cached_property
    def caption(self) -> list["Sentence"]:
        """For a table's header, the lines just above it."""
        above = self.source.sentences[max(0, self.index - _CAPTION_LINES) : self.index]
        return [each for each in above if not each.text.startswith("|")]

    @cached_property
    def caption_units(self) -> tuple[float | None, Unit | None]:
        caption = " ".join([*(each.text for each in self.caption), self.cells[0]])
        return scale_in(caption), money_in(caption)

    def column_at(self, offset: int) -> int:
        return bisect_left(self._borders, offset) - 1

    def in_its_unit(self, figure: Figure) -> tuple[Figure, float | None]:
        """With its unit, and its scale: by its column's header, its row's label, or the table's caption."""
        if (header := self.table_header) is None:
            return figure, self.scale
        column = self.column_at(figure.start)
        labels = ["".join(header.cells[column : column + 1]), self.cells[0]]
        scale, unit = header.caption_units
        for label in reversed(labels):
            scale, unit = scale_in(label) or scale, unit_in(label) or unit
        if unit is None:
            return figure, scale
        return replace(figure, table_unit=unit), None if unit.measures == "percent" else scale

    @cached_property
    def readings(self) -> list[Figure]:
        """Every figure that it could be giving, the years of its dates among them."""
        found = list(implied_figures(self.text))
        for figure, scale in map(self.in_its_unit, self.figures):
            found += [figure, *other_readings(figure, scale, decimal_comma=has_decimal_comma(self.language))]
        found += [
            Figure(str(each.year), each.start, each.end, each.year, Unit(), "year")
            for each in self.dates
            if each.year
        ]
        # A loss is written -14, (14) or "a loss of 14", so the sign is for the judge to read.
        found = [each.unsigned for each in found]
        # In other languages the word after a figure may be a unit that is not in our tables.
        return found if self.language in ("en", "hi") else [replace(each, noun="") for each in found]

    @cached_property
    def own_terms(self) -> frozenset[str]:
        """A table's row is read with its header."""
        return self.terms | self.table_header.terms if self.table_header else self.terms

    @cached_property
    def terms_around(self) -> frozenset[str]:
        around = [*self.neighbours(2), self.heading, self.source.title]
        return self.own_terms.union(*(other.terms for other in around if other))

    @property
    def with_surroundings(self) -> list["Sentence"]:
        """A row means nothing without its header and caption, nor many a sentence without its heading."""
        above = [self.table_header, *self.table_header.caption] if self.table_header else []
        return [self, *filter(None, [self.heading]), self.source.title, *above]

    def neighbours(self, distance: int) -> list["Sentence"]:
        return self.source.sentences[max(0, self.index - distance) : self.index + distance + 1]

    @cached_property
    def _borders(self) -> list[int]:
        return [border.start() for border in _BORDER.finditer(self.text)]


class Stated(NamedTuple):
    """A figure, where a source gives it."""

    figure: Figure
    sentence: Sentence


class Source:
    def __init__(self, document: Document, number: int) -> None:
        self.document, self.number = document, number
        self.label = f"{document.title}\n{document.publisher}\n{document.url}"

    @cached_property
    def language(self) -> str:
        return language_of(self.document.text)

    @property
    def has_unknown_number_words(self) -> bool:
        return self.language not in LANGUAGES

    @cached_property
    def title(self) -> Sentence:
        return Sentence(self, -1, 0, self.document.title[:500])

    @cached_property
    def sentences(self) -> list[Sentence]:
        found: list[Sentence] = []
        heading, header, scale, scale_ends = None, None, None, 0
        for start, text, is_piece in _pieces(unwrap(plain_spaces(self.document.text))):
            sentence, is_row = Sentence(self, len(found), start, text), text.startswith("|")
            if not is_row and _SAYS_ITS_UNIT.search(text):
                scale, scale_ends = scale_in(text), len(found) + _UNIT_LASTS
            sentence.heading, sentence.table_header = heading, header if is_row else None
            sentence.is_piece, sentence.scale = is_piece, scale if len(found) < scale_ends else None
            heading = sentence if text.startswith("#") else heading
            header = (header or sentence) if is_row else None
            found.append(sentence)
        return found

    @cached_property
    def headings(self) -> frozenset[frozenset[str]]:
        """The terms of each section's heading."""
        return frozenset(each.terms for each in self.sentences if each.text.startswith("##") and each.terms)

    @cached_property
    def postings(self) -> dict[str, list[int]]:
        postings = defaultdict(list)
        for sentence in self.sentences:
            for term in sentence.terms:
                postings[term].append(sentence.index)
        return dict(postings)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset((*self.postings, *terms(self.label)))

    @cached_property
    def letters(self) -> Letters:
        return Letters(self.document.text)

    def between(self, start: int, end: int) -> list[Sentence]:
        """The sentences that this part of the text touches."""
        first = max(0, bisect_right(self.sentences, start, key=lambda each: each.start) - 1)
        return self.sentences[first : bisect_left(self.sentences, end, key=lambda each: each.start)]

    def rarity(self, term: str) -> float:
        return 1 + 1 / math.sqrt(len(self.postings[term])) if term in self.postings else 0.0

    def search(self, wanted: Collection[str], limit: int) -> list[Sentence]:
        """The sentences that share most with `wanted`, rare words counting for more."""
        scores: dict[int, float] = defaultdict(float)
        # Sorted, so that ties fall the same way in every process.
        for term in sorted(wanted):
            weight = self.rarity(term)
            for index in self.postings.get(term, ())[:_MOST_SENTENCES]:
                scores[index] += weight
        return [self.sentences[index] for index in heapq.nlargest(limit, scores, key=scores.__getitem__)]

    def figures_like(self, claimed: Figure) -> list[Stated]:
        low, high = reach(claimed)
        first = bisect_left(self.stated, low, key=_value)
        last = min(bisect_right(self.stated, high, key=_value), first + _MOST_SENTENCES)
        return self.stated[first:last]

    @cached_property
    def stated(self) -> list[Stated]:
        """Its figures, in order of value."""
        held = (Stated(figure, each) for each in (*self.sentences, self.title) for figure in each.readings)
        return sorted(held, key=_value)

    @cached_property
    def labelled(self) -> dict[float, list[Sentence]]:
        """The sentences that have each number as part of a name."""
        numbers = defaultdict[float, list[Sentence]](list)
        for sentence in (*self.sentences, self.title):
            for label in sentence.labels:
                if len(numbers[label.value]) < _MOST_SENTENCES:
                    numbers[label.value].append(sentence)
        return dict(numbers)

    @cached_property
    def label_kinds(self) -> frozenset[str]:
        return frozenset(label.kind for each in (*self.sentences, self.title) for label in each.labels)

    @cached_property
    def dated(self) -> dict[int, list[Sentence]]:
        """The sentences that mention each month."""
        months = defaultdict(list)
        for sentence in (*self.sentences, self.title):
            for mention in sentence.dates:
                for month in {mention.month, mention.day or 0} if mention.is_ambiguous else {mention.month}:
                    months[month].append(sentence)
        return dict(months)

    @cached_property
    def wording(self) -> str:
        """All its words, with one space before and after each."""
        pieces = (Wording(self.label, self.language).words, *(sentence.words for sentence in self.sentences))
        return f" {' '.join(chain.from_iterable(pieces))} "


def _pieces(text: str) -> Iterator[tuple[int, str, bool]]:
    """Sentences of bounded length. A table row stays whole."""
    offset = 0
    for line in text.split("\n"):
        if (row := line.lstrip()).startswith("|"):
            yield offset + len(line) - len(row), row.rstrip(), False
        else:
            for start, end in sentence_spans(line):
                for piece in _PIECE.finditer(line, start, end):
                    yield offset + piece.start(), piece[0], piece.span() != (start, end)
        offset += len(line) + 1


def _value(stated: Stated) -> float:
    return stated.figure.value
