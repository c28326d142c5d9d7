"""Spots a changed fact by its place: the same words around it, and something else between them."""

from typing import Protocol

from tools.words import words

_REACH_WORDS = 4
_REACH_CHARS = 80
# Fewer words than this agree by chance.
_CONVINCING = 3


class _Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Slot:
    def __init__(self, text: str, span: _Span) -> None:
        before = ["^", *words(text[max(0, span.start - _REACH_CHARS) : span.start])]
        self._before = before[::-1][:_REACH_WORDS]
        self._after = [*words(text[span.end : span.end + _REACH_CHARS]), "$"][:_REACH_WORDS]

    def likeness(self, text: str, span: _Span) -> int:
        """How many words agree, counting outwards. Agreement on one side only counts for less."""
        other = Slot(text, span)
        before, after = _agreeing(self._before, other._before), _agreeing(self._after, other._after)
        return before + after - (not before or not after)


def displaces(rival: int, own: int) -> bool:
    """Whether a rival's likeness shows that the place is its own, against the claimed fact's best."""
    return rival >= _CONVINCING and rival >= own + 2


def _agreeing(one: list[str], other: list[str]) -> int:
    return next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]),
        min(len(one), len(other)),
    )
