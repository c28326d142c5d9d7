"""The rules' score on public labelled claims: `python -m evals.claims --data DIR [--fit]`."""

import argparse
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from agent.grounding.rows import ClaimRow, inquiries
from agent.grounding.rules.coverage import probability
from agent.schema.result import CONFIRMED, FLAGGED
from evals.checking import TODAY, by_rules
from evals.common import read_rows

FIVE_SETS = ("ragtruth", "factcheck", "expertqa", "gensearch", "wice")
ALL_SETS = (*FIVE_SETS, "fever_symmetric", "lfqa", "attrscore")
_FOLDS = 5
_RIDGE = 1.0

_Features = tuple[float, ...]


class Labelled(NamedTuple):
    row: ClaimRow
    supported: bool
    dataset: str
    fold: int


def load(data: Path) -> list[Labelled]:
    return [
        Labelled(
            ClaimRow.model_validate(row),
            row["supported"],
            name,
            zlib.crc32(str(row["group"]).encode()) % _FOLDS,
        )
        for name in ALL_SETS
        for row in read_rows(data / "claims" / f"{name}.jsonl.gz")
    ]


def main(data: Path, *, fit: bool) -> None:
    rows = load(data)
    verdicts = by_rules([each.row for each in rows])
    _show(
        "Balanced accuracy by score, shipped weights",
        _accuracies(rows, [each.score >= 0.5 for each in verdicts]),
    )
    flags = [
        (row, said.verdict in FLAGGED) for row, said in zip(rows, verdicts, strict=True) if row.supported
    ]
    shares = {name: 100 * mean(flag for row, flag in flags if row.dataset == name) for name in ALL_SETS}
    _show(
        "Supported claims flagged, %",
        {"five sets": 100 * mean(flag for row, flag in flags if row.dataset in FIVE_SETS), **shares},
    )

    features = [_features(each.row) for each in rows]
    examples = [
        (row, own[0])
        for row, own in zip(rows, features, strict=True)
        if row.dataset in FIVE_SETS and len(own) == 1 and own[0]
    ]
    fitted = [_fit([pair for pair in examples if pair[0].fold != fold]) for fold in range(_FOLDS)]
    passed = [
        said.verdict in CONFIRMED
        or (
            said.verdict not in FLAGGED
            and all(each and probability(each, fitted[row.fold]) >= 0.5 for each in own)
        )
        for row, said, own in zip(rows, verdicts, features, strict=True)
    ]
    _show("The same, cross-validated by source document", _accuracies(rows, passed))
    if fit:
        print(f"WEIGHTS = {_fit(examples)}")


def _features(row: ClaimRow) -> list[_Features]:
    found = inquiries(row, TODAY, {})
    for inquiry in found:
        inquiry.signals()
    return [inquiry.features for inquiry in found]


def _accuracies(rows: Sequence[Labelled], passed: Sequence[bool]) -> dict[str, float]:
    def recall(name: str, label: bool) -> float:
        pairs = zip(rows, passed, strict=True)
        return mean(said == label for row, said in pairs if (row.dataset, row.supported) == (name, label))

    found = {name: 50 * (recall(name, True) + recall(name, False)) for name in ALL_SETS}
    return {"five sets": mean(found[name] for name in FIVE_SETS), **found}


def _fit(examples: Sequence[tuple[Labelled, _Features]]) -> _Features:
    """Ridge logistic regression by Newton's method, with every set counting the same."""
    sizes = Counter(row.dataset for row, _ in examples)
    x, y = np.array([features for _, features in examples]), np.array([row.supported for row, _ in examples])
    importance = np.array([1 / sizes[row.dataset] for row, _ in examples])
    importance /= importance.mean()
    weights = np.zeros(x.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (importance * p * (1 - p))) @ x + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (importance * (y - p)) - _RIDGE * weights)
    return tuple(round(float(weight), 3) for weight in weights)


def _show(title: str, figures: Mapping[str, float]) -> None:
    print(f"{title}:\n  " + ", ".join(f"{name} {value:.1f}" for name, value in figures.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument(
        "--fit", action="store_true", help="print weights for agent/grounding/rules/coverage.py"
    )
    arguments = parser.parse_args()
    main(arguments.data, fit=arguments.fit)
