"""Checks claims that come with their own evidence, as `groundwire verify` and its route take them."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Annotated

from pydantic import BaseModel, Field, field_validator

from agent.grounding.assertion import Assertion, Setting
from agent.grounding.attribution import Attribution
from agent.grounding.checker import Checked
from agent.grounding.cleaning import clean
from agent.grounding.findings import Finding, to_claim
from agent.grounding.judges import Judge, judge_together
from agent.grounding.library import Library
from agent.grounding.rules import Background, assess
from agent.grounding.statements import Statement, statements
from agent.result import Verdict
from tools.types import Document

MAX_CLAIM_CHARS = 10_000
MAX_PASSAGES = 200
MAX_EVIDENCE_CHARS = 2_000_000
# As many as fit in one prompt of the model judge.
_BATCH = 12
_WORST_FIRST: tuple[Verdict, ...] = (
    "contradicted",
    "unsupported",
    "unchecked",
    "weak",
    "analysis",
    "derived",
    "supported",
)


class ClaimRow(BaseModel):
    id: str | int
    claim: Annotated[str, Field(max_length=MAX_CLAIM_CHARS)]
    evidence: Annotated[list[str], Field(max_length=MAX_PASSAGES, description="The texts that it cites.")]

    @field_validator("evidence")
    @classmethod
    def _within_limit(cls, evidence: list[str]) -> list[str]:
        if sum(map(len, evidence)) > MAX_EVIDENCE_CHARS:
            raise ValueError(f"a row's evidence may have at most {MAX_EVIDENCE_CHARS:,} characters")
        return evidence


class VerdictRow(BaseModel):
    id: str | int
    verdict: Verdict
    score: float
    passage: str | None
    reason: str


async def verify_rows(rows: Sequence[ClaimRow], judge: Judge | None, *, today: date) -> list[VerdictRow]:
    """A verdict for each row, in order. A row of several sentences gets the worst of theirs."""
    verdicts: list[VerdictRow] = []
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        checked = [await asyncio.to_thread(check_row, row, today) for row in batch]
        if judge is not None:
            checked = await judge_together(checked, judge)
        verdicts += map(_verdict_row, batch, checked)
    return verdicts


def check_row(row: ClaimRow, today: date) -> Checked:
    """The rules' findings, with all of the row's evidence taken as cited."""
    now = datetime.combine(today, time(), UTC)
    library = Library(
        Document(url=f"doc://{'_' * number}", text=text, fetched_at=now)
        for number, text in enumerate(row.evidence, 1)
    )
    text = clean(row.claim, lambda url: None, draft=False)
    # The caller says that this is a claim, even if it looks like a heading or a question.
    whole = Statement(" ".join(text.split()), len(text), len(text))
    findings = []
    for statement in statements(text) or [whole]:
        assertion = Assertion(statement.text, Setting(today, library), labels=statement.labels)
        attribution = Attribution(assess(assertion, library.sources, Background()))
        findings.append(Finding(statement, to_claim(statement.text, attribution, ()), attribution, ()))
    return Checked(text, tuple(findings), library, draft=False)


def _verdict_row(row: ClaimRow, checked: Checked) -> VerdictRow:
    worst = min(checked.claims, key=lambda claim: (_WORST_FIRST.index(claim.verdict), claim.score))
    return VerdictRow(
        id=row.id, verdict=worst.verdict, score=worst.score, passage=worst.passage, reason=worst.reason
    )
