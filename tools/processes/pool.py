"""Sharing worker processes fairly between callers, from any thread or event loop."""

import asyncio
import contextlib
import os
import sys
import threading
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field

from tools.processes.process import Process

# Whose work this is. Jobs that name nobody count as coming from different callers.
caller: ContextVar[str | None] = ContextVar("caller", default=None)

# A job that runs this long gives up its place, so that a few heavy jobs do not hold up every light one.
_SLOW_SECONDS = 0.5
# Starting a worker costs more than most jobs, so spare ones are kept until a rush is over.
_SPARE_SECONDS = 30.0
_MAX_JOBS = 2_000


@dataclass(eq=False)
class _Turn:
    caller: object
    is_slow: bool = False
    granted: Future[None] = field(default_factory=Future)


class ProcessPool:
    """There is a place for each core, and the next goes to the caller with the fewest jobs running.

    Slow jobs run on beside the places, at most one a core for each caller, and in time at a low priority.
    """

    def __init__(self, module: str) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 2
        self.size = min(4, max(2, cores))
        self.arguments: list[str] = []
        self.processes: set[Process] = set()
        self._module = module
        self._idle: list[Process] = []
        self._waiting: list[_Turn] = []
        self._running: set[_Turn] = set()
        self._lock = threading.RLock()

    @property
    def is_idle(self) -> bool:
        return not self._running

    def warm_up(self) -> None:
        with self._lock:
            while len(self._idle) < self.size - len(self._running):
                self._idle.insert(0, self._new())

    @contextlib.asynccontextmanager
    async def worker(self) -> AsyncIterator[Process]:
        """A process that is ready. It is killed if the block raises or is cancelled."""
        turn = _Turn(caller.get() or object())
        with contextlib.ExitStack() as held:
            held.callback(self._leave, turn)
            with self._lock:
                self._waiting.append(turn)
                self._grant()
            await asyncio.wrap_future(turn.granted)
            process = self._take()
            try:
                await process.ready()
                later = asyncio.get_running_loop().call_later
                held.callback(later(_SLOW_SECONDS, self._give_up_place, turn).cancel)
                yield process
            except BaseException:
                self.retire(process)
                raise
            self._put_back(process)

    def retire(self, process: Process) -> None:
        with self._lock:
            self.processes.discard(process)
        process.kill()

    def close(self) -> None:
        """Blocks for the moment that the processes take to die."""
        with self._lock:
            ending, self.processes, self._idle = self.processes, set(), []
        for process in ending:
            process.kill()
        for process in ending:
            process.wait()

    def _grant(self) -> None:
        while len(self._running) < 3 * self.size and sum(not t.is_slow for t in self._running) < self.size:
            jobs = Counter(turn.caller for turn in self._running)
            turn = min(self._waiting, key=lambda turn: jobs[turn.caller], default=None)
            if turn is None or jobs[turn.caller] >= self.size:
                return
            self._waiting.remove(turn)
            if turn.granted.set_running_or_notify_cancel():
                self._running.add(turn)
                turn.granted.set_result(None)

    def _give_up_place(self, turn: _Turn) -> None:
        with self._lock:
            turn.is_slow = True
            # Starting takes longer than a light job does, so one is kept ready.
            if not self._idle and len(self.processes) < 3 * self.size:
                self._idle.append(self._new())
            self._grant()

    def _leave(self, turn: _Turn) -> None:
        with self._lock:
            self._running.discard(turn)
            if turn in self._waiting:
                self._waiting.remove(turn)
            self._grant()

    def _take(self) -> Process:
        with self._lock:
            while self._idle:
                process = self._idle.pop()
                if not process.has_died:
                    return process
                self.retire(process)
            return self._new()

    def _put_back(self, process: Process) -> None:
        with self._lock:
            if process not in self.processes or process.has_stepped_back or process.jobs >= _MAX_JOBS:
                self.retire(process)
                return
            self._idle.append(process)
            for spare in self._idle[: -self.size]:
                asyncio.get_running_loop().call_later(_SPARE_SECONDS, self._drop_if_unused, spare, spare.jobs)

    def _drop_if_unused(self, process: Process, jobs: int) -> None:
        with self._lock:
            if process in self._idle and process.jobs == jobs and len(self._idle) > self.size:
                self._idle.remove(process)
                self.retire(process)

    def _new(self) -> Process:
        process = Process(self._module, self.arguments)
        self.processes.add(process)
        return process
