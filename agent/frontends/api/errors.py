"""Every failure of a route as one sentence, in the shape that the route's clients expect."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from agent.request import explain_invalid
from agent.runs.admission import Refused
from agent.settings import ConfigError
from agent.store.database import StorageError

_log = logging.getLogger("groundwire.api")


class Problem(BaseModel):
    detail: str


def error_reply(path: str, error: Exception) -> JSONResponse:
    refused = _as_refusal(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if refused.retry_after:
        headers["Retry-After"] = str(refused.retry_after)
    if refused.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return JSONResponse({"detail": str(refused)}, refused.status, headers)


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


def _as_refusal(error: Exception) -> Refused:
    match error:
        case Refused():
            return error
        case HTTPException():
            return Refused(error.status_code, error.detail)
        case RequestValidationError() | ValidationError():
            return Refused(422, explain_invalid(error.errors()))
        case ConfigError():
            return Refused(400, str(error))
        case StorageError():
            return Refused(503, "The server's database cannot be used just now. Try again shortly.", 30)
    _log.error("a request failed", exc_info=error)
    return Refused(500, "Something went wrong inside Groundwire. The log has the details.")
