"""Which of several like figures a claim means, as in "wind gave 54% of the power, solar 11%"."""

from collections.abc import Set

import regex

from agent.grounding.clauses import is_baseline, looks_back
from agent.grounding.common_words import UNTELLING
from agent.grounding.figures import Figure
from agent.grounding.inquiry import Inquiry
from agent.grounding.rounding import same_kind
from agent.grounding.series import Series, series_around, sets_aside, wording_for
from agent.grounding.sources import Stated, blanked
from tools.words import terms

# An opening "In 2025," stays with its clause.
_BREAK = regex.compile(
    r"[,;]? (?:and|or|but|while|whereas|after|versus|compared with) |(?<!(?:^|; |while )[Ii]n \w+), |; |[—–] "
)


def series_of(inquiry: Inquiry, figure: Figure, own: Stated | None) -> Series[Figure]:
    if own is None or own.sentence.table_header or own.sentence.source not in inquiry.readable:
        return Series(())
    values = [each for each in own.sentence.figures if same_kind(each, own.figure)]
    return series_around(own.sentence.text, values, own.figure, _wording(inquiry, figure))


def told_by_its_words(
    inquiry: Inquiry, figure: Figure, own: Stated, rival: Stated, is_comparable: bool
) -> Stated | None:
    """`own` or `rival`, if the claim has the words that set one of them apart."""
    wording, is_beside = _wording(inquiry, figure), own.sentence is rival.sentence
    if is_beside and is_labelled(inquiry, figure, own, rival):
        return own
    if not is_comparable or own.sentence.table_header:
        return None
    used = set(terms(wording))
    has_only_its_words = is_beside and _apart(own, rival) & used and not _apart(rival, own) & used
    if _is_picked(used, own, rival) or (has_only_its_words and not is_labelled(inquiry, figure, rival, own)):
        return own
    if not is_beside or figure.form == "year":
        return None
    if _is_passed_over(used, own, rival) and not sets_aside(wording):
        return rival
    is_earlier = is_baseline(own.sentence.text, own.figure) and not is_baseline(
        own.sentence.text, rival.figure
    )
    means_earlier = is_baseline(inquiry.assertion.text, figure) or (
        looks_back(wording) and len(inquiry.assertion.figures) == 1
    )
    return own if is_earlier and means_earlier else None


def is_labelled(inquiry: Inquiry, figure: Figure, one: Stated, other: Stated) -> bool:
    """The word after the claim's figure stands just before `one`, and nowhere near `other`."""
    text, sentence = inquiry.assertion.text, one.sentence.text
    label = set(terms(" ".join(text[figure.end :].split()[:1]))) - inquiry.assertion.named
    before_one = terms(" ".join(sentence[: one.figure.start].split()[-4:]))
    around_other = sentence[: other.figure.start].split()[-4:] + sentence[other.figure.end :].split()[:4]
    return bool(label.intersection(before_one).difference(terms(" ".join(around_other))))


def _wording(inquiry: Inquiry, figure: Figure) -> str:
    others = [each for each in inquiry.assertion.figures if each is not figure and same_kind(each, figure)]
    return wording_for(inquiry.assertion.text, figure, others)


def _is_picked(used: Set[str], one: Stated, other: Stated) -> bool:
    """A claim with these terms has every word that sets `one` apart."""
    apart = _apart(one, other)
    return bool(apart) and apart <= used


def _apart(one: Stated, other: Stated) -> set[str]:
    return set().union(*_sides(one)).difference(*_sides(other))


def _is_passed_over(used: Set[str], one: Stated, other: Stated) -> bool:
    """The claim picks a later clause's `other`, and lacks the word that `one` has in its label's place."""
    side = 0 if _sides(other)[0] else 1
    own = [term for term in _sides(one)[side] if term not in _sides(other)[side]]
    is_later = other.figure.start > one.figure.start
    return is_later and _is_picked(used, other, one) and bool(own) and own[0] not in used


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
