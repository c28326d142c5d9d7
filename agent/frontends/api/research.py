"""The four routes that research and wait."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from agent.frontends.api.bodies import ArticleBody, DraftBody, FailedResult, QuestionBody
from agent.frontends.api.errors import why_not
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.request import Request
from agent.result import USEFUL, Result
from agent.runs.admission import Caller
from agent.runs.service import Runs

router = APIRouter(tags=["Research"], responses={502: {"model": FailedResult}})
_RESULT: dict[str, Any] = {"response_model": Result}


@router.post("/api/research", **_RESULT)
async def research(body: QuestionBody, runs: ServerRuns, caller: KeyHolder) -> Response:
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


async def _answer(request: Request, runs: Runs, caller: Caller) -> Response:
    result = await runs.answer(runs.job_to_wait_for(request), caller)
    if result.status in USEFUL:
        return Response(result.model_dump_json(), media_type="application/json")
    return JSONResponse({"detail": why_not(result), **result.model_dump(mode="json")}, 502)
