"""Which passages a claim rests on, and a calibrated score of how well they cover it."""

import math
from collections.abc import Sequence
from itertools import pairwise

from agent.grounding.inquiry import Inquiry
from agent.grounding.sources import Sentence
from agent.grounding.weights import COVERAGE
from tools.words import stem

SUPPORTED_FROM = 0.5
SHORT_OF_SUPPORT = 0.49
_MOST_PASSAGES = 3


def passages(inquiry: Inquiry) -> list[Sentence]:
    """The best sentence first, then those that add most to it."""
    candidates = [each for each in dict.fromkeys(inquiry.closest + inquiry.anchors) if each.index >= 0]
    wanted, anchors = set(inquiry.assertion.terms), list(inquiry.anchors)
    chosen: list[Sentence] = []

    def gain(sentence: Sentence) -> float:
        is_beside = any(sentence in other.neighbours(1) for other in chosen)
        is_label = sentence.text.startswith("#")
        return len(wanted & sentence.own_terms) * (1 + 0.3 * is_beside - 0.5 * is_label) + 3 * anchors.count(
            sentence
        )

    while candidates and len(chosen) < _MOST_PASSAGES:
        best = max(candidates, key=gain)
        if chosen and not gain(best):
            break
        chosen.append(best)
        candidates.remove(best)
        wanted -= best.own_terms
    return chosen


def features(inquiry: Inquiry, chosen: Sequence[Sentence]) -> tuple[float, ...]:
    assertion, best = inquiry.assertion, chosen[0]
    together = frozenset().union(best.source.title.terms, *(each.own_terms for each in chosen))
    anywhere = {term for each in inquiry.sources for term in each.vocabulary.intersection(assertion.terms)}
    written = {pair for each in chosen for pair in pairwise(map(stem, each.words))}
    pairs = list(pairwise(map(stem, assertion.words)))
    return (
        1.0,
        inquiry.share(best.own_terms),
        inquiry.share(best.terms_around),
        inquiry.share(together),
        inquiry.share(anywhere),
        sum(pair in written for pair in pairs) / len(pairs) if pairs else 1.0,
        math.log1p(len(assertion.terms) - len(anywhere)),
        math.log1p(len(assertion.terms)),
        min(len(inquiry.anchors), 2),
        min(len(inquiry.doubts), 2),
    )


def probability(values: Sequence[float], weights: Sequence[float] = COVERAGE) -> float:
    return 1 / (1 + math.exp(-sum(value * weight for value, weight in zip(values, weights, strict=True))))
