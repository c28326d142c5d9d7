"""Spots a changed fact by its place: the same words around it, and something else between them."""

from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple, Protocol

from agent.grounding.common_words import TITLES
from tools.words import words

_REACH_WORDS = 4
_REACH_CHARS = 60
# Fewer words than this agree by chance.
_CONVINCING = 3
# These come and go with the name beside them.
_PASSED_OVER = TITLES | {"the"}


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Slot(NamedTuple):
    # Nearest first. The sentence's ends count as words.
    before: tuple[str, ...]
    after: tuple[str, ...]

    def likeness(self, text: str, span: Span) -> int:
        """How many words agree, counting outwards. Agreement on one side only counts for less."""
        other = slot_of(text, span)
        before, after = _agreeing(self.before, other.before), _agreeing(self.after, other.after)
        return before + after - (not before or not after)


def slot_of(text: str, span: Span) -> Slot:
    return _slot(
        text[max(0, span.start - _REACH_CHARS) : span.start], text[span.end : span.end + _REACH_CHARS]
    )


def displaces(rival: int, own: int) -> bool:
    """Whether a rival's likeness shows that the place is its own, against the claimed fact's best."""
    return rival >= _CONVINCING and rival >= own + 2


@lru_cache(maxsize=8192)
def _slot(before: str, after: str) -> Slot:
    leading = dropwhile(_PASSED_OVER.__contains__, reversed(words(before)))
    return Slot((*leading, "^")[:_REACH_WORDS], (*words(after), "$")[:_REACH_WORDS])


def _agreeing(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    count = 0
    for ours, theirs in zip(one, other, strict=False):
        if ours != theirs:
            break
        count += 1
    return count
