"""Putting the chat, the routes and the guards on Chainlit's own app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from chainlit.config import config
from chainlit.server import app
from fastapi import FastAPI
from starlette.routing import Route

from agent.frontends.api.app import build_api
from agent.frontends.chat.setup import chat_lifespan, install_chat
from agent.frontends.server.environment import distrust_forwarded_headers
from agent.frontends.server.guards import Guards, is_loopback
from agent.frontends.server.sockets import guard_sockets
from agent.frontends.server.state import Server
from agent.llm.endpoint import endpoint_for
from agent.runs.lifecycle import open_runs
from agent.runs.schedule import server_plan
from agent.settings import Settings

_CHAINLIT_OWN_DOCS = ("/docs", "/redoc", "/openapi.json", "/docs/oauth2-redirect")


def assemble(settings: Settings) -> FastAPI:
    """Call once, with `chainlit.config.config.run.host` set to the address that will be listened on.

    Raises ConfigError now for what would otherwise fail during start-up, with a traceback.
    """
    endpoint_for(settings)
    server_plan(settings)
    server = Server(settings, public=bool(settings.allowed_hosts) or not is_loopback(config.run.host))
    distrust_forwarded_headers()
    api = build_api(server)
    install_chat(app, server)
    guard_sockets()
    routes = app.router.routes
    routes[:] = [route for route in routes if getattr(route, "path", "") not in _CHAINLIT_OWN_DOCS]
    # First, since Chainlit's catch-all would answer any GET with the chat's page.
    routes.insert(0, Route("/api/{rest:path}", api, include_in_schema=False))
    app.add_middleware(Guards, server=server)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with (
            open_runs(settings, public=server.public) as server.runs,
            api.router.lifespan_context(api),
            chat_lifespan(server),
        ):
            yield

    # Chainlit's own lifespan hides start-up errors, and ends the process with status 0 whatever happened.
    app.router.lifespan_context = lifespan
    return app
