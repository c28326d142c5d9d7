"""Every failure of a route as one sentence, in the shape that the route's clients expect."""

import logging
from typing import Literal

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from agent.jobs.admission import Refused
from agent.schema.request import explain_invalid
from agent.schema.result import Result
from agent.settings import ConfigError
from agent.store.database import Damaged, StorageError

TAVILY_PREFIX = "/api/tavily/"
OPENAI_PREFIX = "/api/v1/"

_OPENAI_CODES = {401: "invalid_api_key", 404: "not_found", 429: "rate_limit_exceeded"}

_log = logging.getLogger("groundwire.api")


class Problem(BaseModel):
    detail: str


class TavilyDetail(BaseModel):
    error: str


class TavilyProblem(BaseModel):
    detail: TavilyDetail


class OpenAIError(BaseModel):
    message: str
    type: Literal["invalid_request_error", "rate_limit_error", "server_error"]
    param: None = None
    code: str | None


class OpenAIProblem(BaseModel):
    error: OpenAIError


def openai_problem(refused: Refused) -> OpenAIProblem:
    status = refused.status
    kind = (
        "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
    )
    error = {"message": str(refused), "type": kind, "code": _OPENAI_CODES.get(status)}
    return OpenAIProblem.model_validate({"error": error})


def why_not(result: Result) -> str:
    """The cause of a run that produced nothing useful."""
    return result.report.partition("\n")[0]


def error_reply(path: str, error: Exception) -> JSONResponse:
    refused = as_refusal(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if refused.retry_after:
        headers["Retry-After"] = str(refused.retry_after)
    if refused.run_id:
        headers["Location"] = f"/api/runs/{refused.run_id}"
    if refused.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    # Neither vendor's clients know 422.
    vendor_status = 400 if refused.status == 422 else refused.status
    if path.startswith(TAVILY_PREFIX):
        return JSONResponse({"detail": {"error": str(refused)}}, vendor_status, headers)
    if path.startswith(OPENAI_PREFIX):
        if refused.status == 502 or refused.run_id:
            # The client would otherwise repeat the run twice, and each time it is paid for.
            headers["X-Should-Retry"] = "false"
        return JSONResponse(openai_problem(refused).model_dump(), vendor_status, headers)
    paused = {"id": refused.run_id} if refused.run_id else {}
    return JSONResponse({"detail": str(refused), **paused}, refused.status, headers)


def install_error_replies(api: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        return error_reply(request.scope["path"], error)

    for kind in (
        Refused,
        ConfigError,
        StorageError,
        HTTPException,
        RequestValidationError,
        ValidationError,
        Exception,
    ):
        api.add_exception_handler(kind, handle)


def as_refusal(error: Exception) -> Refused:
    match error:
        case Refused():
            return error
        case HTTPException():
            return Refused(error.status_code, error.detail)
        case RequestValidationError(body=bytes()):
            return Refused(422, "Send the body as JSON, with the header Content-Type: application/json.")
        case RequestValidationError() | ValidationError():
            return Refused(422, explain_invalid(error.errors()))
        case ConfigError():
            return Refused(400, str(error))
        case Damaged():
            return Refused(409, str(error))
        case StorageError():
            return Refused(503, "The server's database cannot be used just now. Try again shortly.", 30)
    _log.error("a request failed", exc_info=error)
    return Refused(500, "Something went wrong inside Groundwire. The log has the details.")
