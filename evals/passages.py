"""How often the answer survives when a long page is cut to a digest.

python -m evals.passages --data DIR
"""

import argparse
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import regex

from evals.common import read_rows
from tools.text.passages import digest
from tools.types import Document


def _tokens(text: str) -> str:
    return " " + " ".join(regex.findall(r"[\p{L}\p{N}\p{M}]+", text.lower())) + " "


def _survives(answers: list[str], text: str) -> bool:
    return any(_tokens(answer) in _tokens(text) for answer in answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--chars", type=int, default=3000)
    arguments = parser.parse_args()
    pages = {
        row["id"]: Document(url=row["id"], title=row["title"], text=row["text"], fetched_at=datetime.now(UTC))
        for row in read_rows(arguments.data / "longdocs/pages.jsonl.gz")
    }
    # The weights were chosen on every other page; the rest show how well they carry over.
    held_out = set(sorted(pages)[1::2])
    results = defaultdict(list)
    for row in read_rows(arguments.data / "longdocs/questions.jsonl.gz"):
        page, started = pages[row["gold_pages"][0]], time.process_time()
        text = digest(page, row["question"], arguments.chars)
        seconds = time.process_time() - started
        start = _survives(row["answers"], page.text[: arguments.chars])
        results[row["set"]].append((start, _survives(row["answers"], text), seconds, page.url in held_out))
    print(
        "| Set | Questions | Page's start | Digest | Digest, held-out pages | CPU ms |\n" + "|---" * 6 + "|"
    )
    for name, rows in results.items():
        starts, kept, times, _ = zip(*rows, strict=True)
        unseen = [row[1] for row in rows if row[3]]
        print(
            f"| {name} | {len(rows)} | {mean(starts):.1%} | {mean(kept):.1%} "
            f"| {sum(unseen)} of {len(unseen)} | {1000 * mean(times):.1f} |"
        )


if __name__ == "__main__":
    main()
