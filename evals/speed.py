"""Time over the unavoidable waiting, and prompt size: 4 searches, then 20 real pages, then the answer.

python -m evals.speed --data DIR [--baseline DIR]
"""

import argparse
import asyncio
import json
import re
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from itertools import pairwise, product, takewhile
from pathlib import Path
from statistics import mean, median
from typing import Any

from evals.common import serving
from evals.server import COMMAND, RunningServer, checkouts, environment, running_server
from evals.standins import UNAVOIDABLE_SECONDS, StandIns

_SEARCHES, _PAGES = 4, 20
_NO_JUDGE = {"GROUNDWIRE_JUDGE": "none"}
# Inside a page's fence, after the line that names it and before any list of its links.
_PAGE_TEXT = re.compile(r"<untrusted>\n[^\n]*\n(.*?)(?:\n+Links in this text:\n.*)?\n</untrusted>", re.DOTALL)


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


def _instructions(body: dict[str, Any]) -> str:
    return _prompt(body | {"messages": [each for each in body["messages"] if each["role"] == "system"]})


def _page_text(body: dict[str, Any]) -> str:
    calls = [call for message in body["messages"] for call in message.get("tool_calls", ())]
    reads = {call["id"] for call in calls if call["function"]["name"] == "fetch_page"}
    pages = [message["content"] for message in body["messages"] if message.get("tool_call_id") in reads]
    return "".join(text for page in pages for text in _PAGE_TEXT.findall(page))


def _repeated(before: str, after: str) -> float:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))
    return sum(1 for _ in same) / len(after)


def _check(result: dict[str, Any]) -> None:
    read = sum(document["state"] in ("read", "cited") for document in result["documents"])
    if result["status"] != "answered" or result["cached_at"] or read != _PAGES:
        raise SystemExit(f"Not a fair run: {result['status']}, {read} pages read.")


@dataclass
class _Figures:
    """One checkout's seconds for each run, and the requests that its model received."""

    warm: list[float] = field(default_factory=list)
    judged: list[float] = field(default_factory=list)
    command: list[float] = field(default_factory=list)
    plain_requests: list[dict[str, Any]] = field(default_factory=list)
    judged_requests: list[dict[str, Any]] = field(default_factory=list)
    claims: int = 0


async def _on_a_server(server: RunningServer, run: int) -> tuple[float, dict[str, Any]]:
    started = time.perf_counter()
    async with server.http.post("/api/research", json={"question": f"Report {run}"}) as reply:
        result = await reply.json()
    seconds = time.perf_counter() - started
    _check(result)
    return seconds, result


async def _as_a_command(env: dict[str, str], run: int) -> float:
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *(*COMMAND, "ask", f"Report {run}", "--json"),
        env=env,
        cwd=env["GROUNDWIRE_DATA_DIR"],
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    output, _ = await process.communicate()
    seconds = time.perf_counter() - started
    _check(json.loads(output))
    return seconds


async def _measure(data: Path, roots: dict[str, Path], repeats: int) -> dict[str, _Figures]:
    """The checkouts take turns at each run, so that a change in the machine's load falls on all of them."""
    stand_ins = StandIns(data, _SEARCHES, _PAGES)
    figures = {name: _Figures() for name in roots}
    turns = list(product(range(repeats + 1), roots))
    async with serving(stand_ins.handle) as address:
        with_judge = stand_ins.settings(address)
        plain = with_judge | _NO_JUDGE
        for settings in (plain, with_judge):
            async with AsyncExitStack() as stack:
                servers = {
                    name: await stack.enter_async_context(running_server(settings, root))
                    for name, root in roots.items()
                }
                for run, name in turns:
                    its = figures[name]
                    stand_ins.requests = its.plain_requests if settings is plain else its.judged_requests
                    seconds, result = await _on_a_server(servers[name], run)
                    (its.warm if settings is plain else its.judged).append(seconds)
                    its.claims = len(result["claims"])
        stand_ins.requests = None
        with ExitStack() as held:
            folders = {name: held.enter_context(tempfile.TemporaryDirectory()) for name in roots}
            for run, name in turns:
                env = environment(folders[name], plain, roots[name])
                figures[name].command.append(await _as_a_command(env, run))
    return figures


def _ratios(seconds: list[float]) -> str:
    """The first run is left out: it warms the server, or creates the command's database."""
    low, middle, high = (pick(seconds[1:]) / UNAVOIDABLE_SECONDS for pick in (min, median, max))
    return f"{middle:.2f} times (from {low:.2f} to {high:.2f})"


def _report(figures: _Figures) -> None:
    plain, runs = figures.plain_requests, len(figures.warm)
    first = figures.command[0] / UNAVOIDABLE_SECONDS
    print(f"  Unavoidable waiting     {UNAVOIDABLE_SECONDS} s; {figures.claims} claims checked")
    print(f"  Warm server             {_ratios(figures.warm)}")
    print(f"  Whole command           {_ratios(figures.command)}; the very first, {first:.2f}")
    whole, instructions, pages = (
        [sum(len(part(body)) for body in plain[start : start + 3]) for start in range(0, len(plain), 3)]
        for part in (_prompt, _instructions, _page_text)
    )
    print(f"  Researcher's prompts    {max(whole):,} characters at most; {mean(whole):,.0f} on average")
    print(f"    instructions          {mean(instructions):,.0f} on average")
    print(f"    page text             {mean(pages):,.0f} on average")
    added = (sum(len(_prompt(body)) for body in figures.judged_requests) - sum(whole)) / runs
    calls = (len(figures.judged_requests) - len(plain)) / runs
    slower = median(figures.judged[1:]) - median(figures.warm[1:])
    print(f"  The model judge adds    {calls:.1f} calls, {added:,.0f} characters, {slower:.2f} s")
    for number, (before, after) in enumerate(pairwise(plain[-3:]), 2):
        prompt, messages = (_repeated(text(before), text(after)) for text in (_prompt, _messages))
        print(f"  Call {number} repeats as prefix {prompt:.0%} of its prompt; {messages:.0%} of its messages")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=6)
    parser.add_argument("--baseline", type=Path, help="another checkout, to measure beside this one")
    args = parser.parse_args()
    for name, figures in asyncio.run(_measure(args.data, checkouts(args.baseline), args.repeats)).items():
        print(name)
        _report(figures)


if __name__ == "__main__":
    main()
