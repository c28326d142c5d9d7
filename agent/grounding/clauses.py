"""What the words around a figure say of it: what it measures, which way it moved, and over what period."""

from functools import lru_cache
from typing import NamedTuple

import regex

from agent.grounding.common_words import FALLS, RISES, UNTELLING
from agent.grounding.figures import Figure
from tools.words import terms, words

_BREAK = regex.compile(r"[;,](?= )|[—–] | (?:and|but|while|whereas|as|after|despite|though|although)(?= )")
_HEDGE = r"(?:(?:about|around|roughly|nearly|some|just|only|over|under|an?|record|previous|revised) )*"
_FROM = regex.compile(rf"(?ri)\bfrom {_HEDGE}$")
_AGAINST = regex.compile(rf"(?ri)\b(?:compared (?:with|to)|versus|vs\.?|against) {_HEDGE}$")
_LEVEL = regex.compile(rf"(?ri)\b(?:to|from|at|of) {_HEDGE}$")
_EARLIER = regex.compile(
    r"(?i)\b(?:ago|earlier|before|previous\w*|prior|last (?:year|month|week|quarter)|former\w*|once|had been"
    r"|used to|original\w*|initial\w*|beg[au]n|start\w*|old|peak\w*|from)\b"
)
_PERIOD = regex.compile(
    r"(?i)(?:\b(?:a|an|per|each|every)[ -]|/)(second|minute|hour|day|week|month|year)\b"
    r"(?![ -](?:ago|earl|lat|before|after|on|over|prior|old|of|into))"
    r"|\b(hourly|daily|weekly|monthly|annually)\b"
)
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "annually": "year"}
_SEQUEL = regex.compile(r", (up|down) (?:from|\d)")
_NO_MOVE = regex.compile(
    r"(?i)\bup to\b|\b(?:ma[dk]es?|making|sets?|t[oa]o?ke?s?|end\w*|add\w*|sign\w*|pick\w*|br[eo]a?ke?s?|shut"
    r"|step\w*|came|comes?|went|goes) (?:up|down)\b|\b(?:falls?|fell) (?:short|on|within|under|in the)\b"
    r"|(?<=\w )(?-i:\p{Lu}\w+)"
)


class Clause(NamedTuple):
    start: int
    end: int
    # The stems that tell what is measured.
    topic: frozenset[str]
    # The word for the way it moved, if any.
    move: str
    period: str
    # The value that something had before: the 40 of "rose to 50 from 40".
    is_former: bool
    # The size of a move: the 8% of "rose 8%".
    is_change: bool

    @property
    def direction(self) -> int:
        return (self.move in RISES) - (self.move in FALLS)


def clause_of(text: str, figure: Figure) -> Clause:
    return _clause(text, figure.start, figure.end)


def topic_of(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if term not in UNTELLING and not term[0].isdecimal())


def looks_back(text: str) -> bool:
    return _EARLIER.search(text) is not None


def is_baseline(text: str, figure: Figure) -> bool:
    """The 40 of "from 40" or "compared with 40"."""
    return any(each.search(text, 0, figure.start) for each in (_FROM, _AGAINST))


@lru_cache(maxsize=8192)
def _clause(text: str, start: int, end: int) -> Clause:
    breaks = [found.end() for found in _BREAK.finditer(text, 0, start)]
    closing = _BREAK.search(text, end)
    stop = closing.start() if closing else len(text)
    before, after = text[max(breaks, default=0) : start], text[end:stop]
    # A clause with no subject matter of its own, such as "up 8%", goes on with that of the one before.
    while breaks and not _says_what(text[breaks[-1] : start], after):
        breaks.pop()
    first = max(breaks, default=0)
    near = " ".join(regex.split(r"\d", after)[0].split(" ")[:6])
    period = _PERIOD.search(near)
    move = _move(before, near)
    sequel = _SEQUEL.match(text, stop)
    is_former = bool(_FROM.search(before) and _move(text, "")) or bool(
        _AGAINST.search(before) and looks_back(near)
    )
    return Clause(
        first,
        stop,
        topic_of(text[first:start]) | topic_of(after),
        "" if " than " in f"{near} " else move or (sequel[1] if sequel else ""),
        (period[1] or _PERIODS[period[2].lower()]).lower() if period else "",
        is_former,
        bool(move) and not _LEVEL.search(before),
    )


def _says_what(before: str, after: str) -> bool:
    own = [word for word in before.split() if not word[0].isupper()] + after.split(" ")[1:2]
    return bool(topic_of(" ".join(own))) or before.endswith(": ")


def _move(before: str, after: str) -> str:
    """In "an 8% drop" the word follows; otherwise it is the last one before."""
    around = words(_NO_MOVE.sub("¤", after))[:1] + words(_NO_MOVE.sub("¤", before))[::-1]
    return next((word for word in around if word in RISES or word in FALLS), "")
