"""Watching a reply arrive, for the paragraphs that it has finished."""

import asyncio
from collections.abc import Sequence

from agent.annotations.paragraphs import extends, finished_part
from agent.llm.dialect import prose_in
from tools.types import Value

# Looking after every token would cost more than it gains, and a reply that comes whole is checked once.
_PAUSE_SECONDS = 0.1


class More(Value):
    """It is recorded as a step, so it does not repeat what came before."""

    starts_again: bool
    text: str

    def after(self, known: str) -> str:
        return self.text if self.starts_again else known + self.text


class Pen:
    def __init__(self) -> None:
        self._pieces: Sequence[str] = ()
        self._moved = asyncio.Event()

    def hear(self, pieces: Sequence[str]) -> None:
        self._pieces = pieces
        self._moved.set()

    async def more_than(self, known: str) -> More:
        """A second try at the reply that repeats the first is nothing new."""
        while True:
            await self._moved.wait()
            await asyncio.sleep(_PAUSE_SECONDS)
            self._moved.clear()
            finished = finished_part("".join(self._pieces))
            if not extends(known, finished) and not extends(known, finished := prose_in(finished)):
                goes_on = extends(finished, known)
                return More(starts_again=not goes_on, text=finished[len(known) * goes_on :])
