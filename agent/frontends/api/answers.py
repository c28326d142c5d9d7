"""The routes that research and wait."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from agent.frontends.api.bodies import (
    ArticleBody,
    AskBody,
    DeepBody,
    DraftBody,
    FailedResult,
    PlanBody,
    QuestionBody,
)
from agent.frontends.api.errors import Problem, why_not
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.frontends.api.runs import followed
from agent.jobs.admission import Caller
from agent.jobs.planning import plan
from agent.jobs.service import Runs
from agent.schema.job import Job
from agent.schema.outline import Plan
from agent.schema.request import Request
from agent.schema.result import USEFUL, Result

router = APIRouter(tags=["Research"], responses={502: {"model": FailedResult}})
_RESULT: dict[str, Any] = {"response_model": Result}


@router.post("/api/research", **_RESULT)
async def research(body: AskBody, runs: ServerRuns, caller: KeyHolder) -> Response:
    """A full write-up, each claim with its source."""
    return await _answer(body.request("ask"), runs, caller)


@router.post("/api/concise", **_RESULT)
async def concise(body: QuestionBody, runs: ServerRuns, caller: KeyHolder) -> Response:
    """A short answer, with its category."""
    return await _answer(body.request("quick"), runs, caller)


@router.post("/api/article", **_RESULT)
async def article(body: ArticleBody, runs: ServerRuns, caller: KeyHolder) -> Response:
    """Findings that fill an article's gaps and, by default, a new article in Hindi."""
    return await _answer(body.request(), runs, caller)


@router.post("/api/check", **_RESULT)
async def check(body: DraftBody, runs: ServerRuns, caller: KeyHolder) -> Response:
    """A verdict for each claim of a draft."""
    return await _answer(body.request(), runs, caller)


@router.post("/api/deep", **_RESULT)
async def deep(body: DeepBody, runs: ServerRuns, caller: KeyHolder) -> Response:
    """A long report. It can take 15 minutes, so consider `/api/runs` if your client will not wait."""
    return await _answer(body.request("deep"), runs, caller, await followed(body.follows, runs, caller))


@router.post("/api/plan", responses={502: {"model": Problem}})
async def plan_report(body: PlanBody, runs: ServerRuns, caller: KeyHolder) -> Plan:
    """The outline of a deep report, to edit before any research is paid for."""
    job = Job(request=body.request("deep"), follows=await followed(body.follows, runs, caller))
    return await plan(runs, job, caller)


async def _answer(request: Request, runs: Runs, caller: Caller, follows: str | None = None) -> Response:
    result = await runs.answer(runs.job_to_wait_for(request).model_copy(update={"follows": follows}), caller)
    if result.status in USEFUL:
        return Response(result.model_dump_json(), media_type="application/json")
    return JSONResponse({"detail": why_not(result), **result.model_dump(mode="json")}, 502)
