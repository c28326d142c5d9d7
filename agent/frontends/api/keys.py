"""The key check, made before a route reads the body. With no key configured it fails closed."""

import asyncio
import hashlib
import hmac
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from agent import offload
from agent.frontends.api.connection import replaying
from agent.frontends.api.errors import TAVILY_PREFIX, error_reply
from agent.frontends.server.state import Server
from agent.jobs.admission import Caller, Refused
from agent.jobs.service import Runs
from agent.settings import Settings
from agent.store.database import StorageError

OPEN_PATHS = ("/api/health", "/api/docs", "/api/openapi.json")

_KEYED_BODY_BYTES = 100_000
_KEYED_BODY_SECONDS = 10


def key_holder(settings: Settings, offered: list[str]) -> Caller:
    if not settings.api_keys:
        raise Refused(503, "The routes are off until GROUNDWIRE_API_KEY is set.")
    known = [hashlib.sha256(key.get_secret_value().encode()).hexdigest() for key in settings.api_keys]
    given = [hashlib.sha256(key.strip().encode("latin-1", "replace")).hexdigest() for key in offered]
    # Digests have one length, and every pair is compared, so the time taken tells nothing.
    matches = [digest for digest in known for attempt in given if hmac.compare_digest(digest, attempt)]
    if not matches:
        raise Refused(401, "The API key is missing or wrong. Send it as X-API-Key or as a Bearer token.")
    owner = f"key:{matches[0][:24]}"
    return Caller(owner=owner, subject=owner)


class KeyGuard:
    def __init__(self, app: ASGIApp, server: Server) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].rstrip("/") not in OPEN_PATHS:
            try:
                scope["caller"], receive = await self._identify(scope, receive)
                offload.caller.set(scope["caller"].owner)
                await self._server.runs.count_request(scope["caller"])
            except (Refused, StorageError) as error:
                return await error_reply(scope["path"], error)(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _identify(self, scope: Scope, receive: Receive) -> tuple[Caller, Receive]:
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        # Both are tried: a private Space takes the Authorization header for its own token.
        offered = [headers.get("x-api-key", ""), token if scheme.lower() == "bearer" else ""]
        try:
            return key_holder(self._server.settings, offered), receive
        except Refused as refused:
            if refused.status != 401 or not scope["path"].startswith(TAVILY_PREFIX):
                raise
        body = await _short_body(Request(scope, receive))
        return key_holder(self._server.settings, [_key_in(body)]), replaying(body, receive)


class _KeyedBody(BaseModel):
    """Where older Tavily clients put the key."""

    api_key: str


async def _short_body(request: Request) -> bytes:
    """Empty if it is long or slow, since its sender is still a stranger."""
    body = bytearray()
    with suppress(TimeoutError, ClientDisconnect):
        async with asyncio.timeout(_KEYED_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > _KEYED_BODY_BYTES:
                    return b""
        return bytes(body)
    return b""


def _key_in(body: bytes) -> str:
    try:
        key = _KeyedBody.model_validate_json(body.removeprefix(BOM_UTF8)).api_key
    except ValidationError:
        return ""
    # As a header would have carried it.
    return key.encode().decode("latin-1")


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _runs(request: Request) -> Runs:
    server: Server = request.app.state.server
    return server.runs


KeyHolder = Annotated[Caller, Depends(_caller)]
ServerRuns = Annotated[Runs, Depends(_runs)]
