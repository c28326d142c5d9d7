"""Whether two claims tell the same fact, or the same fact with another figure.

A repeat shown as news costs the reader a line, and news folded away is lost, so doubt counts as news.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from agent.briefing.values import Mark, comparable, is_distinctive, is_time, marks_in, restates, year_of
from agent.grounding.values.names import names
from agent.grounding.values.wording import blanked
from agent.schema.result import Claim
from tools.text.negation import NEGATION
from tools.text.reprints import is_reprint
from tools.text.words import terms, words

# The share of a claim's words that the earlier one must have: alone, and with the same figure or passage.
_SAME_WORDS = 0.7
_SAME_WORDS_WITH_PROOF = 0.5

# Who reported it and when they looked is no part of the fact.
_ATTRIBUTION = regex.compile(
    r"(?i:\baccording to|\bas of) [^,;]{1,60}(?:,(?: \d{4},)?|$)"
    r"|, (?:the )?(?:\p{Lu}\w* ){1,4}report(?:s|ed)\.?$"
    r"|^(?:The )?(?:\p{Lu}\w* ){1,4}report(?:s|ed) that\b"
)
_CLAUSE_END = regex.compile(r"[;.]\s|,? (?:and|but|while|whereas|और) ")
_INTENTION = regex.compile(
    r"(?i)\b(?:will|would|could|(?:plans?|planned|expected|due|set|scheduled) to|propos\w+)\b"
)
_FOR = regex.compile(r"(?<=\bfor (?:the |an? )?)\p{L}+")
_FROM = regex.compile(r"(?i)\bfrom (?:\w+ )?$")
_BY = regex.compile(r"(?i)\b(?:by|up|down|rose|fell|grew|gained|lost|dropped|increased|decreased) $")
_UP = "rose rise risen raised increase grew grow grown climbed jumped gained बढ़ा बढ़ी बढ़कर"
_DOWN = "fell fall fallen cut lowered decrease dropped declined reduced घटा घटी घटकर"
_MOVES = frozenset(terms(f"{_UP} {_DOWN} down reached revised changed moved"))
_FILLER = frozenset(
    terms(
        """now currently still today already new latest just stands remains some around roughly approximately
        nearly almost least every per total said says reported however meanwhile अब लगभग"""
    )
)
_ASIDES = frozenset(words("the a an now currently however meanwhile अब"))
_REVERSALS = [
    (frozenset(terms(one)), frozenset(terms(other)))
    for one, other in (
        (_UP, _DOWN),
        ("opened reopened resumed restored", "closed shut suspended halted"),
        ("approved accepted passed upheld allowed", "rejected blocked vetoed overturned banned"),
        ("began begun started launched", "ended finished completed cancelled canceled postponed"),
        ("imposed introduced", "lifted scrapped"),
        ("won", "lost"),
        ("profit surplus", "loss deficit"),
        ("appointed joined", "resigned dismissed"),
        ("arrested convicted", "released acquitted"),
    )
]


@dataclass(frozen=True)
class Move:
    old: Mark
    new: Mark


class Fact:
    """A claim, read for comparison. `outdated` lists its figures that a later claim has replaced."""

    def __init__(self, claim: Claim, outdated: Collection[str] = ()) -> None:
        self.claim, self.outdated = claim, list(outdated)
        self.text = _ATTRIBUTION.sub(" ", claim.text)
        found = marks_in(self.text)
        # "Up from 42,000" recalls the old figure; it does not state it.
        self.former = [mark for mark in found if _is_former(mark, found, self.text)]
        self._stated = [mark for mark in found if mark not in self.former]
        self._prose = blanked(self.text, found)
        self.terms = frozenset(terms(self._prose)) - _FILLER
        named = names(self._prose)
        self.names = frozenset(term for name in named for term in terms(name.text)) - _FILLER
        self.sure_names = self.names & {term for name in named if name.is_sure for term in terms(name.text)}
        self.meant_for = frozenset(terms(" ".join(_FOR.findall(self._prose)))) - _FILLER
        self.content = self.terms - self.sure_names
        self.mood = (bool(NEGATION.search(self.text)), bool(_INTENTION.search(self.text)))

    @property
    def marks(self) -> list[Mark]:
        """The figures and dates that it states, and that still stand."""
        return [mark for mark in self._stated if mark.text not in self.outdated]

    @cached_property
    def wording(self) -> list[str]:
        """Its words in their order, without its figures and dates."""
        return [word for word in words(self._prose) if word not in _ASIDES]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return self.terms | frozenset(terms(self.claim.passage or ""))

    @cached_property
    def passage_marks(self) -> list[Mark]:
        return marks_in(self.claim.passage or "")

    @cached_property
    def passage_form(self) -> list[str]:
        """The passage without its figures: what stays the same when a page is updated."""
        return words(blanked(self.claim.passage or "", self.passage_marks))

    def is_worded_as(self, other: "Fact") -> bool:
        ours, theirs = self.marks, other.marks
        return self.wording == other.wording and len(ours) == len(theirs) and all(map(restates, ours, theirs))

    def gives(self, mark: Mark) -> bool:
        return any(restates(mark, own) for own in self.marks)

    def around(self, mark: Mark) -> frozenset[str]:
        """The words of the figure's own clause, which say what it measures."""
        ends = [found.start() for found in _CLAUSE_END.finditer(self._prose)]
        start = max((end for end in ends if end < mark.start), default=0)
        clause = self._prose[start : min((end for end in ends if end >= mark.end), default=None)]
        return (frozenset(terms(clause)) & self.content) - _MOVES


