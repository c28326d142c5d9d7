"""Measures the checker on labelled claims: `python -m evals.claims --data DIR [--judge nli|model]`."""

import argparse
import asyncio
import json
from collections.abc import Mapping, MutableMapping, Sequence
from contextlib import AsyncExitStack
from datetime import date
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from agent.budget import Budget, Limits
from agent.grounding.attribution import BACKED
from agent.grounding.judges import Judge
from agent.grounding.nli_judge import NliJudge
from agent.grounding.rows import ClaimRow, verify_rows
from agent.llm.client import ModelClient
from agent.result import FLAGGED
from agent.settings import load_settings
from agent.verify import Verifier
from evals.common import read_rows

FIVE_SETS = ("ragtruth", "factcheck", "expertqa", "gensearch", "wice")
ALL_SETS = (*FIVE_SETS, "fever_symmetric", "lfqa", "attrscore")
# Fixed, so that a figure does not move with the calendar.
TODAY = date(2026, 1, 1)


class Labelled(NamedTuple):
    row: ClaimRow
    supported: bool
    dataset: str
    group: str


class RememberingJudge(NliJudge):
    """Keeps the model's raw scores, so that fitting and measuring again cost nothing."""

    def __init__(self, known: MutableMapping[str, Mapping[str, float]]) -> None:
        super().__init__()
        self._known = known

    def logits(self, premise: str, claim: str) -> Mapping[str, float]:
        key = json.dumps([premise, claim])
        if key not in self._known:
            self._known[key] = super().logits(premise, claim)
        return self._known[key]


def load(data: Path, every: int = 1) -> list[Labelled]:
    return [
        Labelled(ClaimRow.model_validate(row), row["supported"], name, str(row["group"]))
        for name in ALL_SETS
        for row in read_rows(data / "claims" / f"{name}.jsonl.gz")[::every]
    ]


def accuracies(rows: Sequence[Labelled], passed: Sequence[bool]) -> dict[str, float]:
    """Balanced accuracy in percent for each set, and the mean of the five."""

    def recall(name: str, label: bool) -> float:
        pairs = zip(rows, passed, strict=True)
        return mean(said == label for row, said in pairs if (row.dataset, row.supported) == (name, label))

    found = {name: 50 * (recall(name, True) + recall(name, False)) for name in ALL_SETS}
    return {"five sets": mean(found[name] for name in FIVE_SETS), **found}


def show(title: str, figures: Mapping[str, float]) -> None:
    print(f"{title}:\n  " + ", ".join(f"{name} {value:.1f}" for name, value in figures.items()))


async def _measure(rows: Sequence[Labelled], judge: Judge | None) -> None:
    verdicts = await verify_rows([each.row for each in rows], judge, today=TODAY)
    show(
        "Balanced accuracy, shipped weights", accuracies(rows, [each.verdict in BACKED for each in verdicts])
    )
    for label, title in ((True, "Supported claims flagged, %"), (False, "Unsupported claims flagged, %")):
        pairs = zip(rows, verdicts, strict=True)
        flags = [(row.dataset, said.verdict in FLAGGED) for row, said in pairs if row.supported == label]
        groups = {"all": ALL_SETS, "five sets": FIVE_SETS} | {name: (name,) for name in ALL_SETS}
        show(
            title,
            {name: 100 * mean(flag for held, flag in flags if held in sets) for name, sets in groups.items()},
        )


def _model_judge(stack: AsyncExitStack, max_cost: float) -> Judge | None:
    """The configured model. A run in which it stopped judging is no measurement of it, and says so."""
    settings, models = load_settings().model_copy(update={"judge": "model"}), ModelClient()
    limits = Limits(turns=0, tool_calls=0, tokens=10**9, cost_usd=max_cost, seconds=86_400)
    verifier = Verifier(settings, models, Budget(limits))
    if (judge := verifier.judge()) is None:
        raise SystemExit("The model judge needs a provider. Set a key such as DEEPSEEK_API_KEY.")
    stack.push_async_callback(models.close)
    stack.callback(
        lambda: print(
            f"NOT A FULL MEASUREMENT: {verifier.problem}" if verifier.problem else verifier.budget.usage
        )
    )
    return judge


async def _main(arguments: argparse.Namespace) -> None:
    from evals.claims_fit import cross_validate

    rows = load(arguments.data, arguments.every)
    async with AsyncExitStack() as stack:
        judge: Judge | None = None
        nli = None
        if arguments.judge == "model":
            judge = _model_judge(stack, arguments.max_cost)
        elif arguments.judge == "nli":
            known: dict[str, Mapping[str, float]] = {}
            if scores := arguments.scores:
                known = json.loads(scores.read_text()) if scores.exists() else {}
                stack.callback(lambda: scores.write_text(json.dumps(known)))
            judge = nli = RememberingJudge(known)
            # A judge's failure is silent by design, and must not pass for a measurement.
            nli.logits("It loads.", "It loads.")
        await _measure(rows, judge)
        if arguments.judge != "model":
            cross_validate(rows, nli, print_weights=arguments.fit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--judge", choices=("none", "nli", "model"), default="none")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth row, to spend less")
    parser.add_argument("--max-cost", type=float, default=5, metavar="USD", help="for the model judge")
    parser.add_argument("--scores", type=Path, help="a JSON file in which to keep the nli model's raw scores")
    parser.add_argument("--fit", action="store_true", help="print weights for agent/grounding/weights.py")
    asyncio.run(_main(parser.parse_args()))
