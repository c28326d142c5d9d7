"""The cookies that tell people apart, made to work on plain HTTP and inside another site's frame."""

import re
import secrets
import time
from functools import partial

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.frontends.api.errors import error_reply
from agent.frontends.chainlit_adapter import AUTH_COOKIE, create_jwt
from agent.frontends.chat.identity import address_of, asks_for_login, visitor
from agent.frontends.chat.logouts import are_logged_in, log_out
from agent.frontends.server.guards import is_loopback
from agent.frontends.server.state import Server
from agent.store.database import StorageError
from agent.store.limits import count_request

LOGINS_A_MINUTE = 10

_COOKIE = "groundwire_visitor"
_COOKIE_VALUE = re.compile(r"[0-9a-f]{48}")
# The longest that browsers allow. Each visit renews it.
_COOKIE_SECONDS = 400 * 86_400
_SITE_ATTRIBUTES = re.compile(r";\s*(samesite=\w+|secure)(?=;|$)", re.IGNORECASE)
# The same for everyone, with the seconds that a browser may keep them. Assets are named by their content.
_STATIC = {"assets": 365 * 86_400, "public": 300, "avatars": 300, "logo": 300, "favicon": 300}


class Visitors:
    """Decides which token, if any, Chainlit gets to see."""

    def __init__(self, app: ASGIApp, server: Server) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"].startswith("/api/"):
            return await self._app(scope, receive, send)
        if seconds := _STATIC.get(scope["path"][1:].partition("/")[0]):
            _replace_token(scope, None)
            return await self._app(scope, receive, partial(_send_static, send, seconds))
        settings, cookies = self._server.settings, HTTPConnection(scope).cookies
        to_set = None
        if asks_for_login(settings):
            if scope["path"] == "/login" and scope.get("method") == "POST" and not await self._may_try(scope):
                wait = {"Retry-After": str(60 - int(time.time() % 60))}
                reply = JSONResponse({"detail": "Too many attempts. Wait a minute."}, 429, wait)
                return await reply(scope, receive, send)
            try:
                if scope["path"] == "/logout" and scope.get("method") == "POST":
                    await log_out(self._server, scope)
                elif not all(await are_logged_in(self._server, [scope])):
                    _replace_token(scope, None)
            except StorageError as error:
                if scope["type"] == "http":
                    return await error_reply(scope["path"], error)(scope, receive, send)
                _replace_token(scope, None)
        else:
            # Signing in on every request needs no login page, no stored user and no lasting secret.
            known = _COOKIE_VALUE.fullmatch(cookies.get(_COOKIE, ""))
            value = known[0] if known else secrets.token_hex(24)
            _replace_token(scope, create_jwt(visitor(value)))
            if not known or "text/html" in Headers(scope=scope).get("accept", ""):
                to_set = f"{_COOKIE}={value}; Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly"
        return await self._app(scope, receive, partial(_send, send, to_set, self._site_attributes(scope)))

    async def _may_try(self, scope: Scope) -> bool:
        subject = f"logins from {address_of(scope, self._server.settings)}"
        try:
            tries = await self._server.runs.services.database.write(partial(count_request, subject=subject))
        except StorageError:
            return not self._server.public
        return tries <= LOGINS_A_MINUTE

    def _site_attributes(self, scope: Scope) -> str:
        """A frame on another site keeps only partitioned cookies, which browsers refuse over plain HTTP."""
        request = HTTPConnection(scope)
        proxied = request.headers.get("x-forwarded-proto", "").lower().startswith("https")
        # Chromium and Firefox make an exception for loopback. Safari does not, so only a frame relies on it.
        is_framed = request.headers.get("sec-fetch-dest") == "iframe"
        secure = proxied or request.url.is_secure or (is_framed and is_loopback(request.url.hostname or ""))
        return "; SameSite=None; Secure; Partitioned" if secure and self._server.public else "; SameSite=Lax"


def _replace_token(scope: Scope, token: str | None) -> None:
    headers = MutableHeaders(scope=scope)
    pairs = [pair.strip() for pair in ";".join(headers.getlist("cookie")).split(";")]
    kept = [pair for pair in pairs if pair and not pair.startswith(AUTH_COOKIE)]
    headers["cookie"] = "; ".join([*kept, f"{AUTH_COOKIE}={token}"] if token else kept)
    # Chainlit would take a token from here too.
    del headers["authorization"]


async def _send_static(send: Send, seconds: int, message: Message) -> None:
    if message.get("status") == 200:
        MutableHeaders(scope=message)["Cache-Control"] = f"max-age={seconds}"
    await send(message)


async def _send(send: Send, to_set: str | None, attributes: str, message: Message) -> None:
    if message["type"] == "http.response.start":
        headers = MutableHeaders(scope=message)
        cookies = [*headers.getlist("set-cookie"), *filter(None, [to_set])]
        del headers["set-cookie"]
        for cookie in cookies:
            headers.append("set-cookie", _SITE_ATTRIBUTES.sub("", cookie) + attributes)
        # A shared cache must not hand one person's reply, or cookie, to the next.
        headers["Cache-Control"] = "no-store"
    await send(message)
