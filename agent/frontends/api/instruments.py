"""The reader and the checker, each on its own."""

import re

from fastapi import APIRouter
from pydantic import BaseModel, Field, field_validator

from agent.frontends.api.bodies import example
from agent.frontends.api.errors import Problem
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.grounding.rows import ClaimRow, VerdictRow
from agent.jobs.admission import Refused
from agent.research.reader import Reading, reading_of
from agent.schema.request import Question, Url
from tools.types import Failure

_MAX_ROWS = 1000
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_FAILURE_STATUS = {"invalid": 400, "refused": 400, "too_large": 422, "unreadable": 422}

router = APIRouter(tags=["Reader and checker"])


class ReadBody(BaseModel):
    model_config = example(url="https://example.org/report", query="yearly visitors", max_chars=3000)

    url: Url
    query: Question | None = Field(None, description="Keep only the passages that bear on this.")
    max_chars: int | None = Field(None, ge=1, le=10_000_000, description="With a query, 3,000 by default.")


class ClaimRows(BaseModel):
    model_config = example(
        claims=[{"id": "1", "claim": "It is 330 m tall.", "evidence": ["It stands 330 m."]}]
    )

    claims: list[ClaimRow] = Field(max_length=_MAX_ROWS)

    @field_validator("claims")
    @classmethod
    def _can_be_sent_back(cls, rows: list[ClaimRow]) -> list[ClaimRow]:
        """Ids and passages are returned verbatim, and JSON can spell what UTF-8 cannot."""
        if any(_LONE_SURROGATE.search(text) for row in rows for text in (str(row.id), *row.evidence)):
            raise ValueError("must not hold half of a surrogate pair")
        return rows


class VerdictRows(BaseModel):
    claims: list[VerdictRow]
    warnings: list[str] = Field([], description="Why some claims went unjudged, if any did.")


@router.post("/api/read", responses={502: {"model": Problem}})
async def read(body: ReadBody, runs: ServerRuns) -> Reading:
    """The text of a page or PDF."""
    page = await runs.services.web.read(body.url)
    if isinstance(page, Failure):
        raise Refused(_FAILURE_STATUS.get(page.cause, 502), page.message)
    return await reading_of(page, body.query, body.max_chars)


@router.post("/api/verify")
async def verify(body: ClaimRows, runs: ServerRuns, caller: KeyHolder) -> VerdictRows:
    """A verdict for each claim, against the evidence given with it."""
    verdicts, warnings = await runs.verify(body.claims, caller)
    return VerdictRows(claims=verdicts, warnings=warnings)
