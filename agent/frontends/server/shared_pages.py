"""The pages behind share links. Their token is the only key."""

import re

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from agent.frontends.server.state import Server
from agent.review.service import SHARED_PREFIX
from agent.store.database import StorageError
from agent.store.shares import ShareStore

_TOKEN = re.compile(r"[A-Za-z0-9_-]{1,100}")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow, noarchive",
    # A revoked page must not live on in a cache.
    "Cache-Control": "no-store",
}


def shared_route(server: Server) -> Route:
    async def show(request: Request) -> Response:
        token, store = request.path_params["token"].rstrip("/"), ShareStore(server.runs.services.database)
        try:
            page = await store.page(token) if _TOKEN.fullmatch(token) else None
        except StorageError:
            return PlainTextResponse("This page cannot be shown just now. Try again shortly.", 503, _HEADERS)
        if page is None:
            message = "This link is incomplete or was revoked, or its answer was deleted. Ask for a new one."
            return PlainTextResponse(message, 404, _HEADERS)
        return HTMLResponse(page, headers=_HEADERS)

    return Route(SHARED_PREFIX + "{token:path}", show, include_in_schema=False)
