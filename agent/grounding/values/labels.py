"""Numbers that name a thing instead of counting it: BA249, the G20, phase III."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from agent.grounding.values.figures import Figure
from tools.text.words import STOP_WORDS, fold

_CODE = regex.compile(r"\b(?P<kind>\p{Lu}[A-Za-z]{0,11})-?(?P<number>\d{1,8}(?:\.\d{1,3})?)(?![\d,]\d)")
# A lone I is a pronoun, except after a word that is usually numbered.
_ROMAN = regex.compile(
    r"""(?x)\b(?P<kind>(?i:phase|stage|type|class|grade|tier|level|category|part|chapter|article|war)
    |\p{Lu}\p{L}{1,20}(?![ -]I\b))
    [ -](?P<number>(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3}))(?<=[IVXL])(?![\w'’]|-\d|\.\ ?\p{Lu}\.)"""
)
_NUMERALS = {"I": 1, "V": 5, "X": 10, "L": 50}
# Words with no capital that a code shortens to their first letter: U17, M7.8.
_SHORTENED = frozenset(("under", "magnitude"))


class Label(NamedTuple):
    text: str
    # The letters or the word before the number, folded.
    kind: str
    value: float
    is_roman: bool = False

    def is_kind_of(self, figure: Figure) -> bool:
        """ "BA 294" is of BA249's kind, and "Formula 1" of F1's, but "about 320" is not of the A320's."""
        if figure.unit.measures or figure.scale > 1 or not (word := fold(figure.preceded_by)):
            return False
        may_shorten = word in _SHORTENED or (figure.preceded_by.istitle() and not figure.hedge)
        return word == self.kind or (may_shorten and word[0] == self.kind)

    def gives(self, figure: Figure) -> bool:
        return self.value == figure.value and self.is_kind_of(figure)


def labels(text: str) -> Iterator[Label]:
    for found in _CODE.finditer(text):
        yield Label(found[0], fold(found["kind"]), float(found["number"]))
    for found in _ROMAN.finditer(text):
        if fold(found["kind"]) not in STOP_WORDS:
            yield Label(found[0], fold(found["kind"]), _roman(found["number"]), is_roman=True)


def _roman(numeral: str) -> int:
    values = [_NUMERALS[letter] for letter in numeral]
    following = [*values[1:], 0]
    return sum(-value if value < after else value for value, after in zip(values, following, strict=True))
