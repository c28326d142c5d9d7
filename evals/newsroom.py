"""The checker on claims as writers word them: `python -m evals.newsroom --data DIR [--judge nli|model]`.

A judge gets the claim and its page and nothing else. A claim and its wrong twin go in separate rounds,
each a seeded mix of sound and wrong, so that no prompt holds both.
"""

import argparse
import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from agent.grounding.judges import local
from agent.grounding.judges.premises import premises
from agent.grounding.rows import ClaimRow, VerdictRow, examine_rows
from agent.llm.client import ModelClient
from agent.research.budget import Budget, Limits
from agent.research.verifier import Verifier
from agent.schema.result import CONFIRMED, FLAGGED
from agent.settings import Settings, load_settings
from evals.checking import TODAY, by_rules
from evals.common import read_rows

_Row = dict[str, Any]
_FOLDS = 5
_CUT_OFFS = (0.9, 0.95, 0.96, 0.97, 0.98, 0.985, 0.99, 0.993, 0.995, 0.997)
_MOST_WRONG_PASSED = 0.07


def load(data: Path, language: str, only_round: int | None) -> list[list[_Row]]:
    texts = {row["file"]: row.get("text") for row in read_rows(data / "html" / "index.jsonl")}
    rows = [row | {"text": texts[row["page"]]} for row in read_rows(data / "newsroom" / f"{language}.jsonl")]
    rounds = [
        [row for row in rows if (Random(row["pair"]).random() < 0.5) == (row["supported"] != second)]
        for second in (False, True)
    ]
    return rounds if only_round is None else [rounds[only_round - 1]]


def _claims(rows: Sequence[_Row]) -> list[ClaimRow]:
    return [
        ClaimRow(id=number, claim=row["claim"], evidence=[row["text"]]) for number, row in enumerate(rows)
    ]


async def _by_model(
    settings: Settings, rounds: Sequence[Sequence[_Row]], max_cost: float
) -> list[VerdictRow]:
    limits = Limits(turns=0, tool_calls=0, tokens=10**8, cost_usd=max_cost, seconds=86_400)
    verifier = Verifier(settings.model_copy(update={"judge": "model"}), ModelClient(), Budget(limits))
    try:
        verdicts = [row for rows in rounds for row in await verifier.verify(_claims(rows), TODAY)]
    finally:
        await verifier.models.close()
    print(verifier.budget.usage, *verifier.warnings, sep="\n")
    return verdicts


def _locally(settings: Settings, rows: Sequence[_Row]) -> list[VerdictRow]:
    """Also cross-validates the cut-off: each fifth of the pages is scored with the one chosen on the rest."""
    model = local.load(settings.nli_model, lambda *_: None)
    started = time.process_time()
    verdicts, entailments = by_rules(_claims(rows)), []
    for claim, verdict in zip(_claims(rows), verdicts, strict=True):
        examination, _ = examine_rows([claim], TODAY)
        found = premises(examination, range(len(examination.cases))) if verdict.verdict == "weak" else []
        scores = [local.entailment(model, each.text, each.claim) for each in found]
        entailments.append(
            min(scores) if len(scores) == len(examination.cases) else float(verdict.verdict in CONFIRMED)
        )
    print(f"CPU seconds a claim: {(time.process_time() - started) / len(rows):.2f}")
    folds = {page: number % _FOLDS for number, page in enumerate(sorted({row["page"] for row in rows}))}
    scored = list(zip(rows, entailments, strict=True))

    def cut_off(fold: int) -> float:
        wrong = [score for row, score in scored if folds[row["page"]] != fold and not row["supported"]]
        return next(
            (cut for cut in _CUT_OFFS if mean(score >= cut for score in wrong) <= _MOST_WRONG_PASSED), 1.0
        )

    cuts = [cut_off(fold) for fold in range(_FOLDS)]
    for title, label in (("sound", True), ("wrong", False)):
        passed = [score >= cuts[folds[row["page"]]] for row, score in scored if row["supported"] == label]
        print(f"Cross-validated by page, {title} claims passed: {_share(passed)}")
    print(f"Cut-offs chosen: {cuts}. With the shipped one, {local.CONFIRMS_FROM}:")
    return [
        verdict.model_copy(update={"verdict": "supported"}) if score >= local.CONFIRMS_FROM else verdict
        for verdict, score in zip(verdicts, entailments, strict=True)
    ]


def _report(rows: Sequence[_Row], verdicts: Sequence[VerdictRow], *, listing: bool) -> None:
    pairs = list(zip(rows, verdicts, strict=True))
    sound, wrong = (
        [said.verdict for row, said in pairs if row["supported"] == label] for label in (True, False)
    )
    values = [said.verdict for row, said in pairs if row["kind"] in ("figure", "date")]
    passing = {*CONFIRMED, "analysis"}
    print(f"Wrong claims passed: {_share([each in passing for each in wrong])}  {dict(Counter(wrong))}")
    print(f"Wrong claims flagged: {_share([each in FLAGGED for each in wrong])}")
    print(f"Wrong figures and dates flagged: {_share([each in FLAGGED for each in values])}")
    print(f"Sound claims confirmed: {_share([each in CONFIRMED for each in sound])}  {dict(Counter(sound))}")
    print(f"Sound claims flagged: {_share([each in FLAGGED for each in sound])}")
    for row, said in pairs if listing else ():
        is_doubted = said.verdict in FLAGGED or (said.checked_by == "model" and said.verdict not in CONFIRMED)
        if is_doubted if row["supported"] else said.verdict in passing:
            print(f"{row['id']} {said.verdict}: {row['claim']}\n    {said.reason}")


def _share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({mean(hits):.1%})"


def main(arguments: argparse.Namespace) -> None:
    rounds = load(arguments.data, arguments.language, arguments.round)
    rows = [row for each in rounds for row in each]
    if arguments.judge == "model":
        verdicts = asyncio.run(_by_model(load_settings(), rounds, arguments.max_cost))
    else:
        verdicts = _locally(load_settings(), rows) if arguments.judge == "nli" else by_rules(_claims(rows))
    _report(rows, verdicts, listing=arguments.list)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--judge", choices=("none", "nli", "model"), default="none")
    parser.add_argument("--language", choices=("english", "hindi"), default="english")
    parser.add_argument("--round", type=int, choices=(1, 2), help="only that round, for a judge of its own")
    parser.add_argument("--max-cost", type=float, default=5, metavar="USD", help="for the model judge")
    parser.add_argument("--list", action="store_true", help="print the mistakes")
    main(parser.parse_args())
