"""A sentence as its values and the words around them."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import regex

from agent.grounding.values.dates import DateMention, dates, may_hold_date
from agent.grounding.values.figures import Figure, figures, may_hold_figure
from agent.grounding.values.labels import Label, labels
from agent.grounding.values.language import has_decimal_comma
from tools.text.words import STOP_WORDS, fold, stem, words

VALUE = "¤"
_TOKEN = regex.compile(rf"{VALUE}|[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}\p{{M}}]*")
_FOOTNOTE = regex.compile(rf"\[\^?\d{{1,3}}\]|\b(?i:doi: ?)?10\.\d{{4,9}}/\S*\w|{VALUE}")


class Token(NamedTuple):
    # Folded, or VALUE for a figure or a date however it is spelled.
    word: str
    start: int
    end: int
    value: Figure | DateMention | None = None


class Wording:
    """Each part is worked out when it is first asked for, since most of a page is never looked at."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self._language = text, language

    @property
    def language(self) -> str:
        return self._language

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(words(self.text))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(map(stem, set(self.words) - STOP_WORDS))

    @cached_property
    def dates(self) -> list[DateMention]:
        return dates(self.unmarked) if may_hold_date(self.words) else []

    @cached_property
    def figures(self) -> list[Figure]:
        """Apart from those inside dates."""
        if not may_hold_figure(self.words, self.language):
            return []
        text = blanked(self.unmarked, self.dates)
        return figures(text, decimal_comma=has_decimal_comma(self.language), language=self.language)

    @cached_property
    def labels(self) -> list[Label]:
        return list(labels(self.text))

    @cached_property
    def prose(self) -> str:
        """The text without its values, at the same offsets."""
        return blanked(self.unmarked, [*self.dates, *self.figures])

    @cached_property
    def tokens(self) -> list[Token]:
        values: list[Figure | DateMention] = [*self.dates, *self.figures]
        at = {value.start: value for value in values}
        return [
            Token(VALUE, value.start, value.end, value)
            if (value := at.get(found.start()))
            else Token(fold(found[0]), found.start(), found.end())
            for found in _TOKEN.finditer(self.prose)
        ]

    @cached_property
    def unmarked(self) -> str:
        """The text without its footnote marks and DOIs, at the same offsets."""
        return str(_FOOTNOTE.sub(lambda mark: " " * len(mark[0]), self.text))


def blanked(text: str, values: Iterable[DateMention | Figure]) -> str:
    """The text with those spans hidden from the next parser. Offsets do not change."""
    letters = list(text)
    for value in values:
        letters[value.start : value.end] = VALUE.ljust(value.end - value.start)
    return "".join(letters)
