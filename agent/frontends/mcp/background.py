"""Runs that outlive the call that started them, for clients that cannot wait minutes."""

from collections.abc import AsyncIterator
from typing import Protocol

from agent.schema.events import Event
from agent.schema.request import Request


class Background(Protocol):
    """The transport decides whose runs these are and where they run."""

    async def start(self, request: Request) -> str:
        """The run's id, as soon as it is admitted."""

    def events(self, run_id: str) -> AsyncIterator[Event]:
        """From the first, ending with the result; none if the caller has no such run."""

    async def cancel(self, run_id: str) -> None: ...
