"""MCP over streamable HTTP. It keeps no sessions, so any process can take any call."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import anyio
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import PARSE_ERROR, JSONRPCMessage
from pydantic import ValidationError
from starlette.types import Receive, Scope, Send

from agent.frontends.api.connection import replaying
from agent.frontends.mcp.server import build_server
from agent.frontends.mcp.tools import Tell, ToolContext
from agent.jobs.admission import Caller, Refused
from agent.jobs.service import Runs
from agent.schema.events import Event, Finished
from agent.schema.job import Job
from agent.schema.request import Request as ResearchRequest
from agent.schema.result import Result

_CANCEL_SECONDS = 10
_NOT_JSON_RPC = {"code": PARSE_ERROR, "message": "That is not one JSON-RPC 2.0 message."}
_MESSAGE = {
    "type": "object",
    "required": ["jsonrpc"],
    "properties": {
        "jsonrpc": {"const": "2.0"},
        "id": {"type": ["string", "integer"]},
        "method": {"type": "string"},
        "params": {"type": "object"},
    },
    "examples": [{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}],
}
_TRANSPORT_ERROR = {"content": {"application/json": {"schema": {"type": "object"}}}}
_ACCEPT = {"type": "string", "examples": ["application/json, text/event-stream"]}


@asynccontextmanager
async def _lifespan(api: FastAPI) -> AsyncIterator[None]:
    # Host and Origin have been checked by the server's own guards.
    api.state.mcp = StreamableHTTPSessionManager(build_server(_context_for), stateless=True)
    async with api.state.mcp.run():
        yield


router = APIRouter(tags=["MCP"], lifespan=_lifespan)


class _Handover(Response):
    """Lets the MCP transport answer."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope["app"].state.mcp.handle_request(scope, replaying(bytes(self.body), receive), send)


@router.post(
    "/api/mcp",
    response_class=Response,
    responses={
        200: {"description": "Progress, then the reply.", "content": {"text/event-stream": {}}},
        202: {"description": "A notification was taken."},
        **dict.fromkeys((400, 406, 415), _TRANSPORT_ERROR),
    },
    openapi_extra={
        "parameters": [{"name": "Accept", "in": "header", "required": True, "schema": _ACCEPT}],
        "requestBody": {"required": True, "content": {"application/json": {"schema": _MESSAGE}}},
    },
)
async def mcp(connection: Request) -> Response:
    """Tools to research, check, search and read, and to start and collect a long run, for any MCP client."""
    body = (await connection.body()).removeprefix(BOM_UTF8)
    try:
        # The transport's own parser answers 500 to deep nesting and to bytes that are not text.
        JSONRPCMessage.model_validate_json(body)
    except ValidationError:
        return JSONResponse({"jsonrpc": "2.0", "id": None, "error": _NOT_JSON_RPC}, 400)
    return _Handover(body)


@dataclass(frozen=True)
class _QueuedRuns:
    """The key's own runs, which go on when it hangs up."""

    runs: Runs
    caller: Caller

    async def start(self, request: ResearchRequest) -> str:
        with anyio.CancelScope(shield=True):
            run_id = await self.runs.submit(Job(request=request), self.caller)
        return run_id  # noqa: RET504 - a cancel scope can swallow the block

    async def events(self, run_id: str) -> AsyncIterator[Event]:
        async for _, event in self.runs.events(run_id, self.caller.owner):
            yield event

    async def cancel(self, run_id: str) -> None:
        await self.runs.cancel(run_id, self.caller.owner)


def _context_for(connection: Request, tell: Tell) -> ToolContext:
    runs: Runs = connection.app.state.server.runs
    caller = connection.scope["caller"]
    return ToolContext(
        runs.services.web, partial(_research, runs, caller, tell), _QueuedRuns(runs, caller), tell
    )


async def _research(runs: Runs, caller: Caller, tell: Tell, request: ResearchRequest) -> Result:
    with anyio.CancelScope(shield=True):
        run_id = await runs.submit(Job(request=request), caller)
    try:
        async for _, event in runs.events(run_id, caller.owner):
            if isinstance(event, Finished):
                return event.result
            await tell(event)
    except (asyncio.CancelledError, anyio.ClosedResourceError, anyio.BrokenResourceError):
        # The caller hung up.
        with anyio.move_on_after(_CANCEL_SECONDS, shield=True):
            await runs.abandon(run_id, caller.owner)
        raise
    raise Refused(404, "The run was deleted before it finished.")
