"""Parsing in worker processes, so that no page can hang the server or exhaust its memory."""

import asyncio
import atexit
import json
import logging
from contextlib import AsyncExitStack
from typing import Any

from tools.errors import ToolError
from tools.processes.pool import ProcessPool
from tools.processes.process import WorkerLost

log = logging.getLogger(__name__)

_LINE_SECONDS = 120
# Memory that a parser took is seldom given back, so a worker is replaced after a large input.
_LARGE_BYTES = 4_000_000


class ParserPool:
    def __init__(self) -> None:
        self._pool = ProcessPool("tools.reading.worker")

    def warm_up(self) -> None:
        self._pool.warm_up()

    async def parse(self, data: bytes | bytearray, seconds: float, **job: Any) -> dict[str, Any]:
        """The fields of a `Parsed`. The seconds count from when a worker is free and ready."""
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(_LINE_SECONDS):
                    worker = await held.enter_async_context(self._pool.worker())
            except TimeoutError:
                raise ToolError("unavailable", "Too many pages are waiting to be read.") from None
            except WorkerLost as error:
                log.error("A parser process did not start; is trafilatura installed? %s", error)
                raise ToolError("unavailable", "The page reader could not start.") from None
            try:
                async with asyncio.timeout(seconds):
                    answer = await worker.ask(json.dumps(job).encode() + b"\n" + data, seconds)
            except TimeoutError:
                raise ToolError("timeout", "It is too complex to read in the time allowed.") from None
            except WorkerLost:
                raise ToolError("unreadable", "It is damaged, or too large to read.") from None
            # JSON and not pickle, since a hostile file may have taken the parser over.
            reply = dict(json.loads(answer))
            if len(data) > _LARGE_BYTES or reply.get("cause") == "too_large":
                self._pool.retire(worker)
        if "error" in reply:
            log.info("A parser failed: %.200r", reply["error"])
        if "cause" in reply:
            raise ToolError(reply["cause"], reply["message"])
        return reply

    def close(self) -> None:
        self._pool.close()


# One for the process, since starting a worker costs as much as reading twenty pages.
PARSERS = ParserPool()
atexit.register(PARSERS.close)
