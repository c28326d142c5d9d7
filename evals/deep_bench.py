"""Deep reports for a file of questions, as the lines that DeepResearch Bench scores.

python -m evals.deep_bench QUESTIONS.jsonl OUT.jsonl [--provider NAME] [--words N] [--max-cost USD]

It uses your own settings, keys and network. Each row of QUESTIONS has `id` and `prompt`. Each report is
appended to OUT as `{id, prompt, article}`, and a second run of the command skips those.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path

from pydantic import ValidationError

from agent.research.pipeline import research
from agent.research.services import open_services
from agent.schema.job import Job
from agent.schema.request import Request, explain_invalid
from agent.schema.result import USEFUL
from agent.settings import ConfigError, load_settings


def _rows(path: Path) -> list[dict[str, object]]:
    try:
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot read {path}: {error}")
    if not all(isinstance(row, dict) and {"id", "prompt"} <= row.keys() for row in rows):
        sys.exit(f"Each line of {path} must have an id and a prompt.")
    return rows


def _append(path: Path, row: dict[str, object]) -> None:
    with path.open("a", encoding="utf-8") as out:
        print(json.dumps(row, ensure_ascii=False), file=out)


async def _write(requests: list[tuple[dict[str, object], Request]], out: Path) -> int:
    failures = 0
    async with open_services(load_settings()) as services:
        for row, request in requests:
            result = (await research(Job(request=request, may_raise_limits=True), services)).result
            print(
                f"{row['id']}: {result.status}, {result.stop_reason}, ${result.usage.cost_usd}",
                file=sys.stderr,
            )
            if result.status in USEFUL:
                _append(out, {"id": row["id"], "prompt": row["prompt"], "article": result.report})
            else:
                failures += 1
                print(result.report, file=sys.stderr)
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--provider")
    parser.add_argument("--words", type=int)
    parser.add_argument("--max-cost", type=float, dest="max_cost_usd", help="for each report")
    given = parser.parse_args()
    done = [row["id"] for row in _rows(given.out)] if given.out.exists() else []
    options = {
        "mode": "deep",
        **{name: getattr(given, name) for name in ("provider", "words", "max_cost_usd")},
    }
    try:
        requests = [
            (row, Request.model_validate({**options, "question": row["prompt"]}))
            for row in _rows(given.questions)
            if row["id"] not in done
        ]
        sys.exit(bool(asyncio.run(_write(requests, given.out))))
    except ValidationError as error:
        sys.exit(explain_invalid(error.errors()))
    except ConfigError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
