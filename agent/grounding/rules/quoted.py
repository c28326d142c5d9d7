"""The sentences that a judge relies on, held against the claim's values."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import pairwise

import regex

from agent.grounding.rules import presence
from agent.grounding.rules.assertion import Assertion
from agent.grounding.sources.source import Sentence
from agent.grounding.values.figures import Figure
from agent.grounding.values.labels import Label
from agent.grounding.values.number_words import MONEY
from agent.grounding.values.readings import parts_of

# A flight's or a model's number, or a score: "BA249", "A320neo", "3-1".
_CODE = regex.compile(
    r"\b(?P<kind>\p{Lu}{1,8})-?(?P<number>\d{1,8})|(?<![\w.,:-])(?P<number>\d\d?)[-–](?P<number>\d\d?)(?![\w%-]|[.,:]\d)"
)
_PAIR_GAP = 12
_EXCEPTIONS = frozenset(("except", "per", "average", "price"))
_BELOW_ZERO = regex.compile(r"(?i)below|minus|sub-?zero|frost|माइनस|नीचे|unter|bajo|moins|零下")


class Quoted:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences

    @cached_property
    def in_context(self) -> list[Sentence]:
        return list(dict.fromkeys(each for sentence in self.sentences for each in sentence.with_surroundings))

    def gives(self, figure: Figure) -> bool:
        if any(presence.gives(stated, figure) for each in self.in_context for stated in each.readings):
            return True
        if any(label.gives(figure) for label in self._labels):
            return True
        return figure.form == "fraction" and tuple(each.value for each in parts_of(figure)) in self._pairs

    def leaves_room_for(self, figure: Figure, *, is_tallied: bool) -> bool:
        """A count may be the judge's own tally, and "half" may be "halved", unless figures say otherwise."""
        if any(each.source.has_unknown_number_words for each in self.sentences):
            return True
        if is_tallied:
            return not any(figure.noun and each.noun == figure.noun for each in self._figures)
        return bool(figure.unit.measures) and all(each.is_time or each.value == 1 for each in self._figures)

    def unshown(self, assertion: Assertion, computed: Collection[str], today: date) -> str:
        """The first of the claim's lesser values in whose place these sentences have another, if any."""
        found = (
            *self._other_dates(assertion, today),
            *self._other_figures(assertion, today),
            *self._other_codes(assertion),
            *self._other_numerals(assertion),
            *self._unspoken(assertion),
        )
        return next((words for words in found if words not in computed), "")

    @cached_property
    def _figures(self) -> list[Figure]:
        return [figure for each in self.sentences for figure in each.figures]

    @cached_property
    def _labels(self) -> list[Label]:
        return [label for each in self.in_context for label in each.labels]

    @cached_property
    def _pairs(self) -> set[tuple[float, ...]]:
        """As in "52 to 48" and "three of the four", with the smaller first."""
        return {
            tuple(sorted((one.value, other.value)))
            for each in self.sentences
            for one, other in pairwise(each.figures)
            if other.start - one.end <= _PAIR_GAP
        }

    def _other_dates(self, assertion: Assertion, today: date) -> Iterator[str]:
        sources = {each.source for each in self.sentences}
        for mention in assertion.dates if any(each.dates for each in self.sentences) else ():
            is_implied = mention.includes(today) or any(
                presence.implies_date(each, mention) for each in sources
            )
            if not is_implied and not any(presence.gives_date(each, mention) for each in self.in_context):
                yield mention.text
        weekdays = {word for each in self.in_context for word in each.words if word in presence.WEEKDAYS}
        if weekdays.intersection(word for each in self.sentences for word in each.words):
            yield from (
                word.title() for word in assertion.words if word in presence.WEEKDAYS and word not in weekdays
            )

    def _other_figures(self, assertion: Assertion, today: date) -> Iterator[str]:
        headers = [each.table_header for each in self.sentences if each.table_header]
        stated = [figure for each in (*self.sentences, *headers) for figure in each.readings]
        for figure in (*assertion.firm_figures, *assertion.soft_figures):
            if figure.form == "year":
                sources = (each.source for each in self.sentences)
                if figure.value == today.year or any(
                    presence.implies_year(each, figure.value) for each in sources
                ):
                    continue
            if figure.form in ("year", "ordinal"):
                if any(each.form == figure.form for each in stated) and not self.gives(figure):
                    yield figure.text
            elif self._has_other_sign(figure, assertion) or self._drops_scale(figure):
                yield figure.text

    def _has_other_sign(self, figure: Figure, assertion: Assertion) -> bool:
        """A loss is often given without its sign, so only a written sign or a temperature tells."""
        ours = _sign(figure, assertion.text)
        theirs = {
            _sign(stated, each.text)
            for each in self.sentences
            for stated in each.figures
            if presence.gives(stated.unsigned, figure)
        }
        return bool(ours) and theirs == {-ours}

    def _drops_scale(self, figure: Figure) -> bool:
        """ "€4,630", for a cell of 4,630 under "in € thousands"."""
        if figure.unit.measures not in MONEY or figure.scale > 1:
            return False
        scales = [
            each.table_header and not stated.unit.measures and each.in_its_unit(stated)[1]
            for each in self.sentences
            for stated in each.figures
            if presence.gives(stated.unsigned, figure)
        ]
        has_exceptions = any(_EXCEPTIONS.intersection(each.words) for each in self.in_context)
        return bool(scales) and all(scales) and not has_exceptions

    def _other_codes(self, assertion: Assertion) -> Iterator[str]:
        theirs = {_code(found) for each in self.in_context for found in _CODE.finditer(each.text)}
        kinds = {kind for kind, _ in theirs} - {"FY"}
        for found in _CODE.finditer(assertion.text):
            kind, numbers = _code(found)
            if kind in kinds and (kind, numbers) not in theirs and numbers not in self._pairs:
                yield found[0]

    def _other_numerals(self, assertion: Assertion) -> Iterator[str]:
        """ "Phase III", of a source's "phase II" or "phase 2"."""
        for ours in (label for label in assertion.labels if label.is_roman):
            theirs = {
                *(label.value for label in self._labels if label.kind == ours.kind),
                *(figure.value for figure in self._figures if ours.is_kind_of(figure)),
            }
            if theirs and ours.value not in theirs:
                yield ours.text

    def _unspoken(self, assertion: Assertion) -> Iterator[str]:
        """Even one word in quotation marks has to be the source's."""
        sources = {each.source for each in self.sentences}
        if all(source.language == assertion.language for source in sources):
            for quoted in assertion.quotations:
                if not any(presence.quoting(quoted, source) for source in sources):
                    yield quoted


def _sign(figure: Figure, text: str) -> int:
    """Zero where it is left to the words."""
    if figure.value < 0:
        return -1
    is_temperature = figure.unit.measures in ("celsius", "fahrenheit")
    return int(text[: figure.start].endswith("+") or (is_temperature and not _BELOW_ZERO.search(text)))


def _code(found: "regex.Match[str]") -> tuple[str, tuple[int, ...]]:
    """Either side may come first in a score."""
    return found["kind"] or "", tuple(sorted(map(int, found.captures("number"))))