def repeats(new: Fact, known: Sequence[Fact], topic_terms: frozenset[str]) -> list[Fact]:
    """The known facts that seem to have told this: one, or several that it joins."""
    kin = [old for old in known if new.terms & old.terms or not new.terms]
    kin = [old for old in kin if not _is_opposed(new, old)]
    for old in kin:
        if _is_told_by(new, [old], topic_terms):
            return [old]
    parts = [old for old in kin if not old.outdated and _is_told_by(old, [new], topic_terms)]
    return parts if len(parts) > 1 and _is_told_by(new, parts, topic_terms) else []


def reverses(new: Fact, old: Fact) -> bool:
    """ "The road has reopened" ends "the road is closed", which is then news again if it comes back."""
    return (
        _is_opposed(new, old)
        and not _subjects_differ(new, old)
        and _likeness(new, old) >= _SAME_WORDS_WITH_PROOF
    )


def moves(new: Fact, old: Fact, topic_terms: frozenset[str]) -> list[Move]:
    """The figures of `old` that `new` gives another value for."""
    unknown = (new.sure_names - old.vocabulary) | (old.sure_names - new.vocabulary)
    if (
        not new.terms & old.terms
        or _subjects_differ(new, old)
        or unknown - topic_terms
        or new.mood[0] != old.mood[0]
    ):
        return []
    fresh = [mark for mark in new.marks if not old.gives(mark)]
    stale = [mark for mark in old.marks if not any(restates(own, mark) for own in new.marks)]
    if any(not is_time(mark) for mark in fresh):
        # Another year's figure is another fact, and beside a figure a date only says when it held.
        years = [{year_of(mark) for mark in fact.marks} - {None} for fact in (new, old)]
        if all(years) and years[0].isdisjoint(years[1]) and not new.former:
            return []
        fresh = [mark for mark in fresh if not is_time(mark)]
    found = []
    for now in fresh:
        if was := next((was for was in stale if _replaces(new, now, old, was)), None):
            stale.remove(was)
            found.append(Move(was, now))
    return found


def _is_told_by(new: Fact, told: Sequence[Fact], topic_terms: frozenset[str]) -> bool:
    if not all(any(old.gives(mark) for old in told) for mark in new.marks):
        return False
    vocabulary = frozenset().union(*(old.vocabulary for old in told))
    if any(_same_passage(new, old) for old in told):
        return bool(new.marks) or _share(new.content, vocabulary) >= _SAME_WORDS_WITH_PROOF
    if new.sure_names - vocabulary - topic_terms or all(_subjects_differ(new, old) for old in told):
        return False
    amounts = [mark for mark in new.marks if not is_time(mark)]
    if any(map(is_distinctive, amounts)):
        return True
    needed = _SAME_WORDS_WITH_PROOF if amounts else _SAME_WORDS
    return _share(new.content, vocabulary) >= needed


def _replaces(new: Fact, now: Mark, old: Fact, was: Mark) -> bool:
    if not comparable(now, was) or _is_step(new, now) != _is_step(old, was):
        return False
    ours, theirs = new.around(now), old.around(was)
    if any(restates(former, was) for former in new.former):
        return bool(ours & theirs)
    if _was_updated(new, now, old, was):
        return True
    # Each having a word of its own makes them two things: the toll for cars, and the toll for lorries.
    shared = len(ours & theirs)
    return bool(ours) and (ours == theirs or 2 <= shared == min(len(ours), len(theirs)))


def _was_updated(new: Fact, now: Mark, old: Fact, was: Mark) -> bool:
    """Their passages are one sentence, with the new figure where the old one stood."""
    if not new.passage_form or new.passage_form != old.passage_form:
        return False
    pairs = zip(new.passage_marks, old.passage_marks, strict=False)
    return any(restates(now, ours) and restates(was, theirs) for ours, theirs in pairs)


def _is_former(mark: Mark, marks: Sequence[Mark], text: str) -> bool:
    has_successor = any(other is not mark and comparable(mark, other) for other in marks)
    is_change = not _MOVES.isdisjoint(terms(text)) or " up from " in text
    return has_successor and is_change and bool(_FROM.search(text[: mark.start]))


def _is_step(fact: Fact, mark: Mark) -> bool:
    """ "Rose by 3%" is the size of a change, not a level."""
    return not is_time(mark) and bool(_BY.search(fact.text[: mark.start]))


def _same_passage(new: Fact, old: Fact) -> bool:
    ours, theirs = new.claim.passage, old.claim.passage
    # An updated page is nearly a reprint of itself, so the claim may use no word that the update brought.
    is_updated = (new.terms & frozenset(terms(ours or ""))) - old.vocabulary
    return bool(ours and theirs and not is_updated and is_reprint(ours, theirs))


def _is_opposed(one: Fact, other: Fact) -> bool:
    ours, theirs = one.terms - other.terms, other.terms - one.terms
    return one.mood != other.mood or any(
        (ours & first and theirs & second) or (ours & second and theirs & first)
        for first, second in _REVERSALS
    )


def _subjects_differ(one: Fact, other: Fact) -> bool:
    """Each names someone, or is for something, that the other does not mention."""
    pairs = ((one.names, other.names), (one.meant_for, other.meant_for))
    return any(ours - other.terms and theirs - one.terms for ours, theirs in pairs)


def _likeness(one: Fact, other: Fact) -> float:
    return min(_share(one.terms, other.terms), _share(other.terms, one.terms))


def _share(wanted: frozenset[str], held: frozenset[str]) -> float:
    return len(wanted & held) / len(wanted) if wanted else 1.0
