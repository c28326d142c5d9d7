"""What the checker's measurements share: the data's pages, and the product's own way in."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from agent.grounding.rows import ClaimRow, VerdictRow, examine_rows, verdict_rows
from evals.common import read_rows
from tools.types import Document

# Fixed, so that a figure does not move with the calendar.
TODAY = date(2026, 1, 1)


def page(url: str, text: str, title: str = "") -> Document:
    return Document(url=url, text=text, title=title, fetched_at=datetime(2026, 1, 1, tzinfo=UTC))


def pages(data: Path) -> dict[str, Document]:
    """Every page of the data that has plain text, by id."""
    rows = [row for folder in ("qa", "longdocs") for row in read_rows(data / folder / "pages.jsonl.gz")]
    rows += [row for row in read_rows(data / "html" / "index.jsonl") if "text" in row]
    return {
        row["id"]: page(
            f"https://{row['id'].replace('_', '-')}.example/", row["text"], row.get("title") or ""
        )
        for row in rows
    }


def by_rules(rows: Sequence[ClaimRow]) -> list[VerdictRow]:
    """What `groundwire verify` prints with no judge."""
    parts = (rows[start : start + 200] for start in range(0, len(rows), 200))
    return [
        row for part in parts for row in verdict_rows([each.id for each in part], *examine_rows(part, TODAY))
    ]
