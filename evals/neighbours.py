"""An ordinary run's time while another key sends the costliest inputs allowed, over its time alone.

python -m evals.neighbours --data DIR
"""

import argparse
import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import Any

from aiohttp import web

from agent.schema.request import MAX_TEXT_CHARS
from evals.common import serving
from evals.server import OTHER_KEY, RunningServer, running_server
from evals.standins import StandIns

_RUNS = 4
_COSTLY_AT_ONCE = 4


def _figures(chars: int) -> str:
    chance = random.Random(chars)
    parts = (f"plant {n} made {chance.randrange(100, 99_999):,} tonnes" for n in range(chars // 20))
    return f"In 2024 {', '.join(parts)}"[: chars - 1] + "."


def _table(chars: int) -> str:
    chance = random.Random(chars)
    rows = "".join(
        f"| P{n} | {chance.randrange(9999)} | {chance.randrange(99)}% |\n" for n in range(chars // 15)
    )
    return f"| Plant | Tonnes | Share |\n|---|---|---|\n{rows}"[:chars].rpartition("\n")[0]


class _Neighbour:
    def __init__(self, server: RunningServer, source: str) -> None:
        self._server, self._source = server, source
        self.statuses: Counter[int] = Counter()

    async def sentence(self) -> None:
        await self._check(_figures(MAX_TEXT_CHARS))

    async def table(self) -> None:
        await self._check(_table(MAX_TEXT_CHARS))

    async def rows(self) -> None:
        row = {"claim": _figures(3000), "evidence": [_figures(6000)]}
        await self._send("POST", "/api/verify", {"claims": [{"id": str(n), **row} for n in range(1000)]})

    async def exports(self) -> Callable[[], Awaitable[object]]:
        path = f"/api/runs/{(await self._check(_table(MAX_TEXT_CHARS)))['id']}/export?format=docx"
        return lambda: self._send("GET", path)

    async def _check(self, text: str) -> Any:
        body = {"text": text, "urls": [self._source], "provider": "none", "fresh": True}
        return await self._send("POST", "/api/check", body)

    async def _send(self, method: str, path: str, body: Any = None) -> Any:
        async with self._server.http.request(
            method, path, json=body, headers={"X-API-Key": OTHER_KEY}
        ) as reply:
            self.statuses[reply.status] += 1
            return await reply.json() if path == "/api/check" else await reply.read()


async def _ordinary_seconds(server: RunningServer, numbers: Iterator[int]) -> list[float]:
    times = []
    for number in islice(numbers, _RUNS):
        started = time.perf_counter()
        async with server.http.post("/api/research", json={"question": f"Report {number}"}) as reply:
            reply.raise_for_status()
        times.append(time.perf_counter() - started)
    return times


async def _for_ever(send: Callable[[], Awaitable[object]]) -> None:
    while True:
        await send()


async def _measure(data: Path) -> None:
    stand_ins, numbers = StandIns(data, searches=2, pages=5), count()

    async def handle(request: web.Request) -> web.StreamResponse:
        if request.path == "/figures":
            return web.Response(text=f"{_figures(50_000)}\n\n{_table(50_000)}")
        return web.json_response({"results": []}) if _is_stray(request) else await stand_ins.handle(request)

    async with AsyncExitStack() as stack:
        address = await stack.enter_async_context(serving(handle))
        for name in ("sentence", "table", "rows", "exports"):
            # A server for each, since a check goes on after its caller has left.
            async with running_server(stand_ins.settings(address)) as server:
                neighbour = _Neighbour(server, f"http://{address}/figures")
                send = await neighbour.exports() if name == "exports" else getattr(neighbour, name)
                alone = median(await _ordinary_seconds(server, numbers))
                senders = [asyncio.create_task(_for_ever(send)) for _ in range(_COSTLY_AT_ONCE)]
                times = await _ordinary_seconds(server, numbers)
                for sender in senders:
                    sender.cancel()
                ratios = (
                    f"median {median(times) / alone:.2f}, worst {max(times) / alone:.2f} times {alone:.1f} s"
                )
                print(f"{name}: {ratios}; the neighbour's replies {dict(neighbour.statuses)}", flush=True)


def _is_stray(request: web.Request) -> bool:
    """A search made for the neighbour's draft."""
    return request.path == "/search" and not request.query["q"].startswith("report ")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    asyncio.run(_measure(parser.parse_args().data))


if __name__ == "__main__":
    main()
