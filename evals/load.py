"""Many runs at once with chat sockets open, and then with one request in five failing.

python -m evals.load --data DIR [--runs 1000] [--database-url postgresql://... | --baseline DIR]

Each run is 2 searches and 5 real pages on the stand-ins' latencies. Give PostgreSQL an empty database.
"""

import argparse
import asyncio
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack
from itertools import count, islice
from pathlib import Path
from statistics import quantiles
from typing import Any

import socketio

from evals.common import serving
from evals.server import RunningServer, checkouts, running_server
from evals.standins import StandIns

_SOCKETS = 20
_FAULTY_RUNS, _FAULTY_AT_ONCE, _FAULTY_DEADLINE = 200, 50, 30.0

_Outcome = tuple[int, float, dict[str, Any]]


async def _open_chats(server: RunningServer, stack: AsyncExitStack) -> list[Any]:
    chats = [socketio.AsyncClient(reconnection=False) for _ in range(_SOCKETS)]
    for chat in chats:
        auth = {"sessionId": str(uuid.uuid4()), "clientType": "webapp"}
        await chat.connect(
            server.url, auth=auth, transports=["websocket"], socketio_path="/ws/socket.io", wait_timeout=30
        )
        stack.push_async_callback(chat.disconnect)
        await chat.emit("connection_successful")
    return chats


async def _run_all(
    server: RunningServer, numbers: Iterator[int], at_once: int, **options: float
) -> list[_Outcome]:
    outcomes: list[_Outcome] = []

    async def client() -> None:
        for number in numbers:
            started = time.perf_counter()
            async with server.http.post(
                "/api/research", json={"question": f"Report {number}", **options}
            ) as reply:
                result = await reply.json()
            outcomes.append((number, time.perf_counter() - started, result))

    await asyncio.gather(*(client() for _ in range(at_once)))
    return outcomes


def is_its_own(number: int, result: dict[str, Any]) -> bool:
    urls = [document["url"] for document in result.get("documents", ())]
    return result.get("question") == f"Report {number}" and all(f"/run/{number}/" in url for url in urls)


def is_truthful(result: dict[str, Any]) -> bool:
    """Its status says what it holds. Search here always has results, so not_found must have seen some."""
    states = {document["state"] for document in result.get("documents", ())}
    return bool(result.get("report")) and {
        "answered": bool(result["claims"] and result["sources"]),
        "partial": result["stop_reason"] != "finished",
        "not_found": "snippet" in states or "read" in states,
        "search_unavailable": not result["sources"],
        "failed": not result["sources"] and result["stop_reason"] != "internal_error",
    }.get(result["status"], False)


async def _phase(name: str, server: RunningServer, numbers: Iterator[int], runs: int, at_once: int) -> float:
    """Prints its figures, and gives the seconds that it took."""
    delays: list[float] = []
    memory: list[float] = []

    async def watch() -> None:
        for tick in count():
            started = time.perf_counter()
            async with server.http.get("/api/health") as reply:
                reply.raise_for_status()
            delays.append(time.perf_counter() - started)
            if tick % 10 == 0:
                memory.append((await asyncio.to_thread(server.usage))[0])
            await asyncio.sleep(0.1)

    watcher, before, started = asyncio.create_task(watch()), server.usage(), time.perf_counter()
    outcomes = await _run_all(server, islice(numbers, runs), at_once)
    seconds, after = time.perf_counter() - started, server.usage()
    if watcher.done():
        watcher.result()
    watcher.cancel()
    sound = sum(result.get("status") == "answered" and is_its_own(n, result) for n, _, result in outcomes)
    fifths = [max(memory[len(memory) * part // 5 :][: max(1, len(memory) // 5)]) for part in range(5)]
    print(f"{name}, {at_once} at once: {sound} of {runs} answered with their own sources")
    print(f"  {60 * runs / seconds:.0f} runs a minute")
    print(f"  health p95 {1000 * quantiles(delays, n=20)[-1]:.0f} ms, worst {1000 * max(delays):.0f} ms")
    print(f"  peak MB in each fifth of the time: {', '.join(f'{value:.0f}' for value in fifths)}")
    cores = [(after[part] - before[part]) / seconds for part in (1, 2)]
    print(f"  cores busy: server {cores[0]:.2f}, parsers {cores[1]:.2f}")
    each = [1000 * busy * seconds / runs for busy in cores]
    print(f"  processor ms a run: server {each[0]:.0f}, parsers {each[1]:.0f}")
    return seconds


async def _with_faults(server: RunningServer, stand_ins: StandIns, numbers: Iterator[int]) -> None:
    stand_ins.fault_share = 0.2
    outcomes = await _run_all(
        server, islice(numbers, _FAULTY_RUNS), _FAULTY_AT_ONCE, deadline_s=_FAULTY_DEADLINE
    )
    truthful = sum(is_truthful(result) and is_its_own(number, result) for number, _, result in outcomes)
    late = sum(seconds > _FAULTY_DEADLINE for _, seconds, _ in outcomes)
    print(f"{stand_ins.faults} faults in {len(outcomes)} runs: {truthful} truthful, {late} past the deadline")
    print(f"  slowest {max(seconds for _, seconds, _ in outcomes):.1f} s of {_FAULTY_DEADLINE:.0f} s")
    print(f"  {dict(Counter(result.get('status') for _, _, result in outcomes))}")


async def _measure(args: argparse.Namespace) -> None:
    stand_ins, numbers = StandIns(args.data, searches=2, pages=5), count()
    servers, chats = {}, {}
    async with AsyncExitStack() as stack:
        settings = stand_ins.settings(await stack.enter_async_context(serving(stand_ins.handle)))
        settings |= {"GROUNDWIRE_JUDGE": "none", "GROUNDWIRE_DATABASE_URL": args.database_url}
        for name, root in checkouts(args.baseline).items():
            servers[name] = await stack.enter_async_context(running_server(settings, root))
            chats[name] = await _open_chats(servers[name], stack)
            await _phase(name, servers[name], numbers, 40, at_once=10)
        ours, *others = servers
        # Ours goes first and last, so that a steady change in the machine's load falls on both alike.
        turns = [ours, *others, *others, ours] if others else [ours]
        seconds = dict.fromkeys(servers, 0.0)
        for name in turns:
            runs = args.runs // turns.count(name)
            seconds[name] += await _phase(name, servers[name], numbers, runs, at_once=100)
        for other in others:
            print(f"Runs a minute, 100 at once: {seconds[other] / seconds[ours]:.2f} times the baseline's")
        await _with_faults(servers[ours], stand_ins, numbers)
        print(f"Chat sockets still open: {sum(chat.connected for chat in chats[ours])} of {_SOCKETS}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=1000)
    # Two servers on one database would share their runs.
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--database-url", default="")
    either.add_argument("--baseline", type=Path, help="another checkout, to measure beside this one")
    asyncio.run(_measure(parser.parse_args()))


if __name__ == "__main__":
    main()
