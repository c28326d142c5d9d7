"""Two nodes on one PostgreSQL, stopped, killed and cut off from it at seeded moments.

python -m evals.soak --data DIR --database-url postgresql://... [--runs 300] [--seed 0]

Give PostgreSQL an empty database. An outage drops every connection to it and refuses new ones.
"""

import argparse
import asyncio
import json
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

import aiohttp
import psycopg
from yarl import URL

from agent.schema.result import UNFINISHED
from evals.billing import PRICES, Provider
from evals.common import serving
from evals.load import is_its_own, is_truthful
from evals.server import RunningServer, running_server
from evals.standins import StandIns

_AT_ONCE = 12
_CUT_OFF_SHARE = 0.05
_OUTAGE_SECONDS = 15
_GIVE_UP_SECONDS = 600
_FAULTS = [*["SIGTERM"] * 3, *["kill -9"] * 2, "death", *["outage"] * 2]
_ROUNDING_USD = 1e-7


class _Line:
    """The nodes' connection to the database, which can be cut."""

    def __init__(self, database: URL) -> None:
        self._database, self._is_up = database, True
        self._open: set[asyncio.StreamWriter] = set()

    async def start(self) -> str:
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        return str(self._database.with_host("127.0.0.1").with_port(self._server.sockets[0].getsockname()[1]))

    async def cut(self, seconds: float) -> None:
        self._is_up = False
        for writer in list(self._open):
            writer.transport.abort()
        await asyncio.sleep(seconds)
        self._is_up = True

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection(
            self._database.host, self._database.port or 5432
        )
        await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._open.add(writer)
        with suppress(OSError):
            while self._is_up and (data := await reader.read(1 << 16)):
                writer.write(data)
                await writer.drain()
        self._open.discard(writer)
        writer.close()


