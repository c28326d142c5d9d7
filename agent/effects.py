"""A run's only contact with the world: recorded steps, a clock and progress notes.

A journal that replays recorded steps makes the same loop resume after a crash. For that the run must
decide only from step results, so the clock it reads is the one recorded with the last step.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, ParamSpec, Protocol, TypeVar

from pydantic import TypeAdapter

from agent.events import Progress

_T = TypeVar("_T")
_P = ParamSpec("_P")

# Python threads share one interpreter lock, so more of them would only starve the event loop.
_CPU = ThreadPoolExecutor(max_workers=1, thread_name_prefix="groundwire-cpu")


class Stopped(Exception):
    """The run's owner cancelled it."""


class Journal(Protocol):
    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        """Do the work, or return what it gave before. Raises Stopped."""

    async def publish(self, notes: Sequence[Progress]) -> None: ...


class DirectJournal:
    """Records nothing: for one-off commands."""

    def __init__(self, listener: Callable[[Progress], None] | None = None) -> None:
        self._listener = listener

    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        return await work()

    async def publish(self, notes: Sequence[Progress]) -> None:
        if self._listener:
            for note in notes:
                self._listener(note)


class Effects:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        # Seconds of work up to the end of the last step. Time spent crashed is not counted.
        self.elapsed = 0.0
        self._origin = time.monotonic()

    def live_elapsed(self) -> float:
        """For use inside a step's work, and for reporting. Never decide from it."""
        return time.monotonic() - self._origin

    async def step(self, name: str, returns: Any, work: Callable[[], Awaitable[_T]]) -> _T:
        """Steps run one at a time; concurrency lives inside a step, where replay cannot reorder it."""

        async def timed() -> tuple[float, _T]:
            value = await work()
            return self.live_elapsed(), value

        value: _T
        self.elapsed, value = await self.journal.step(name, _timed_shape(returns), timed)
        self._origin = min(self._origin, time.monotonic() - self.elapsed)
        return value


@cache
def _timed_shape(returns: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[float, returns])


async def compute(function: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """Run pure, CPU-bound work off the event loop."""
    return await asyncio.get_running_loop().run_in_executor(_CPU, partial(function, *args, **kwargs))
