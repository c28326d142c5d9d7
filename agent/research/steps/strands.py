"""Several lines of work in one run, in an order that a replay can repeat.

Only one strand's code runs at a time. Each runs until it asks for a step, whose work then goes on beside the
others'. The journal records whichever work ends first, and that strand goes on. So a run can judge one
paragraph while the model writes the next, and still decide everything from recorded results.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from pydantic import JsonValue, TypeAdapter

from tools.types import Value

_PREFIX = "first of: "

Strand = asyncio.Task[None]


class Turn(Value):
    """The work that ended first."""

    number: int
    name: str
    value: JsonValue


@dataclass
class Step:
    name: str
    shape: TypeAdapter[Any]
    work: Callable[[], Awaitable[Any]]
    # Applied to the work's value at the moment when it is recorded.
    seal: Callable[[Any], Any]
    # Never started on a replay, unless the journal ends before its result.
    task: asyncio.Future[Any] | None = None
    strand: Strand | None = field(default_factory=asyncio.current_task)
    answer: asyncio.Future[Any] = field(default_factory=asyncio.Future)


def names_in(recorded_name: str) -> list[str]:
    """The steps that a recorded one may stand for."""
    return recorded_name.removeprefix(_PREFIX).split(", ")


def is_turn(recorded_name: str) -> bool:
    return recorded_name.startswith(_PREFIX)


class Strands:
    """The run's own task is the main strand. The others move only while it waits in one of these methods."""

    def __init__(self, record: Callable[[str, Callable[[], Awaitable[Turn]]], Awaitable[Turn]]) -> None:
        self._record = record
        self._beside: list[Strand] = []
        self._waiting: dict[int, Step] = {}
        self._numbers = count()
        self._paused: dict[Strand, asyncio.Future[None]] = {}

    @property
    def are_many(self) -> bool:
        return bool(self._beside)

    async def start(self, work: Coroutine[Any, Any, None]) -> Strand:
        """Returns when it asks for its first step."""
        self._beside.append(strand := asyncio.create_task(work))
        await self._until_paused(strand)
        return strand

    async def take(self, step: Step) -> Any:
        self._waiting[next(self._numbers)] = step
        if step.strand in self._paused:
            self._paused.pop(step.strand).set_result(None)
            return await step.answer
        await self._advance_until(step.answer.done)
        return step.answer.result()

    async def join(self, *strands: Strand) -> None:
        """Wait for these, or for all."""
        await self._advance_until(lambda: not any(each in self._beside for each in strands or self._beside))

    def drop(self, strand: Strand) -> None:
        """End a strand that is waiting for work whose loss costs nothing."""
        for number, step in list(self._waiting.items()):
            if step.strand is strand and (task := self._waiting.pop(number).task):
                task.cancel()
        self._beside.remove(strand)
        strand.cancel()

    async def close(self) -> None:
        """Returns once they have given back what they had reserved and not sent."""
        ending = list(self._beside)
        for strand in ending:
            self.drop(strand)
        while self._waiting:
            if task := self._waiting.popitem()[1].task:
                task.cancel()
        await asyncio.gather(*ending, return_exceptions=True)

    async def _advance_until(self, is_over: Callable[[], bool]) -> None:
        try:
            while not is_over():
                name = _PREFIX + ", ".join(sorted({step.name for step in self._waiting.values()}))
                turn = await self._record(name, self._first_to_end)
                step = self._waiting.pop(turn.number)
                step.answer.set_result(step.shape.validate_python(turn.value))
                if step.strand in self._beside:
                    await self._until_paused(step.strand)
        except BaseException:
            await self.close()
            raise

    async def _first_to_end(self) -> Turn:
        tasks = {}
        for number, step in self._waiting.items():
            tasks[number] = step.task = step.task or asyncio.ensure_future(step.work())
        await asyncio.wait(tasks.values(), return_when=asyncio.FIRST_COMPLETED)
        number = next(number for number, task in tasks.items() if task.done())
        step = self._waiting[number]
        value = step.shape.dump_python(step.seal(tasks[number].result()), mode="json")
        return Turn(number=number, name=step.name, value=value)

    async def _until_paused(self, strand: Strand) -> None:
        paused = self._paused[strand] = asyncio.get_running_loop().create_future()
        await asyncio.wait((paused, strand), return_when=asyncio.FIRST_COMPLETED)
        if strand.done():
            del self._paused[strand]
            self._beside.remove(strand)
            strand.result()
