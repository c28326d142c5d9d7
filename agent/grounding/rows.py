"""Checks claims that come with their own evidence, as `groundwire verify` and its route take them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import Annotated, Literal

from pydantic import BaseModel, Field, field_validator

from agent.grounding.cases import Case, Examination, Setting
from agent.grounding.claims.cleaning import clean
from agent.grounding.claims.statement import Statement
from agent.grounding.claims.statements import statements
from agent.grounding.rules.assertion import Assertion
from agent.grounding.rules.signals import Inquiry
from agent.grounding.sources.library import Library
from agent.grounding.sources.source import Source
from agent.grounding.values.language import language_of
from agent.grounding.verdict import decide, scored
from agent.schema.evidence import Evidence
from agent.schema.result import Verdict
from tools.types import Document

MAX_CLAIM_CHARS = 10_000
MAX_PASSAGES = 200
MAX_EVIDENCE_CHARS = 2_000_000
_WORST_FIRST: tuple[Verdict, ...] = (
    "contradicted",
    "unsupported",
    "unchecked",
    "weak",
    "derived",
    "supported",
    "analysis",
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
    checked_by: Literal["rules", "nli", "model"]


def examine_rows(rows: Sequence[ClaimRow], today: date) -> tuple[Examination, list[int]]:
    """The rules' findings, and how many cases each row made. Equal evidence is one document."""
    sources: dict[str, Source] = {}
    cases, counts = [], []
    for row in rows:
        found = inquiries(row, today, sources)
        cases += [
            Case(
                each.assertion.statement,
                replace(each.signals(), has_new_value=bool(each.assertion.values)),
                is_confined=True,
            )
            for each in found
        ]
        counts.append(len(found))
    evidence = Evidence(documents=[source.document for source in sources.values()])
    return Examination("", Setting(today), evidence, tuple(cases)), counts


def inquiries(row: ClaimRow, today: date, sources: dict[str, Source]) -> list[Inquiry]:
    """All of the row's evidence is taken as cited. Texts that are new to `sources` are added to it."""
    for text in row.evidence:
        document = Document(url="doc://", text=text, fetched_at=datetime.combine(today, time(), UTC))
        sources.setdefault(text, Source(document, len(sources)))
    library = Library(sources[text] for text in dict.fromkeys(row.evidence))
    text = clean(row.claim, lambda url: None, draft=False)
    # The caller says that this is a claim, even if it looks like a byline or a question.
    found = statements(text) or [Statement(" ".join(text.split()), 0, len(text), len(text))]
    language = language_of(text, library.sources[0].language if library.sources else "en")
    return [Inquiry(Assertion(each, language), library, Setting(today), library.sources) for each in found]


def verdict_rows(
    ids: Sequence[str | int], examination: Examination, counts: Sequence[int]
) -> list[VerdictRow]:
    """A row of several sentences gets the worst of their verdicts."""
    cases, rows = iter(examination.cases), []
    for row_id, count in zip(ids, counts, strict=True):
        found = [_verdict_row(row_id, next(cases), examination) for _ in range(count)]
        rows.append(min(found, key=lambda row: (_WORST_FIRST.index(row.verdict), row.score)))
    return rows


def _verdict_row(row_id: str | int, case: Case, examination: Examination) -> VerdictRow:
    decision = decide(case, examination)
    return VerdictRow(
        id=row_id,
        verdict=decision.verdict,
        score=scored(case, decision),
        passage=examination.quoted(decision.evidence[0]) if decision.evidence else None,
        reason=decision.reason,
        checked_by=decision.by,
    )
