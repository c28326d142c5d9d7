"""Parser processes that can be killed, so that no page can hang the server or exhaust its memory."""

import asyncio
import contextlib
import json
import logging
import os
import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from tools.errors import ToolError

log = logging.getLogger(__name__)

# The folder goes first only for as long as it takes to find this package, which may not be on the path.
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import tools; del sys.path[0];"
    "from tools.reading.worker import main; main()"
)
_ROOT = str(Path(__file__).resolve().parents[2])
_START_SECONDS = 30
_LINE_SECONDS = 120
# A job that runs this long gives up its place, so that a few heavy files do not hold up every page.
_SLOW_SECONDS = 1.0
# Memory that a parser took is seldom given back, so a worker is replaced after a large input.
_LARGE_BYTES = 4_000_000
_MAX_JOBS = 2_000
_CHUNK_BYTES = 1 << 20


class _Worker:
    def __init__(self) -> None:
        self.jobs = 0
        self._process: asyncio.subprocess.Process | None = None
        self._started = asyncio.create_task(self._start())

    @property
    def has_died(self) -> bool:
        return self._process is not None and self._process.returncode is not None

    async def ready(self) -> None:
        if not await asyncio.shield(self._started):
            raise ToolError("unavailable", "The page reader could not start.")

    async def ask(self, job: dict[str, Any], data: bytes | bytearray) -> dict[str, Any]:
        assert self._process and self._process.stdin
        self.jobs += 1
        self._process.stdin.write(json.dumps({**job, "size": len(data)}).encode() + b"\n")
        for start in range(0, len(data), _CHUNK_BYTES):
            self._process.stdin.write(data[start : start + _CHUNK_BYTES])
            await self._process.stdin.drain()
        return await self._reply()

    async def stop(self) -> None:
        self._started.cancel()
        await asyncio.wait([self._started])
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
            await self._process.communicate(b"")

    async def _start(self) -> bool:
        try:
            async with asyncio.timeout(_START_SECONDS):
                self._process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-c", _START, _ROOT),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=asyncio.subprocess.DEVNULL,
                    # Ctrl-C is the parent's to handle.
                    start_new_session=True,
                )
                await self._reply()
        except (OSError, EOFError) as error:
            log.error("A parser process did not start (%r); is trafilatura installed?", error)
            return False
        return True

    async def _reply(self) -> dict[str, Any]:
        assert self._process and self._process.stdout
        size = int.from_bytes(await self._process.stdout.readexactly(4))
        return dict(json.loads(await self._process.stdout.readexactly(size)))


class ParserPool:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 2
        self._size = min(4, max(2, cores))
        self._places = asyncio.Semaphore(self._size)
        self._processes = asyncio.Semaphore(2 * self._size)
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()
        self._stopping: set[asyncio.Task[None]] = set()

    def warm_up(self) -> None:
        while len(self._all) < self._size:
            self._idle.insert(0, self._new_worker())

    async def parse(self, data: bytes | bytearray, seconds: float, **job: Any) -> dict[str, Any]:
        """The fields of a `Parsed`. The seconds count from when a worker is free and ready."""
        async with self._place() as give_up_place:
            worker = self._take()
            reusable = False
            try:
                await worker.ready()
                asyncio.get_running_loop().call_later(_SLOW_SECONDS, give_up_place)
                async with asyncio.timeout(seconds):
                    reply = await worker.ask({**job, "seconds": seconds}, data)
                was_large = len(data) > _LARGE_BYTES or reply.get("cause") == "too_large"
                reusable = not was_large and worker.jobs < _MAX_JOBS and len(self._idle) < self._size
            except TimeoutError:
                raise ToolError("timeout", "It is too complex to read in the time allowed.") from None
            except (EOFError, OSError):
                raise ToolError("unreadable", "It is damaged, or too large to read.") from None
            finally:
                if reusable:
                    self._idle.append(worker)
                else:
                    self._retire(worker)
        if "error" in reply:
            log.info("A parser failed: %.200r", reply["error"])
        if "cause" in reply:
            raise ToolError(reply["cause"], reply["message"])
        return reply

    async def close(self) -> None:
        self._idle.clear()
        for worker in list(self._all):
            self._retire(worker)
        await asyncio.gather(*self._stopping)

    @contextlib.asynccontextmanager
    async def _place(self) -> AsyncIterator[Callable[[], None]]:
        async with contextlib.AsyncExitStack() as held:
            place = held.enter_context(contextlib.ExitStack())
            try:
                async with asyncio.timeout(_LINE_SECONDS):
                    await self._places.acquire()
                    place.callback(self._places.release)
                    await held.enter_async_context(self._processes)
            except TimeoutError:
                raise ToolError("unavailable", "Too many pages are waiting to be read.") from None
            yield place.close

    def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if not worker.has_died:
                return worker
            self._retire(worker)
        return self._new_worker()

    def _new_worker(self) -> _Worker:
        worker = _Worker()
        self._all.add(worker)
        return worker

    def _retire(self, worker: _Worker) -> None:
        if worker in self._all:
            self._all.remove(worker)
            task = asyncio.create_task(worker.stop())
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)
