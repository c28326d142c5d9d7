"""Putting the chat, the routes and the guards on Chainlit's own app."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.routing import Route

from agent import offload
from agent.frontends.api.app import build_api
from agent.frontends.chainlit_adapter import app, listening_host
from agent.frontends.chat.setup import chat_lifespan, install_chat
from agent.frontends.server.environment import distrust_forwarded_headers
from agent.frontends.server.guards import Guards, is_loopback
from agent.frontends.server.hangups import Hangups
from agent.frontends.server.process import claim_data_folder, pause_on_signals
from agent.frontends.server.shared_pages import shared_route
from agent.frontends.server.sockets import guard_sockets
from agent.frontends.server.state import Server
from agent.jobs.lifecycle import open_runs
from agent.jobs.schedule import server_plan
from agent.llm.endpoint import endpoint_for
from agent.settings import Settings

_CHAINLIT_OWN_DOCS = ("/docs", "/redoc", "/openapi.json", "/docs/oauth2-redirect")


def assemble(settings: Settings) -> FastAPI:
    """Call once, after Chainlit has been told the address that will be listened on.

    Raises ConfigError now for what would otherwise fail during start-up, with a traceback.
    """
    endpoint_for(settings)
    server_plan(settings)
    claim_data_folder(settings)
    server = Server(settings, public=bool(settings.allowed_hosts) or not is_loopback(listening_host()))
    distrust_forwarded_headers()
    api = build_api(server)
    install_chat(app, server)
    guard_sockets()
    routes = app.router.routes
    routes[:] = [route for route in routes if getattr(route, "path", "") not in _CHAINLIT_OWN_DOCS]
    # First, since Chainlit's catch-all would answer any GET with the chat's page.
    routes.insert(0, Route("/api/{rest:path}", api, include_in_schema=False))
    routes.insert(1, shared_route(server))
    app.add_middleware(Guards, server=server)
    app.add_middleware(Hangups, server=server)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        pause_on_signals(server)
        async with (
            open_runs(settings, public=server.public) as server.runs,
            api.router.lifespan_context(api),
            chat_lifespan(server),
        ):
            offload.warm_up("agent.grounding.preload", "agent.frontends.chat.desk_view")
            # What exists by now lasts as long as the process, so the collector need not search it again.
            gc.freeze()
            yield

    # Chainlit's own lifespan hides start-up errors, and ends the process with status 0 whatever happened.
    app.router.lifespan_context = lifespan
    return app
