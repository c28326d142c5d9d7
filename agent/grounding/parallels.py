"""Clauses that leave out what they share, as in "wind gave 54% of the power, solar 11%"."""

from collections.abc import Set

import regex

from agent.grounding.common_words import UNTELLING
from agent.grounding.rounding import same_kind
from agent.grounding.sources import Stated, blanked
from tools.words import terms

# An opening "In 2025," stays with its clause.
_BREAK = regex.compile(
    r"(?<!(?:^|; |while )[Ii]n \w+), |; |[—–] | (?:and|or|but|while|whereas|after|versus|compared with) "
)


def is_picked(used: Set[str], one: Stated, other: Stated) -> bool:
    """A claim with these terms has every word that sets `one` apart."""
    ours, theirs = ({term for side in _sides(each) for term in side} for each in (one, other))
    return bool(ours - theirs) and ours - theirs <= used


def is_passed_over(used: Set[str], one: Stated, other: Stated) -> bool:
    """The claim picks a later clause's `other`, and lacks the word that `one` has in its label's place."""
    side = 0 if _sides(other)[0] else 1
    own = [term for term in _sides(one)[side] if term not in _sides(other)[side]]
    is_later = other.figure.start > one.figure.start
    return is_later and is_picked(used, other, one) and bool(own) and own[0] not in used


def _sides(stated: Stated) -> tuple[list[str], list[str]]:
    """The telling terms of its own clause, before it and after it."""
    figure = stated.figure
    text = blanked(
        stated.sentence.text, [each for each in stated.sentence.figures if same_kind(each, figure)]
    )
    before, after = _BREAK.split(text[: figure.start])[-1], _BREAK.split(text[figure.end :])[0]
    return _telling(before), _telling(after)


def _telling(text: str) -> list[str]:
    return [term for term in terms(text) if term not in UNTELLING]
