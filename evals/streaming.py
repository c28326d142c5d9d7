"""The wait that a reader feels, with a model that writes 50 tokens a second and the default judge.

python -m evals.streaming --data DIR [--baseline DIR]

The answer is 600 words from 20 real pages, with one wrong figure in its second paragraph. The judge and the
repair start after the same delay as the answer, and are written at the same pace.
"""

import argparse
import asyncio
import json
import re
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

from aiohttp import web

from evals.chunks import HEADERS, TOKEN_CHARS, closing_events, token_events
from evals.common import serving
from evals.server import RunningServer, checkouts, running_server
from evals.standins import MODEL_SECONDS, StandIns

_TOKENS_A_SECOND = 50
_PARAGRAPHS, _WORDS_EACH = 6, 100
_FIGURE, _WRONG = re.compile(r"(?<= )\d{2,3}(?= )"), "7319"


@dataclass
class _Run:
    """What the model wrote for one question, and when."""

    number: int
    text: str = ""
    right: str = ""
    wrong: str = ""
    first_written: float = 0.0
    last_written: float = 0.0
    first_shown: float = 0.0
    ended: float = 0.0
    # The length of each prompt of the judge's and of the repair's.
    checking_chars: list[int] = field(default_factory=list)


class _Writer(StandIns):
    def __init__(self, data: Path) -> None:
        super().__init__(data, searches=4, pages=20)
        self.run = _Run(0)

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if not request.path.startswith("/v1/"):
            return await super().handle(request)
        body, run = await request.json(), self.run
        if "tools" in body:
            message = self.reply(request.host, body)
            if "tool_calls" not in message:
                message = {"content": self._answer(request.host)}
        else:
            run.checking_chars.append(sum(len(each["content"]) for each in body["messages"]))
            message = {"content": self._checked(*(each["content"] for each in body["messages"]))}
        await asyncio.sleep(MODEL_SECONDS)
        text, started = message["content"], time.perf_counter()
        usage = {"prompt_tokens": len(str(body)) // 4, "completion_tokens": len(str(message)) // 4}
        response = web.StreamResponse(headers=HEADERS)
        if body.get("stream"):
            await response.prepare(request)
        for count, event in enumerate(token_events(text), 1):
            await asyncio.sleep(started + count / _TOKENS_A_SECOND - time.perf_counter())
            if body.get("stream"):
                await response.write(event)
            if "tools" in body:
                run.last_written = time.perf_counter()
                if not run.first_written and count * TOKEN_CHARS >= text.index("\n\n"):
                    run.first_written = run.last_written
        if not body.get("stream"):
            choice = {"message": message, "finish_reason": "stop"}
            return web.json_response({"choices": [choice], "usage": usage})
        await response.write(closing_events(message, usage))
        return response

    def _answer(self, host: str) -> str:
        """The same for every checkout, whichever passages it has shown."""
        run, found = self.run, self.sentences(host, self.run.number)
        run.right, its_url = next(each for each in found if _FIGURE.search(each[0]))
        run.wrong = _FIGURE.sub(_WRONG, run.right, 1)
        rest = (each for each in found if each[0] != run.right)
        paragraphs, words = [], 0
        for number in range(1, _PARAGRAPHS + 1):
            sentences: list[str] = []
            while words < number * _WORDS_EACH:
                text, url = (run.wrong, its_url) if number == 2 and not sentences else next(rest)
                sentences.append(f"{text} ([source]({url})).")
                words += len(text.split())
            paragraphs.append(" ".join(sentences))
        run.text = "\n\n".join(paragraphs)
        return run.text

    def _checked(self, instructions: str, prompt: str) -> str:
        """The judge's or the repair's reply, in the form that the checkout asks for."""
        run = self.run
        if "whole corrected text" in instructions:
            return run.text.replace(run.wrong, run.right)
        asked = [json.loads(line) for line in re.findall(r'(?m)^\{"id": ?\d.*', prompt)]
        if '"action"' in instructions:
            corrected = re.search(rf"{re.escape(run.wrong)} \S+", run.text)
            assert corrected
            text = corrected[0].replace(run.wrong, run.right)
            return "\n".join(
                json.dumps({"id": each["id"], "action": "correct", "text": text}) for each in asked
            )
        return "\n".join(json.dumps(self._ruling(each, '"quotes"' in instructions)) for each in asked)

    def _ruling(self, asked: dict[str, Any], takes_many: bool) -> dict[str, Any]:
        is_wrong = _WRONG in asked["claim"]
        said = self.run.right if is_wrong else asked["claim"].rstrip(".")
        quoted = {"quotes": [said]} if takes_many else {"quote": " ".join(said.split()[:20])}
        flagged = {"verdict": "contradicted", "fault": _WRONG, "reason": "the source gives another figure"}
        return {"id": asked["id"], **quoted, **(flagged if is_wrong else {"verdict": "supported"})}


async def _follow(server: RunningServer, run: _Run) -> None:
    async with server.http.post(
        "/api/runs", json={"mode": "ask", "question": f"Report {run.number}"}
    ) as reply:
        path = f"/api/runs/{(await reply.json())['id']}"
    async with server.http.get(f"{path}/events?text=true", read_bufsize=2**24) as events:
        async for line in events.content:
            if line.strip() == b"event: text":
                run.first_shown = run.first_shown or time.perf_counter()
    run.ended = time.perf_counter()
    run.first_shown = run.first_shown or run.ended
    async with server.http.get(path) as reply:
        result = await reply.json()
    if result["status"] != "answered" or _WRONG in result["report"] or run.right not in result["report"]:
        raise SystemExit(f"Not a fair run: {result['status']}, with this report.\n\n{result['report']}")


async def _measure(data: Path, roots: dict[str, Path], repeats: int) -> dict[str, list[_Run]]:
    writer = _Writer(data)
    runs: dict[str, list[_Run]] = {name: [] for name in roots}
    async with serving(writer.handle) as address, AsyncExitStack() as stack:
        servers = {
            name: await stack.enter_async_context(running_server(writer.settings(address), root))
            for name, root in roots.items()
        }
        for number, name in product(range(repeats + 1), roots):
            writer.run = _Run(number)
            await _follow(servers[name], writer.run)
            # The first run warms the server.
            runs[name] += [writer.run] * (number > 0)
    return runs


def _spread(values: list[float], digits: int = 2) -> str:
    low, middle, high = (f"{pick(values):,.{digits}f}" for pick in (min, median, max))
    return f"{middle} (from {low} to {high})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--baseline", type=Path, help="another checkout, to measure beside this one")
    args = parser.parse_args()
    waits = []
    for name, runs in asyncio.run(_measure(args.data, checkouts(args.baseline), args.repeats)).items():
        last = [run.ended - run.last_written for run in runs]
        waits.append(median(last))
        first = [run.first_shown - run.first_written for run in runs]
        print(name)
        print(f"  Seconds from writing the first paragraph to showing it  {_spread(first)}")
        print(f"  Seconds from the last token to the final verdicts       {_spread(last)}")
        print(f"  Calls to judge and repair  {_spread([len(run.checking_chars) for run in runs], 0)}")
        print(f"  Their prompts' characters  {_spread([sum(run.checking_chars) for run in runs], 0)}")
    if args.baseline:
        print(f"The wait after the last token is {waits[0] / waits[1]:.2f} times the baseline's.")


if __name__ == "__main__":
    main()
