"""Fits the checker's two sets of logistic weights, and cross-validates them by group."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from agent.grounding.attribution import BACKED
from agent.grounding.coverage import SUPPORTED_FROM, probability
from agent.grounding.judges import Case, case_for, is_open
from agent.grounding.nli_judge import NliJudge
from agent.grounding.rows import check_row
from evals.claims import FIVE_SETS, TODAY, Labelled, accuracies, show

_FOLDS = 5
_RIDGE = 1.0

_Weights = tuple[float, ...]


class _Row(NamedTuple):
    labelled: Labelled
    # False if a sentence has failed whatever the weights are.
    can_pass: bool
    # The sentences that the weights decide. One that a rule holds at `weak` has no features, and only a judge
    # can lift it.
    scored: list[tuple[tuple[float, ...], Case]]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.labelled.group.encode()) % _FOLDS


def cross_validate(labelled: Sequence[Labelled], nli: NliJudge | None, *, print_weights: bool) -> None:
    rows = [_row(each) for each in labelled]
    fitted = [_fit_both([row for row in rows if row.fold != fold], nli) for fold in range(_FOLDS)]
    scores = [_score(row, *fitted[row.fold], nli) for row in rows]
    show(
        "Balanced accuracy, cross-validated by group",
        accuracies(labelled, [each >= SUPPORTED_FROM for each in scores]),
    )
    bands: dict[int, list[bool]] = {}
    for row, score in zip(rows, scores, strict=True):
        if row.can_pass and row.labelled.dataset in FIVE_SETS:
            bands.setdefault(min(int(score * 5), 4), []).append(row.labelled.supported)
    shares = {f"{band / 5}-{(band + 1) / 5}": 100 * float(np.mean(bands[band])) for band in sorted(bands)}
    show("Truly supported in each band of the score, five sets, %", shares)
    if print_weights:
        for name, weights in zip(("COVERAGE", "ENTAILMENT"), _fit_both(rows, nli), strict=True):
            print(f"{name} = {weights}" if weights else "")


def _row(labelled: Labelled) -> _Row:
    findings = check_row(labelled.row, TODAY).findings
    scored, decided = [], []
    for each in findings:
        assessment = each.attribution.assessment
        if assessment.features or (is_open(each) and not assessment.is_translated):
            scored.append((assessment.features, case_for(each)))
        else:
            decided.append(each.claim.verdict)
    return _Row(labelled, BACKED.issuperset(decided), scored)


def _rescored(row: _Row, coverage: _Weights) -> list[Case]:
    return [
        replace(case, score=probability(features, coverage)) if features else case
        for features, case in row.scored
    ]


def _score(row: _Row, coverage: _Weights, entailment: _Weights, nli: NliJudge | None) -> float:
    if not row.can_pass:
        return 0.0
    cases = _rescored(row, coverage)
    return min(
        (probability(nli.features(case), entailment) if nli else case.score for case in cases), default=1.0
    )


def _fit_both(rows: Sequence[_Row], nli: NliJudge | None) -> tuple[_Weights, _Weights]:
    """Word overlap cannot tell minimal pairs apart, so only the entailment weights learn from them."""
    sizes = Counter(row.labelled.dataset for row in rows)
    usable = [row for row in rows if row.can_pass and len(row.scored) == 1]
    five = [row for row in usable if row.labelled.dataset in FIVE_SETS]
    free = [row for row in five if row.scored[0][0]]
    coverage = _fit([row.scored[0][0] for row in free], free, sizes)
    if nli is None:
        return coverage, ()
    six = five + [row for row in usable if row.labelled.dataset == "fever_symmetric"]
    cases = [case for row in six for case in _rescored(row, coverage)]
    return coverage, _fit([nli.features(case) for case in cases], six, sizes)


def _fit(features: Sequence[Sequence[float]], rows: Sequence[_Row], sizes: Counter[str]) -> _Weights:
    """Ridge logistic regression by Newton's method, with every set counting the same."""
    x, y = np.array(features), np.array([row.labelled.supported for row in rows])
    importance = np.array([1 / sizes[row.labelled.dataset] for row in rows])
    importance /= importance.mean()
    weights = np.zeros(x.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (importance * p * (1 - p))) @ x + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (importance * (y - p)) - _RIDGE * weights)
    return tuple(round(float(weight), 3) for weight in weights)
