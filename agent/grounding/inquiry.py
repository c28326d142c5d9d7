"""One assertion set against some sources: the passages that bear on it, and what the rules note."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Literal

from agent.grounding.assertion import Assertion
from agent.grounding.figures import Figure
from agent.grounding.sources import Sentence, Source, Stated

_PER_SOURCE = 6
_CLOSEST = 10


@dataclass(frozen=True)
class Problem:
    verdict: Literal["unsupported", "contradicted"]
    reason: str
    sentence: Sentence | None = None
    # Set where the trouble is a figure: the one claimed, and the source's own.
    figure: Figure | None = None
    rival: Figure | None = None
    # The rival stands between the very same words, so no arithmetic can excuse the difference.
    is_in_its_place: bool = False


class Inquiry:
    def __init__(self, assertion: Assertion, sources: Sequence[Source]) -> None:
        self.assertion = assertion
        self.sources = sources
        self._wanted = frozenset(assertion.terms)
        self._sought = frozenset(assertion.search_terms)
        self.readable = [source for source in sources if assertion.shares_language_with(source)]
        found = [each for source in sources for each in source.search(assertion.search_terms, _PER_SOURCE)]
        self.closest = sorted(found, key=self._closeness, reverse=True)[:_CLOSEST]
        self.problems: list[Problem] = []
        self.backed: dict[Figure, Stated] = {}
        # Sentences in which a figure, date or quotation was found.
        self.anchors: list[Sentence] = []
        # Things not found that a sound sentence may still contain, such as a first name or a small count.
        self.doubts: list[str] = []
        # Something is amiss, though not surely enough to flag it: the claim is `weak` at best.
        self.is_unproven = False

    def hold_back(self, doubt: str) -> None:
        """Leave the claim `weak` at best, because no passage clearly gives `doubt`."""
        self.doubts.append(doubt)
        self.is_unproven = True

    def share(self, held: Set[str]) -> float:
        """How much of the assertion's wording is among those terms."""
        return len(self._wanted & held) / len(self._wanted) if self._wanted else 1.0

    def on_subject(self, least_share: float) -> list[Sentence]:
        """The closest sentences whose words can be compared with the assertion's, and largely agree."""
        readable = (each for each in self.closest if each.source in self.readable)
        return [each for each in readable if self.share(each.own_terms) >= least_share]

    def _closeness(self, sentence: Sentence) -> float:
        own, around = len(self._sought & sentence.own_terms), len(self._sought & sentence.terms_around)
        return own + 0.3 * around - 0.001 * len(sentence.terms)
