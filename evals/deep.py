"""What a deep report takes and costs, on stand-ins with real pages.

python -m evals.deep --data DIR [--model-seconds 5] [--pairs 2]

Each section makes three searches, reads three pages in each of two turns, and quotes about 430 words of them.
The default report also plans six sections, and sends three of them back for a second round.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from aiohttp import web

from agent.llm.providers import PROVIDERS
from agent.research.pipeline import research
from agent.research.services import Services, open_services
from agent.schema.job import Job
from agent.schema.request import Request
from agent.schema.result import Result
from agent.settings import load_settings
from evals.common import serving
from evals.standins import MODEL_SECONDS, StandIns

_SECTIONS, _SEARCHES, _PAGES_A_TURN, _READING_TURNS = 6, 3, 3, 2
_SENTENCE = re.compile(r"(?<=[.\n]\s)[A-Z][\w ,'’%$-]{50,220}\.(?=\s)")
_CITED = re.compile(r"(?m)^[A-Z].*\)\)\.$")


class _Reporter(StandIns):
    def __init__(self, data: Path, model_seconds: float) -> None:
        super().__init__(data, _SEARCHES, _PAGES_A_TURN * _READING_TURNS)
        self._extra_seconds = max(0.0, model_seconds - MODEL_SECONDS)
        self._numbers = count()
        self.has_gaps = False

    def titles(self, sections: int) -> list[str]:
        """Each has pages of its own, at addresses that no cache has seen."""
        return [f"Report {next(self._numbers)}" for _ in range(sections)]

    async def handle(self, request: web.Request) -> web.StreamResponse:
        await asyncio.sleep(self._extra_seconds * request.path.startswith("/v1/"))
        return await super().handle(request)

    def reply(self, host: str, body: dict[str, Any]) -> dict[str, Any]:
        system, asked = (message["content"] for message in body["messages"][:2])
        if system.startswith("You plan"):
            return {"content": json.dumps({"sections": self.titles(_SECTIONS)})}
        if system.startswith("You edit"):
            gaps = [{"section": number, "question": "What else?"} for number in (1, 2, 3) if self.has_gaps]
            return {"content": json.dumps({"research": gaps})}
        if system.startswith("The sections"):
            return {"content": "\n".join(["## Summary", *_CITED.findall(asked)[:12]])}
        if not (section := re.search(r"Your section: Report (\d+).*?Write (\d+) words", asked, re.DOTALL)):
            return super().reply(host, body)
        is_again = "already says" in asked
        run = int(section[1]) + 1000 * is_again
        turn = sum("tool_calls" in message for message in body["messages"])
        if turn > (1 if is_again else _READING_TURNS):
            return {"content": _quoted(body["messages"], int(section[2]))}
        places = range((turn - 1) * _PAGES_A_TURN, turn * _PAGES_A_TURN)
        calls = (
            [("fetch_page", {"url": self._url(host, run, place)}) for place in places]
            if turn
            else [("web_search", {"query": self._query(run, part)}) for part in range(_SEARCHES)]
        )
        functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls]
        made = [
            {"id": f"c{turn}{n}", "type": "function", "function": each} for n, each in enumerate(functions)
        ]
        return {"content": "", "tool_calls": made}


def _quoted(messages: list[dict[str, Any]], words: int) -> str:
    pages = [each["content"] for each in messages if each.get("tool_call_id", "c0")[:2] != "c0"]
    found = sorted(
        (place, f"{sentence[:-1]} ([source]({url[0]})).")
        for page in pages
        if "<untrusted>" in page and (url := re.search(r"http://\S+", page))
        for place, sentence in enumerate(_SENTENCE.findall(page.partition("</untrusted>")[0]))
    )
    lines: list[str] = []
    while found and sum(len(line.split()) - 1 for line in lines) < words:
        lines.append(found.pop(0)[1])
    return "\n\n".join(lines) or "NOT_FOUND"


async def _report(services: Services, **fields: Any) -> Result:
    request = Request(mode="deep", question="What is in the news?", **fields)
    result = (await research(Job(request=request), services)).result
    assert result.status == "answered", result.report
    return result


async def _measure(data: Path, model_seconds: float, pairs: int, folder: str) -> None:
    reporter = _Reporter(data, model_seconds)
    async with serving(reporter.handle) as address:
        settings = load_settings({**StandIns.settings(address), "GROUNDWIRE_DATA_DIR": folder})
        async with open_services(settings) as services:
            # First, so that the timed runs find the workers started.
            reporter.has_gaps = True
            whole = await _report(services)
            reporter.has_gaps = False
            seconds: dict[int, list[float]] = {1: [], _SECTIONS: []}
            for sections in [*seconds] * pairs:
                result = await _report(services, outline=reporter.titles(sections), words=500 * sections)
                seconds[sections].append(result.usage.seconds)
    used, provider = whole.usage, PROVIDERS["deepseek"]
    listed = provider.prices[provider.model].worst_case(used.input_tokens, used.output_tokens)
    words = sum(len(claim.text.split()) for claim in whole.claims)
    print(
        f"Default report: {words:,} words in claims, {dict(Counter(claim.verdict for claim in whole.claims))}"
    )
    print(f"{used.model_calls} model calls, {used.tool_calls} tool calls")
    print(f"{used.input_tokens:,} tokens in and {used.output_tokens:,} out: ${listed:.3f} at list price")
    print(f"Seconds, at {model_seconds:g} s a model call: {seconds}")
    print(f"Six sections take {median(seconds[_SECTIONS]) / median(seconds[1]):.2f} times as long as one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model-seconds", type=float, default=5)
    parser.add_argument("--pairs", type=int, default=2)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_measure(given.data, given.model_seconds, given.pairs, folder))


if __name__ == "__main__":
    main()
