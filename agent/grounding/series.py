"""Values that share a verb: in "sold 50 in Europe and 30 in Asia", the words after each tell them apart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import regex

from agent.grounding.slots import Span
from tools.words import STOP_WORDS, stem, terms, words

_Value = TypeVar("_Value", bound=Span)

_JOINT = regex.compile(
    r"""(?rix)(?:,|,?\ (?:and|or)|,?\ (?P<contrast>but|after|versus|vs\.?|against|compared\ (?:with|to)))
    \ (?:(?:again|then|another|about|around|roughly|nearly|almost|some|just|only|over|on|in|by|at)\ ){0,3}$"""
)
_PREPOSITION = regex.compile(r" (?:in|on|at|for|against|among|with|during|from|across|under)\b")
_LABEL_END = regex.compile(r"[,;:.!?(—–]| (?:and|but|while|as) ")
_CONJUNCTION = r" (?:and|or|but|while|whereas|after|versus|against|compared|that|which|who) "
_CLAUSE_BREAK = regex.compile(_CONJUNCTION)
_ITEM_BREAK = regex.compile(rf"[;,] |{_CONJUNCTION}")
_SETS_ASIDE = regex.compile(r"(?i)\b(?:than|except|excluding|outside|besides|before|unlike|ahead|behind)\b")
_MOST_GAP_CHARS = 90
_MOST_VALUES = 30


class Series(NamedTuple, Generic[_Value]):
    # Empty if the value stands alone.
    items: Sequence[_Value]
    # The item that the claim's words pick out, if they do.
    meant: _Value | None = None
    # Joined by "and" or commas, so that the sentence says its verb of each.
    is_plain: bool = False


def wording_for(claim: str, value: Span, others: Sequence[Span]) -> str:
    """The part of a claim that tells which item a value is. `others` are its other values of that kind."""
    breaks = _ITEM_BREAK if others else _CLAUSE_BREAK
    return f"{breaks.split(claim[: value.start])[-1]} {breaks.split(claim[value.end :])[0]}"


def sets_aside(wording: str) -> bool:
    """Whether it may name an item only to say that it means another."""
    return _SETS_ASIDE.search(wording) is not None


def series_around(text: str, values: Sequence[_Value], own: _Value, wording: str) -> Series[_Value]:
    """`values` are the sentence's figures or dates of one kind, and `own` is the one that was claimed."""
    items, joints = _run(text, sorted(values[:_MOST_VALUES], key=lambda each: each.start), own)
    if len(items) < 2:
        return Series(())
    ends = [joint.start() for joint in joints] + [len(text)]
    tails = [_LABEL_END.split(text[item.end : end])[0] for item, end in zip(items, ends, strict=True)]
    used = set(map(stem, words(wording)))
    labels = dict(zip(items, _labels(tails), strict=True))
    shares = {item: len(label & used) / len(label) for item, label in labels.items() if label}
    # What runs on after the last item's label may be its own too, so it leaves the matter open.
    is_open = own == items[-1] and used.intersection(terms(tails[-1])).difference(*map(terms, tails[:-1]))
    meant = None
    if shares.get(own):
        meant = own if shares[own] == max(shares.values()) else None
    elif own in shares and max(shares.values()) > 0.5 and not (is_open or sets_aside(wording)):
        meant = max(shares, key=shares.__getitem__)
    is_range = text.endswith("between ", 0, items[0].start)
    return Series(items, meant, not is_range and not any(joint["contrast"] for joint in joints))


def _run(text: str, values: list[_Value], own: _Value) -> tuple[list[_Value], list[regex.Match[str]]]:
    """The values that are joined to `own`, and the joints between them."""
    items, joints = values[:1], []
    for one, other in pairwise(values):
        is_close = 0 < other.start - one.end <= _MOST_GAP_CHARS
        if joint := _JOINT.search(text, one.end, other.start) if is_close else None:
            items.append(other)
            joints.append(joint)
        elif own in items:
            break
        else:
            items, joints = [other], []
    return (items, joints) if own in items else ([], [])


def _labels(tails: list[str]) -> list[frozenset[str]]:
    """What each item has after it that the others have not."""
    if any(map(_PREPOSITION.match, tails[1:])):
        # In "50 cars in Europe and 30 in Asia" the cars go for both.
        tails = [tail[found.start() :] if (found := _PREPOSITION.search(tail)) else tail for tail in tails]
    listed = [
        [stem(word) for word in words(tail) if word not in STOP_WORDS or word == "may"] for tail in tails
    ]
    # The last item runs on into words that go for all: "50 cars and 30 vans in Asia last year".
    listed[-1] = listed[-1][: max(1, *map(len, listed[:-1]))]
    shared = set(listed[0]).intersection(*listed[1:])
    return [frozenset(label) - shared for label in listed]
