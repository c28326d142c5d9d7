"""MCP over streamable HTTP. It keeps no sessions, so any process can take any call."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import anyio
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import PARSE_ERROR, JSONRPCMessage
from pydantic import ValidationError
from starlette.types import Receive, Scope, Send

from agent.events import Finished
from agent.frontends.api.connection import replaying
from agent.frontends.mcp.server import Tell, build_server
from agent.frontends.mcp.tools import Desk
from agent.job import Job
from agent.request import Request as ResearchRequest
from agent.result import Result
from agent.runs.admission import Caller, Refused
from agent.runs.service import Runs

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
    api.state.mcp = StreamableHTTPSessionManager(build_server(_desk_for), stateless=True)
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
    """The tools `research`, `quick_answer`, `check`, `search` and `read`, for any MCP client."""
    body = (await connection.body()).removeprefix(BOM_UTF8)
    try:
        # The transport's own parser answers 500 to deep nesting and to bytes that are not text.
        JSONRPCMessage.model_validate_json(body)
    except ValidationError:
        return JSONResponse({"jsonrpc": "2.0", "id": None, "error": _NOT_JSON_RPC}, 400)
    return _Handover(body)


def _desk_for(connection: Request, tell: Tell) -> Desk:
    runs: Runs = connection.app.state.server.runs
    return Desk(runs.services.web, partial(_research, runs, connection.scope["caller"], tell))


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
            await runs.cancel(run_id, caller.owner)
        raise
    raise Refused(404, "The run was deleted before it finished.")
