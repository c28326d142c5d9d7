"""The routes as an app of their own, so that their OpenAPI page lists nothing of Chainlit's."""

from typing import Literal

from fastapi import FastAPI
from pydantic import BaseModel

from agent.frontends.api import instruments, research, runs
from agent.frontends.api.errors import Problem, install_error_replies
from agent.frontends.api.keys import KeyGuard
from agent.frontends.server.state import Server
from agent.version import VERSION


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str = VERSION


def build_api(server: Server) -> FastAPI:
    api = FastAPI(
        title="Groundwire", version=VERSION, openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )
    api.state.server = server
    api.add_middleware(KeyGuard, server=server)
    install_error_replies(api)

    @api.get("/api/health", tags=["Server"])
    async def health() -> Health:
        """Answers while the server is up. Needs no key."""
        return Health()

    for router in (research.router, instruments.router, runs.router):
        api.include_router(
            router, responses={status: {"model": Problem} for status in (400, 401, 413, 422, 429, 503)}
        )
    return api
