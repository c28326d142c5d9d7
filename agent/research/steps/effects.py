"""A run's steps and its clock."""

import time
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from agent.research.steps.journal import Journal, Showing
from agent.research.steps.strands import Step, Strands, Turn
from agent.schema.events import TextEvent

_T = TypeVar("_T")


class Effects:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        # Seconds of work up to the end of the last step. Time spent crashed is not counted.
        self.elapsed = 0.0
        self._origin = time.monotonic()
        self.strands = Strands(lambda name, work: self._record(name, Turn, work))

    def live_elapsed(self) -> float:
        """For use inside a step's work, and for reporting. Never decide from it."""
        return time.monotonic() - self._origin

    async def step(
        self,
        name: str,
        returns: Any,
        work: Callable[[], Awaitable[_T]],
        seal: Callable[[_T], _T] = lambda value: value,
    ) -> _T:
        """`seal` completes the value as it is recorded, which may be after other strands have moved on."""

        async def sealed() -> _T:
            return seal(await work())

        if self.strands.are_many:
            value: _T = await self.strands.take(Step(name, _shape(returns), work, seal))
            return value
        return await self._record(name, returns, sealed)

    async def show(self, events: Sequence[TextEvent]) -> None:
        if events and isinstance(self.journal, Showing):
            await self.journal.show(events)

    async def _record(self, name: str, returns: Any, work: Callable[[], Awaitable[_T]]) -> _T:
        async def timed() -> tuple[float, _T]:
            value = await work()
            return self.live_elapsed(), value

        value: _T
        self.elapsed, value = await self.journal.step(name, _shape(tuple[float, returns]), timed)
        self._origin = min(self._origin, time.monotonic() - self.elapsed)
        return value


@cache
def _shape(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