class _Soak:
    def __init__(self, stack: AsyncExitStack, database: psycopg.AsyncConnection, seed: int) -> None:
        self.stack, self.database, self.chance = stack, database, random.Random(seed)
        self.settings: dict[str, str] = {}
        self.nodes: dict[str, RunningServer] = {}
        # What each run's caller was finally shown.
        self.shown: dict[int, dict[str, Any]] = {}
        self.started = self.allowed = 0

    async def rows(self, query: str, *values: Any) -> list[Any]:
        return await (await self.database.execute(query, values or None)).fetchall()

    async def is_journalled(self, mark: str) -> bool:
        return bool(
            await self.rows("SELECT 1 FROM dbos.operation_outputs WHERE strpos(output, %s) > 0", mark)
        )

    async def start_node(self, name: str) -> None:
        settings = {**self.settings, "GROUNDWIRE_NODE": name}
        self.nodes[name] = await self.stack.enter_async_context(running_server(settings))

    async def research(self, runs: int) -> None:
        while (number := self.started) < runs:
            if number >= self.allowed:
                await asyncio.sleep(0.1)
                continue
            self.started += 1
            body, key = {"question": f"Report {number}"}, {"Idempotency-Key": str(number)}
            with suppress(TimeoutError):
                async with asyncio.timeout(_GIVE_UP_SECONDS):
                    queued = await self._until(lambda _: True, "POST", "/api/runs", json=body, headers=key)
                    path = f"/api/runs/{queued['id']}"
                    self.shown[number] = await self._until(
                        lambda run: run["status"] not in UNFINISHED, "GET", path
                    )

    async def _until(self, is_final: Callable[[Any], bool], method: str, path: str, **options: Any) -> Any:
        """As a client behind a load balancer would: any node, and again after any failure."""
        while True:
            with suppress(aiohttp.ClientError):
                async with random.choice([*self.nodes.values()]).http.request(
                    method, path, **options
                ) as reply:
                    if reply.ok and is_final(found := await reply.json()):
                        return found
            await asyncio.sleep(0.5)

    async def do_harm(self, line: _Line, runs: int) -> None:
        """One fault in each stretch of runs. The next stretch waits for it, so every fault meets work."""
        stretch = runs // len(_FAULTS)
        for place, fault in enumerate(self.chance.sample(_FAULTS, len(_FAULTS))):
            self.allowed = (place + 1) * stretch
            moment, delay = (
                place * stretch + self.chance.randint(1, max(1, stretch // 2)),
                self.chance.uniform(0, 3),
            )
            while self.started < moment:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            await asyncio.sleep(delay)
            name, other = self.chance.sample("ab", 2)
            name = name if await self._held_by(name) else other
            held, started, process = await self._held_by(name), time.monotonic(), self.nodes[name].process
            at = f"  after {self.started} runs had started, {fault}"
            if fault == "outage":
                await line.cut(_OUTAGE_SECONDS)
                print(f"{at} of {_OUTAGE_SECONDS} s", flush=True)
                continue
            (process.terminate if fault == "SIGTERM" else process.kill)()
            await process.wait()
            while fault == "death" and await self._held_by(name) and time.monotonic() - started < 300:  # noqa: ASYNC110
                await asyncio.sleep(0.5)
            outcome = "taken over" if fault == "death" else "ended"
            print(
                f"{at} of {name} with {held} runs: {outcome} in {time.monotonic() - started:.1f} s",
                flush=True,
            )
            await self.start_node(name)
        self.allowed = runs

    async def _held_by(self, name: str) -> int:
        query = "SELECT 1 FROM dbos.workflow_status WHERE status = 'PENDING' AND executor_id = %s"
        return len(await self.rows(query, name))

    async def report(self, provider: Provider, runs: int) -> None:
        rows = await self.rows("SELECT result, usd FROM runs JOIN admissions ON id = run_id")
        stored = {int((run := json.loads(result))["question"].split()[1]): (run, usd) for result, usd in rows}
        counts: Counter[str] = Counter()
        for number, (run, usd) in stored.items():
            calls, shown = provider.calls[number], self.shown.get(number, {})
            bill = sum(call.usd for call in calls)
            slack = sum(call.worst_case_usd for call in provider.unreported(number))
            was_answered = any(call.is_answer and call.was_delivered for call in calls)
            is_kept = run["stop_reason"] == "finished" and shown.get("report") == run["report"]
            counts["truthful"] += is_truthful(run) and is_its_own(number, run)
            counts["lost"] += was_answered and not is_kept
            counts["below"] += usd < bill - _ROUNDING_USD
            counts["above"] += usd > bill + slack + _ROUNDING_USD
        calls = [call for each in provider.calls.values() for call in each]
        unreported = [call for number in stored for call in provider.unreported(number)]
        print(
            f"{len(rows)} runs stored of {runs}: {dict(Counter(run['status'] for run, _ in stored.values()))}"
        )
        print(f"  {counts['truthful']} ended truthfully; {counts['lost']} finished answers lost")
        print(f"{len(calls)} model calls: {provider.cut_off} cut off, {len(unreported)} with no usage in all")
        print(f"  {provider.journalled_repeats} journalled calls repeated")
        print(f"Ledger ${sum(usd for _, usd in rows):.4f}; bill ${sum(call.usd for call in calls):.4f}")
        print(
            f"  worst case of the calls with no usage ${sum(call.worst_case_usd for call in unreported):.4f}"
        )
        print(
            f"  runs charged below their bill {counts['below']}; above it by more than that {counts['above']}"
        )


async def _measure(args: argparse.Namespace) -> None:
    async with AsyncExitStack() as stack:
        database = await psycopg.AsyncConnection.connect(args.database_url, autocommit=True)
        soak, line = (
            _Soak(stack, await stack.enter_async_context(database), args.seed),
            _Line(URL(args.database_url)),
        )
        stand_ins = StandIns(args.data, searches=2, pages=2)
        provider = Provider(stand_ins, random.Random(args.seed), _CUT_OFF_SHARE, soak.is_journalled)
        soak.settings = {
            **stand_ins.settings(await stack.enter_async_context(serving(provider.handle))),
            **PRICES,
            "GROUNDWIRE_DATABASE_URL": await line.start(),
            "GROUNDWIRE_ALLOWED_HOSTS": "localhost",
            "GROUNDWIRE_DAILY_CAP_USD": "1000",
            "GROUNDWIRE_KEY_RATE": "1000000",
        }
        for name in "ab":
            await soak.start_node(name)
        await asyncio.gather(
            soak.do_harm(line, args.runs), *(soak.research(args.runs) for _ in range(_AT_ONCE))
        )
        # An answer that was handed over unsaved is saved within a few seconds.
        await asyncio.sleep(5)
        await soak.report(provider, args.runs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--database-url", required=True)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    asyncio.run(_measure(parser.parse_args()))


if __name__ == "__main__":
    main()
