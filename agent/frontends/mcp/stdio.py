"""`groundwire mcp`: the tools over standard input and output, with no server or queue."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from mcp.server.stdio import stdio_server

from agent.effects import DirectJournal
from agent.events import Progress
from agent.frontends.mcp.server import Tell, build_server
from agent.frontends.mcp.tools import Desk
from agent.job import Job
from agent.request import Request
from agent.research import research
from agent.result import Result
from agent.services import Services


class _TellingJournal(DirectJournal):
    def __init__(self, tell: Tell) -> None:
        super().__init__()
        self._tell = tell

    async def publish(self, notes: Sequence[Progress]) -> None:
        for note in notes:
            await self._tell(note)


async def serve_stdio(services: Services) -> None:
    """Until standard input closes."""

    def desk_for(_: None, tell: Tell) -> Desk:
        async def research_here(request: Request) -> Result:
            # The caller is a model, so it may lower the operator's limits but not raise them.
            return (await research(Job(request=request), services, _TellingJournal(tell))).result

        return Desk(services.web, research_here)

    server = build_server(desk_for)
    async with stdio_server() as (incoming, outgoing):
        # The transport holds the real stdout now. A library's stray print would break the protocol.
        with redirect_stdout(sys.stderr):
            await server.run(incoming, outgoing, server.create_initialization_options())
