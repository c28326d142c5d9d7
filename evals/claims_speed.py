"""The rules' CPU time, and how it grows: `python -m evals.claims_speed --data DIR`."""

import argparse
import gc
import time
from datetime import date
from pathlib import Path
from random import Random
from statistics import median

from agent.evidence import Evidence
from agent.grounding.checker import check_text
from evals.claims_reports import pages
from evals.common import read_rows

_RUNS = 3


def _seconds(data: Path, claims: int, documents: int, *, linked: bool) -> tuple[float, int]:
    """Wikipedia sentences against the whole pages that they cite, about half of them not borne out."""
    rows = Random(1).sample(read_rows(data / "claims" / "wice.jsonl.gz"), documents)
    blank = next(iter(pages(data).values()))
    held = [
        blank.model_copy(
            update={"url": f"https://site{number}.example/", "text": "\n".join(row["evidence"]), "title": ""}
        )
        for number, row in enumerate(rows)
    ]
    lines = [f"{row['claim']} {page.url if linked else ''}" for row, page in zip(rows, held, strict=True)]
    # A claim is repeated with a word added, so that no repeat is answered from memory.
    openers = ("", "Also, ", "Again, ")
    report = "\n\n".join([opener + line for opener in openers for line in lines][:claims])
    times = []
    for _ in range(_RUNS):
        # No run should pay for clearing away the one before.
        gc.collect()
        started = time.process_time()
        _ = check_text(report, Evidence(documents=held), today=date(2026, 1, 1)).markdown
        times.append(time.process_time() - started)
    return median(times), sum(len(page.text) for page in held)


def main(data: Path) -> None:
    for linked in (True, False):
        (small, few), (large, many) = (
            _seconds(data, 50 * size, 20 * size, linked=linked) for size in (1, 10)
        )
        print(
            f"{'With' if linked else 'Without'} links: "
            f"50 claims, 20 pages ({few:,} characters) {small:.2f} s; "
            f"ten times that ({many:,} characters) {large:.2f} s, or {large / small:.1f} times as long"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    main(parser.parse_args().data)
