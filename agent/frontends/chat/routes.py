"""The chat's own HTTP routes. They know people by their cookie, never by an API key."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from agent import offload
from agent.frontends.api.errors import error_reply
from agent.frontends.chat.desk_routes import DeskRoutes
from agent.frontends.chat.identity import caller_for, signed_in
from agent.frontends.chat.page import wording
from agent.frontends.chat.uploads import receive_upload
from agent.frontends.server.state import Server
from agent.jobs.admission import Caller, Refused
from agent.store.database import StorageError

# Features of Chainlit's that this chat does not have.
_CLOSED = (
    "/feedback",
    "/mcp",
    "/project/action",
    "/project/element",
    "/project/file/{id}",
    "/project/share/{id}",
    "/project/thread/share",
)


def chat_routes(server: Server) -> list[Route]:
    def for_people(
        handle: Callable[[Request, Caller], Awaitable[Response]],
    ) -> Callable[..., Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if (user := signed_in(request.headers)) is None:
                return JSONResponse({"detail": "Log in first."}, 401)
            caller = caller_for(user, request.scope, server.settings)
            offload.caller.set(caller.subject)
            try:
                with suppress(StorageError):
                    await server.runs.count_request(caller)
                return await handle(request, caller)
            except (Refused, StorageError) as error:
                return error_reply(request.scope["path"], error)

        return endpoint

    async def upload(request: Request, caller: Caller) -> Response:
        return JSONResponse(await receive_upload(request, caller, server.settings))

    async def translations(_: Request) -> Response:
        return JSONResponse({"translation": wording()})

    return [
        *(
            Route(path, for_people(handle), methods=[method])
            for method, path, handle in DeskRoutes(server).table
        ),
        Route("/project/file", for_people(upload), methods=["POST"]),
        Route("/set-session-cookie", _nothing_to_do, methods=["POST"]),
        Route("/project/translations", translations),
        *(Route(path, _not_found, methods=["GET", "POST", "PUT", "DELETE"]) for path in _CLOSED),
    ]


async def _nothing_to_do(_: Request) -> Response:
    """The page asks for a cookie that nothing here reads."""
    return JSONResponse({})


async def _not_found(_: Request) -> Response:
    return JSONResponse({"detail": "Not found."}, 404)
