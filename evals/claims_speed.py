"""The rules' CPU time, and how it grows: `python -m evals.claims_speed --data DIR`."""

import argparse
import gc
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from agent.grounding.annotate import annotate
from agent.grounding.cases import Setting
from agent.grounding.check import examine
from agent.schema.evidence import Evidence
from evals.checking import TODAY, page
from evals.common import read_rows
from tools.types import Document

_RUNS = 3
_Input = tuple[str, list[Document]]


def _report(data: Path, linked: bool, size: int) -> _Input:
    """Wikipedia sentences against the whole pages that they cite, about half of them not borne out."""
    rows = Random(1).sample(read_rows(data / "claims" / "wice.jsonl.gz"), 20 * size)
    held = [
        page(f"https://site{number}.example/", "\n".join(row["evidence"])) for number, row in enumerate(rows)
    ]
    lines = [f"{row['claim']} {each.url * linked}" for row, each in zip(rows, held, strict=True)]
    return "\n\n".join(
        [opener + line for opener in ("", "Also, ", "Again, ") for line in lines][: 50 * size]
    ), held


def _figures(start: str, item: str, joint: str, size: int) -> _Input:
    """Every other figure is wrong."""
    text, source = (
        start + joint.join(item.format(n, 3000 + 7 * n + wrong * (n % 2)) for n in range(200 * size))
        for wrong in (1, 0)
    )
    return text, [page("https://a.example/", source)]


def _seconds(text: str, documents: list[Document]) -> float:
    times = []
    for _ in range(_RUNS):
        # As if fetched anew. Otherwise a small input would be timed with its indexes already cached.
        fresh = [each.model_copy(update={"fetched_at": datetime.now(UTC)}) for each in documents]
        # No run should pay for clearing away the one before.
        gc.collect()
        started = time.process_time()
        annotate(examine(text, Evidence(documents=fresh), Setting(TODAY)))
        times.append(time.process_time() - started)
    return median(times)


def main(data: Path) -> None:
    inputs: dict[str, Callable[[int], _Input]] = {
        "50 linked claims and 20 pages": partial(_report, data, True),
        "The same without links": partial(_report, data, False),
        "A sentence of 200 figures": partial(_figures, "Sales were ", "{1} in shop S{0}", ", "),
        "A table of 200 rows": partial(_figures, "| Shop | Sales |\n|-|-|\n", "| S{0} | {1} |", "\n"),
    }
    for title, make in inputs.items():
        small, large = _seconds(*make(1)), _seconds(*make(10))
        print(
            f"{title}: {small:.2f} s; ten times the input {large:.2f} s, or {large / small:.1f} times as long"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    main(parser.parse_args().data)
