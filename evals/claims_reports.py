"""Counts false alarms on sound reports: `python -m evals.claims_reports --data DIR`."""

import argparse
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from agent.evidence import Evidence
from agent.grounding.checker import check_text
from agent.result import FLAGGED
from evals.common import read_rows
from tools.types import Document

_SETS = {"Fresh": "claims_reports_fresh.md", "Used in development": "claims_reports.md"}
_CITATION = re.compile(r"@(\w+-[0-9a-f]+)")
# The day on which the news pages appeared.
_NOW = datetime(2019, 11, 19, tzinfo=UTC)
_NEVER_LINKED = ("musique-c863f9f046", "rgb-131102a715", "rgb-787ca55252")


def pages(data: Path) -> dict[str, Document]:
    """Every page of the data that has plain text, by id."""
    found = {
        page["id"]: Document(
            url=f"https://{page['id'].replace('_', '-')}.example/",
            text=page["text"],
            title=page["title"] or "",
            fetched_at=_NOW,
        )
        for folder in ("qa", "longdocs")
        for page in read_rows(data / folder / "pages.jsonl.gz")
    }
    for page in read_rows(data / "html" / "index.jsonl"):
        if "text" in page:
            found[page["id"]] = Document(
                url=page["url"], text=page["text"], published=_NOW.date(), fetched_at=_NOW
            )
    return found


def main(data: Path) -> None:
    known = pages(data)
    for title, name in _SETS.items():
        print(f"{title}:")
        _count(Path(__file__).with_name(name).read_text(encoding="utf-8"), known)


def _count(written: str, known: dict[str, Document]) -> None:
    reports = [report.partition("\n")[2] for report in written.split("\n=== ")[1:]]
    # Each report is checked against the pages of all twelve, so most of its evidence is beside the point.
    used = dict.fromkeys((*_CITATION.findall("".join(reports)), *_NEVER_LINKED))
    evidence = Evidence(documents=[known[name] for name in used])
    verdicts: Counter[str] = Counter()
    for report in reports:
        markdown = _CITATION.sub(lambda cited: f"([source]({known[cited[1]].url}))", report)
        for claim in check_text(markdown, evidence, today=_NOW.date()).claims:
            verdicts[claim.verdict] += 1
            if claim.verdict in FLAGGED:
                print(f"{claim.verdict}: {claim.text}\n    {claim.reason}")
    flagged = sum(verdicts[verdict] for verdict in FLAGGED)
    print(
        f"{flagged} of {verdicts.total()} claims flagged ({flagged / verdicts.total():.1%}): {dict(verdicts)}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    main(parser.parse_args().data)
