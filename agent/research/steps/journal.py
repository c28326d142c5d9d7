"""What records a run's steps and passes on its notes."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar, runtime_checkable

from pydantic import TypeAdapter

from agent.schema.events import Progress, TextEvent

_T = TypeVar("_T")


class Stopped(Exception):
    """The run's owner cancelled it."""


class Journal(Protocol):
    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        """Do the work, or return what it gave before. Raises Stopped."""

    async def publish(self, notes: Sequence[Progress]) -> None: ...

    async def branch(self, name: str, given: str, work: "Branch") -> Awaitable[str]:
        """Start a section beside the run, on a journal of its own. What is returned is awaited in a step.

        A journal that records does the same work from `given` alone, since `work` would not outlive a crash.
        """


@runtime_checkable
class Showing(Protocol):
    """A journal that can pass on a text while it is being written."""

    async def show(self, events: Sequence[TextEvent]) -> None: ...


Branch = Callable[[Journal], Coroutine[Any, Any, str]]
Listener = Callable[[Progress], None]
Reader = Callable[[Sequence[TextEvent]], None]


class DirectJournal:
    """Records nothing: for one-off commands."""

    def __init__(self, listener: Listener | None = None, reader: Reader | None = None) -> None:
        self._listener, self._reader = listener, reader

    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        return await work()

    async def publish(self, notes: Sequence[Progress]) -> None:
        if self._listener:
            for note in notes:
                self._listener(note)

    async def show(self, events: Sequence[TextEvent]) -> None:
        if self._reader:
            self._reader(events)

    async def branch(self, name: str, given: str, work: Branch) -> Awaitable[str]:
        return beside(work(self))


class StoppableJournal(DirectJournal):
    def __init__(self, listener: Listener | None = None, reader: Reader | None = None) -> None:
        super().__init__(listener, reader)
        # Cancelling this stops the run.
        self.stop: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        working = asyncio.ensure_future(work())
        try:
            await asyncio.wait((working, self.stop), return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise Stopped
            return working.result()
        finally:
            working.cancel()


def beside(work: Coroutine[Any, Any, str]) -> asyncio.Task[str]:
    task = asyncio.create_task(work)
    # A run that is stopped does not wait to hear that its sections were too.
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task
