"""Which passages cover a claim's words best, and a calibrated score of how well."""

import math
from collections.abc import Sequence
from itertools import pairwise

from agent.grounding.rules.assertion import Assertion
from agent.grounding.sources.source import Sentence, Source
from tools.text.words import stem

# In the order of `features`. `python -m evals.claims --data DIR --fit` prints them anew.
WEIGHTS = (-1.041, 0.664, 1.431, 0.238, 0.119, 0.992, 0.033, -0.172, 0.28, -0.394, -1.351)
_CLOSEST = 6


def passages(
    wanted: frozenset[str], sources: Sequence[Source], anchors: Sequence[Sentence], most: int
) -> list[Sentence]:
    """The best sentence first, then those that add most to it. `anchors` hold the claim's values."""
    closest = [sentence for source in sources for sentence in source.search(wanted, _CLOSEST)]
    candidates = [each for each in dict.fromkeys([*closest, *anchors]) if each.index >= 0]
    left, chosen = set(wanted), list[Sentence]()

    def gain(sentence: Sentence) -> float:
        is_beside = any(
            other.source is sentence.source and abs(other.index - sentence.index) == 1 for other in chosen
        )
        weight = 1 + 0.3 * is_beside - 0.5 * sentence.text.startswith("#")
        rare = math.fsum(map(sentence.source.rarity, left & sentence.own_terms))
        return rare * weight + 3 * anchors.count(sentence)

    while candidates and len(chosen) < most:
        best = max(candidates, key=gain)
        if chosen and not gain(best):
            break
        chosen.append(best)
        candidates.remove(best)
        left -= best.own_terms
    return chosen


def features(
    assertion: Assertion,
    sources: Sequence[Source],
    chosen: Sequence[Sentence],
    anchors: int,
    doubts: int,
    problems: int,
) -> tuple[float, ...]:
    wanted, best = assertion.content, chosen[0]
    together = frozenset().union(best.source.title.terms, *(each.own_terms for each in chosen))
    anywhere = frozenset().union(*(wanted & source.vocabulary for source in sources))
    written = {pair for each in chosen for pair in pairwise(map(stem, each.words))}
    pairs = list(pairwise(map(stem, assertion.words)))
    return (
        1.0,
        *(share(wanted, held) for held in (best.own_terms, best.terms_around, together, anywhere)),
        sum(pair in written for pair in pairs) / len(pairs) if pairs else 1.0,
        math.log1p(len(wanted - anywhere)),
        math.log1p(len(wanted)),
        min(anchors, 2),
        min(doubts, 2),
        min(problems, 1),
    )


def share(wanted: frozenset[str], held: frozenset[str]) -> float:
    return len(wanted & held) / len(wanted) if wanted else 1.0


def probability(values: Sequence[float], weights: Sequence[float] = WEIGHTS) -> float:
    return 1 / (1 + math.exp(-sum(value * weight for value, weight in zip(values, weights, strict=True))))
