"""`groundwire mcp`: the tools over standard input and output, with no server or queue."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from mcp.server.stdio import stdio_server

from agent.frontends.mcp.local_runs import LocalRuns
from agent.frontends.mcp.server import build_server
from agent.frontends.mcp.tools import Tell, ToolContext
from agent.research.pipeline import research
from agent.research.services import Services
from agent.research.steps import DirectJournal
from agent.schema.events import Progress
from agent.schema.job import Job
from agent.schema.request import Request
from agent.schema.result import Result


class _TellingJournal(DirectJournal):
    def __init__(self, tell: Tell) -> None:
        super().__init__()
        self._tell = tell

    async def publish(self, notes: Sequence[Progress]) -> None:
        for note in notes:
            await self._tell(note)


async def serve_stdio(services: Services) -> None:
    """Until standard input closes."""
    background = LocalRuns(services)

    def context_for(_: None, tell: Tell) -> ToolContext:
        async def research_here(request: Request) -> Result:
            # The caller is a model, so it may lower the operator's limits but not raise them.
            return (await research(Job(request=request), services, _TellingJournal(tell))).result

        return ToolContext(services.web, research_here, background, tell)

    server = build_server(context_for)
    async with stdio_server() as (incoming, outgoing):
        # The transport holds the real stdout now. A library's stray print would break the protocol.
        with redirect_stdout(sys.stderr):
            try:
                await server.run(incoming, outgoing, server.create_initialization_options())
            finally:
                await background.close()
