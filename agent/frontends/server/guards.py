"""What every request passes first: Host and Origin checks, size limits, and a content policy."""

import ipaddress
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.frontends.api.errors import error_reply
from agent.frontends.server.state import Server
from agent.jobs.admission import Refused

MAX_BODY_BYTES = 2_000_000
MAX_UPLOAD_BYTES = 20 * 1024 * 1024
_LARGER_BODIES = {"/project/file": MAX_UPLOAD_BYTES + 100_000, "/api/verify": 10_000_000}
_CONTAINER_HOSTS = ("host.docker.internal", "host.containers.internal")

# Chainlit renders Markdown images without a click, so a remote one could carry the chat away in its address.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; base-uri 'self'; form-action 'self'"
_LOCAL_FRAMES = "; frame-ancestors 'self' http://localhost:* http://127.0.0.1:*"


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def client_address(scope: Scope, trusted_proxies: int) -> str:
    """Each proxy appends its peer to X-Forwarded-For; whatever stands before their entries can be forged."""
    peer = (scope.get("client") or ("",))[0]
    forwarded = ",".join(Headers(scope=scope).getlist("x-forwarded-for")).split(",")
    chain = [*filter(None, map(str.strip, forwarded)), peer]
    named = chain[-1 - trusted_proxies] if trusted_proxies < len(chain) else peer
    try:
        # Some proxies add the client's port.
        address = ipaddress.ip_address(named.partition(":")[0] if named.count(":") == 1 else named)
    except ValueError:
        return str(peer)
    address = getattr(address, "ipv4_mapped", None) or address
    # One IPv6 customer holds a whole /64.
    return str(
        ipaddress.ip_network((int(address), 64), strict=False)
        if address.version == 6 and int(address) >> 64
        else address
    )


class Guards:
    def __init__(self, app: ASGIApp, server: Server) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = _LARGER_BODIES.get(scope["path"], MAX_BODY_BYTES)
        declared = headers.get("content-length", "")
        if foreign := self._foreign(scope, headers):
            return await _refuse(403, foreign)(scope, receive, send)
        if declared.isdecimal() and int(declared) > limit:
            return await _refuse(413, _too_large(limit))(scope, receive, send)
        if not self._server.public:
            # Compressing the chat's script takes longer than sending it over loopback does.
            del MutableHeaders(scope=scope)["accept-encoding"]
        return await self._app(scope, _capped(receive, limit), self._with_policy(send))

    def _foreign(self, scope: Scope, headers: Headers) -> str | None:
        host, allowed = headers.get("host", "").lower(), self._server.settings.allowed_hosts
        try:
            name, origin = urlsplit(f"//{host}").hostname or "", urlsplit(headers.get("origin", "").lower())
        except ValueError:
            return "The Host or Origin header is malformed."
        # A container's name for its host. Only for the keyed routes, as a network's DNS could serve it.
        is_local = is_loopback(name) or (name in _CONTAINER_HOSTS and scope["path"].startswith("/api/"))
        # A page can point its own name at 127.0.0.1, and the browser then treats us as that site.
        # The peer is checked too, in case a launcher that we cannot see listens beyond loopback.
        if not self._server.public and not (is_local and is_loopback(client_address(scope, 0))):
            return "This server answers only as localhost. Behind a proxy, set GROUNDWIRE_ALLOWED_HOSTS."
        if allowed and name not in allowed and not is_local:
            return "That host name is not in GROUNDWIRE_ALLOWED_HOSTS."
        if "origin" in headers and origin.netloc != host and origin.hostname not in allowed:
            return "Requests from other websites are refused."
        return None

    def _with_policy(self, send: Send) -> Send:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                headers = MutableHeaders(scope=message)
                # A shared page brings stricter ones.
                policy = _POLICY + ("" if self._server.public else _LOCAL_FRAMES)
                headers.setdefault("Content-Security-Policy", policy)
                headers["X-Content-Type-Options"] = "nosniff"
                headers.setdefault("Referrer-Policy", "same-origin")
            await send(message)

        return send_with_policy


def _too_large(limit: int) -> str:
    if limit > MAX_UPLOAD_BYTES:
        return "The file is larger than the limit of 20 MB. Attach a part of it."
    return f"The request is larger than the limit of {limit // 1_000_000} MB."


def _refuse(status: int, detail: str) -> Callable[[Scope, Receive, Send], Awaitable[None]]:
    async def reply(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await error_reply(scope["path"], Refused(status, detail))(scope, receive, send)

    return reply


def _capped(receive: Receive, limit: int) -> Receive:
    """For bodies that declare no length."""
    received = 0

    async def receive_capped() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return receive_capped
