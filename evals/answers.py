"""Answer quality, end to end, for one provider or two side by side.

python -m evals.answers --data DIR --out DIR --provider none [--provider deepseek] [--sample 8 --nulls 2]

Each result is appended to a file in --out as it arrives, and a second run of the command skips those.
"""

import argparse
import asyncio
import json
import os
import random
import re
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import mean
from typing import Any

from agent.llm.endpoint import endpoint_for
from agent.research.pipeline import research
from agent.research.services import Services, open_services
from agent.schema.job import Job
from agent.schema.request import Request
from agent.schema.result import FLAGGED, Result
from agent.settings import ConfigError, load_settings
from evals.common import read_rows, serving, web_settings
from evals.corpus import Corpus
from tools.text.words import words

_Question = dict[str, Any]
_Scored = list[tuple[_Question, Result]]
_SETS = {"qa": "questions.jsonl", "simpleqa": "live_simpleqa.jsonl.gz", "frames": "live_frames.jsonl.gz"}


def holds_answer(question: _Question, result: Result) -> bool:
    """A gold answer's words stand in sequence in an unflagged claim. Yes or no must open the report."""
    golds = [" ".join(words(answer)) for answer in question["answers"]]
    if set(golds) & {"yes", "no"}:
        return words(result.report)[:1] == golds[:1]
    claims = [f" {' '.join(words(claim.text))} " for claim in result.claims if claim.verdict not in FLAGGED]
    return any(f" {gold} " in claim for gold in golds for claim in claims)


def _share(hits: list[bool]) -> str:
    return f"{mean(hits):.1%} ({sum(hits)}/{len(hits)})" if hits else "-"


def _mean(scored: _Scored, value: Callable[[Result], float | None], form: str) -> str:
    values = [value(result) for _, result in scored]
    return "unknown" if None in values or not values else format(mean(v or 0 for v in values), form)


def _summary(scored: _Scored) -> dict[str, str]:
    answerable = [(question, result) for question, result in scored if question["kind"] != "null"]
    with_gold = [(question, result) for question, result in answerable if question["answers"]]
    verdicts = [c.verdict for _, result in scored for c in result.claims if c.verdict != "analysis"]
    return {
        "Questions": str(len(scored)),
        "Holds the gold answer": _share([holds_answer(*pair) for pair in with_gold]),
        **{
            f"  {name}": _share([holds_answer(*pair) for pair in with_gold if pair[0]["set"] == name])
            for name in sorted({question["set"] for question, _ in with_gold})
        },
        "Null questions refused": _share([r.status == "not_found" for q, r in scored if q["kind"] == "null"]),
        "Other questions refused": _share([result.status == "not_found" for _, result in answerable]),
        "Status answered": _share([result.status == "answered" for _, result in scored]),
        "Claims supported or derived": _share([verdict in ("supported", "derived") for verdict in verdicts]),
        "Claims flagged": _share([verdict in FLAGGED for verdict in verdicts]),
        "Model calls a question": _mean(scored, lambda result: result.usage.model_calls, ".1f"),
        "Tool calls a question": _mean(scored, lambda result: result.usage.tool_calls, ".1f"),
        "Dollars a question": _mean(scored, lambda result: result.usage.cost_usd, ".4f"),
        "Seconds a question": _mean(scored, lambda result: result.usage.seconds, ".1f"),
    }


def _choose(questions: list[_Question], sample: int | None, nulls: int) -> list[_Question]:
    if sample is None:
        return questions
    shuffled = random.Random(0).sample(questions, len(questions))
    absent = [question for question in shuffled if question["kind"] == "null"][:nulls]
    return [*[question for question in shuffled if question["answers"]][: sample - len(absent)], *absent]


def _finished(path: Path) -> dict[str, Result]:
    # A line that an interruption cut short has no line end, and is dropped.
    whole = path.read_bytes().rpartition(b"\n") if path.exists() else (b"", b"", b"")
    path.write_bytes(whole[0] + whole[1])
    return {row["id"]: Result.model_validate(row["result"]) for row in read_rows(path)}


async def _score(
    services: Services, provider: str, questions: list[_Question], args: argparse.Namespace
) -> _Scored:
    endpoint = endpoint_for(services.settings, provider)
    name = re.sub(
        r"[^\w.-]", "_", f"{args.set}-{args.mode}-{provider}-{endpoint.model if endpoint else 'extracts'}"
    )
    path = args.out / f"{name}.jsonl"
    done = _finished(path)
    for question in (question for question in questions if question["id"] not in done):
        request = Request(mode=args.mode, question=question["question"], provider=provider, fresh=True)
        result = (await research(Job(request=request), services)).result
        if result.stop_reason in ("model_key", "model_balance"):
            raise ConfigError(result.report)
        done[question["id"]] = result
        with path.open("a", encoding="utf-8") as file:
            print(json.dumps({"id": question["id"], "result": result.model_dump(mode="json")}), file=file)
    return [(question, done[question["id"]]) for question in questions]


async def _measure(args: argparse.Namespace) -> None:
    questions = _choose(read_rows(args.data / "qa" / _SETS[args.set]), args.sample, args.nulls)
    os.environ["GROUNDWIRE_DATA_DIR"] = str(args.out / "data")
    async with AsyncExitStack() as stack:
        if args.set == "qa":
            corpus = Corpus(read_rows(args.data / "qa" / "pages.jsonl.gz"))
            os.environ.update(web_settings(await stack.enter_async_context(serving(corpus.handle))))
        settings = load_settings().model_copy(update={"database_url": None})
        services = await stack.enter_async_context(open_services(settings))
        columns = [_summary(await _score(services, provider, questions, args)) for provider in args.provider]
    print(f"{'':30}" + "".join(f"{provider:>20}" for provider in args.provider))
    for row in columns[0]:
        print(f"{row:30}" + "".join(f"{column[row]:>20}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--provider", action="append", required=True)
    parser.add_argument("--set", choices=_SETS, default="qa", help="simpleqa and frames need live search")
    parser.add_argument("--mode", choices=("ask", "quick"), default="ask")
    parser.add_argument("--sample", type=int, help="this many questions, drawn with a fixed seed")
    parser.add_argument("--nulls", type=int, default=0, help="how many of the sample have no answer")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    try:
        asyncio.run(_measure(args))
    except ConfigError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
