"""The routes as an app of their own, so that their OpenAPI page lists nothing of Chainlit's."""

from functools import cache
from typing import Any, Literal

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from agent.frontends.api import answers, instruments, mcp, openai, reviews, runs, tavily
from agent.frontends.api.docs_page import docs_page
from agent.frontends.api.errors import OpenAIProblem, Problem, TavilyProblem, install_error_replies
from agent.frontends.api.keys import KeyGuard
from agent.frontends.api.openapi import describe, problems
from agent.frontends.server.state import Server
from agent.version import VERSION

_REFUSALS = (401, 413, 429, 503)


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str = VERSION


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return self.openapi_schema or describe(super().openapi())


def build_api(server: Server) -> FastAPI:
    api = _Api(
        title="Groundwire",
        version=VERSION,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.server = server
    api.add_middleware(KeyGuard, server=server)
    install_error_replies(api)
    for router in (answers.router, instruments.router, runs.router, reviews.router):
        api.include_router(router, responses=problems(Problem, 400, 422, *_REFUSALS))
    api.include_router(tavily.router, responses=problems(TavilyProblem, 400, 502, *_REFUSALS))
    api.include_router(openai.router, responses=problems(OpenAIProblem, 400, 404, 502, *_REFUSALS))
    api.include_router(mcp.router, responses=problems(Problem, *_REFUSALS))
    page = cache(lambda: docs_page(api.openapi()))

    @api.get("/api/health", tags=["Server"])
    async def health() -> Health:
        """Answers while the server is up. Needs no key."""
        return Health()

    @api.get("/api/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        return HTMLResponse(page())

    return api
