"""Time over the unavoidable waiting, and prompt size: 4 searches, then 20 real pages, then the answer.

python -m evals.speed --data DIR
"""

import argparse
import asyncio
import json
import tempfile
import time
from itertools import pairwise, takewhile
from pathlib import Path
from statistics import median
from typing import Any

from evals.common import serving
from evals.server import COMMAND, environment, running_server
from evals.standins import UNAVOIDABLE_SECONDS, StandIns

_SEARCHES, _PAGES = 4, 20
_NO_JUDGE = {"GROUNDWIRE_JUDGE": "none"}


def _prompt(body: dict[str, Any]) -> str:
    """All that the model reads: tool definitions first, as providers place them, then messages and calls."""
    parts = [json.dumps(body["tools"], separators=(",", ":"))] if "tools" in body else []
    for message in body["messages"]:
        parts.append(message["content"])
        parts += [
            call["function"]["name"] + call["function"]["arguments"] for call in message.get("tool_calls", ())
        ]
    return "".join(parts)


def _messages(body: dict[str, Any]) -> str:
    return _prompt({"messages": body["messages"]})


def _repeated(before: str, after: str) -> float:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))
    return sum(1 for _ in same) / len(after)


def _check(result: dict[str, Any]) -> None:
    read = sum(document["state"] in ("read", "cited") for document in result["documents"])
    if result["status"] != "answered" or result["cached_at"] or read != _PAGES:
        raise SystemExit(f"Not a fair run: {result['status']}, {read} pages read.")


async def _on_a_warm_server(settings: dict[str, str], repeats: int) -> tuple[list[float], dict[str, Any]]:
    seconds = []
    async with running_server(settings) as server:
        for run in range(repeats + 1):
            started = time.perf_counter()
            async with server.http.post("/api/research", json={"question": f"Report {run}"}) as reply:
                result = await reply.json()
            seconds.append(time.perf_counter() - started)
            _check(result)
    return seconds[1:], result


async def _as_a_command(settings: dict[str, str], repeats: int) -> list[float]:
    """The first run also creates the database."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for run in range(repeats + 1):
            started = time.perf_counter()
            process = await asyncio.create_subprocess_exec(
                *(*COMMAND, "ask", f"Report {run}", "--json"),
                env=environment(folder, settings),
                cwd=folder,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
            )
            output, _ = await process.communicate()
            seconds.append(time.perf_counter() - started)
            _check(json.loads(output))
    return seconds


def _ratios(seconds: list[float]) -> str:
    low, middle, high = (
        value / UNAVOIDABLE_SECONDS for value in (min(seconds), median(seconds), max(seconds))
    )
    return f"{middle:.2f} times (from {low:.2f} to {high:.2f})"


async def _measure(data: Path, repeats: int) -> None:
    stand_ins = StandIns(data, _SEARCHES, _PAGES)
    plain: list[dict[str, Any]] = []
    with_judge: list[dict[str, Any]] = []
    async with serving(stand_ins.handle) as address:
        settings = stand_ins.settings(address)
        stand_ins.requests = plain
        warm, result = await _on_a_warm_server(settings | _NO_JUDGE, repeats)
        stand_ins.requests = with_judge
        judged, _ = await _on_a_warm_server(settings, repeats)
        stand_ins.requests = None
        first, *later = await _as_a_command(settings | _NO_JUDGE, repeats)

    runs = repeats + 1
    sizes = [
        sum(len(_prompt(body)) for body in plain[start : start + 3]) for start in range(0, len(plain), 3)
    ]
    print(f"Unavoidable waiting     {UNAVOIDABLE_SECONDS} s; {len(result['claims'])} claims checked")
    print(f"Warm server             {_ratios(warm)}")
    print(f"Whole command           {_ratios(later)}; the very first, {first / UNAVOIDABLE_SECONDS:.2f}")
    print(f"Prompt characters       {max(sizes):,} at most, in 3 calls")
    added = (sum(len(_prompt(body)) for body in with_judge) - sum(sizes)) / runs
    calls = (len(with_judge) - len(plain)) / runs
    slower = median(judged) - median(warm)
    print(f"The model judge adds    {calls:.1f} calls, {added:,.0f} characters, {slower:.2f} s")
    for number, (before, after) in enumerate(pairwise(plain[-3:]), 2):
        whole, messages = (_repeated(text(before), text(after)) for text in (_prompt, _messages))
        print(f"Call {number} repeats as prefix {whole:.0%} of its prompt; {messages:.0%} of its messages")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=6)
    args = parser.parse_args()
    asyncio.run(_measure(args.data, args.repeats))


if __name__ == "__main__":
    main()
