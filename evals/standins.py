"""A model, a search engine and a web of real pages, with fixed latencies and optional faults.

A question is "Report N". The model's first turn is searches, its second reads pages, and its third quotes
a sentence from each page it was shown, so that the checker has real work to do. As the judge, it
confirms each claim by quoting it.
"""

import asyncio
import gzip
import json
import random
import re
from pathlib import Path
from typing import Any

from aiohttp import web

from evals.common import read_rows, web_settings

MODEL_SECONDS, SEARCH_SECONDS, PAGE_SECONDS = 1.0, 0.5, 0.5
UNAVOIDABLE_SECONDS = 3 * MODEL_SECONDS + SEARCH_SECONDS + PAGE_SECONDS

_HITS = 8
_CLAIM = re.compile(r'(?m)^\{"id": \d.*')
_SENTENCE = re.compile(r"(?<=[.\n]\s)[A-Z][\w ,'’%$-]{50,220}\.(?=\s)")


class StandIns:
    def __init__(self, data: Path, searches: int, pages: int) -> None:
        self._rows = [row for row in read_rows(data / "html" / "index.jsonl") if row["set"] == "zyte"]
        self._html = [gzip.decompress((data / "html" / row["file"]).read_bytes()) for row in self._rows]
        self._searches, self._pages = searches, pages
        self._random = random.Random(0)
        self.fault_share = 0.0
        self.faults = 0
        # The body of each model request, kept only if this is a list.
        self.requests: list[dict[str, Any]] | None = None

    @staticmethod
    def settings(address: str) -> dict[str, str]:
        return {
            **web_settings(address),
            "DEEPSEEK_API_KEY": "stand-in",
            "LLM_BASE_URL": f"http://{address}/v1",
        }

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if self._random.random() < self.fault_share:
            return await self._fail(request)
        if request.path.startswith("/v1/"):
            body = await request.json()
            if self.requests is not None:
                self.requests.append(body)
            await asyncio.sleep(MODEL_SECONDS)
            message = self.reply(request.host, body)
            usage = {"prompt_tokens": len(str(body)) // 4, "completion_tokens": len(str(message)) // 4}
            return web.json_response(
                {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
            )
        if request.path == "/search":
            await asyncio.sleep(SEARCH_SECONDS)
            return web.json_response({"results": self._results(request.host, request.query["q"])})
        await asyncio.sleep(PAGE_SECONDS)
        return web.Response(body=self._html[int(request.path.split("/")[3])], content_type="text/html")

    def _url(self, host: str, run: int, place: int) -> str:
        """Each run has addresses of its own, so no cache helps and a mix-up shows."""
        number = self._number(run, place)
        slug = re.sub(r"\W+", "-", self._rows[number]["url"].split("/", 3)[3]).strip("-")[:50]
        return f"http://{host}/run/{run}/{number}/{slug}"

    def sentences(self, host: str, run: int) -> list[tuple[str, str]]:
        """Up to three from each page of a run, without their stops, and each with its page's address."""
        return [
            (sentence[:-1], self._url(host, run, place))
            for place in range(self._pages)
            for sentence in _SENTENCE.findall(self._rows[self._number(run, place)]["text"])[:3]
        ]

    def _number(self, run: int, place: int) -> int:
        return (run * self._pages + place) % len(self._rows)

    def _query(self, run: int, part: int) -> str:
        return f"report {run} part {part} " + " ".join(
            self._rows[self._number(run, part)]["text"].split()[:5]
        )

    def _results(self, host: str, query: str) -> list[dict[str, str]]:
        run, part = ([*map(int, re.findall(r"\d+", query)), 0])[:2]
        places = range(part, self._searches * _HITS, self._searches)
        texts = {place: " ".join(self._rows[self._number(run, place)]["text"].split()) for place in places}
        return [
            {
                "url": self._url(host, run, place),
                "title": f"Report {run} part {part}: {text[:45]}",
                "content": text[:200],
            }
            for place, text in texts.items()
        ]

    def reply(self, host: str, body: dict[str, Any]) -> dict[str, Any]:
        messages, offered = body["messages"], len(body.get("tools", ()))
        if not offered and "</source>" in messages[-1]["content"]:
            asked = map(json.loads, _CLAIM.findall(messages[-1]["content"].rpartition("</source>")[2]))
            agreed = {"verdict": "supported", "action": "keep"}
            rulings = ({"id": each["id"], "quotes": [each.get("claim", "")], **agreed} for each in asked)
            return {"content": "\n".join(map(json.dumps, rulings))}
        turn = sum("tool_calls" in message for message in messages)
        if offered > 1 and turn < 2:
            run = int(re.findall(r"\d+", messages[1]["content"])[0])
            calls = (
                [("fetch_page", {"url": self._url(host, run, place)}) for place in range(self._pages)]
                if turn
                else [("web_search", {"query": self._query(run, part)}) for part in range(self._searches)]
            )
            made = [
                {
                    "id": f"c{turn}{n}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for n, (name, arguments) in enumerate(calls)
            ]
            return {"content": "", "tool_calls": made}
        pages = [
            message["content"] for message in messages if message.get("tool_call_id", "").startswith("c1")
        ]
        found = [
            (_SENTENCE.search(page), re.search(r"http://\S+", page))
            for page in pages
            if "<untrusted>" in page
        ]
        lines = [f"- {sentence[0][:-1]} ([source]({url[0]}))." for sentence, url in found if sentence and url]
        return {"content": "\n".join(lines) or "NOT_FOUND"}

    async def _fail(self, request: web.Request) -> web.StreamResponse:
        self.faults += 1
        fault = self._random.choice(["429", "500", "503", "garbage", "empty", "reset", "hang", "drip"])
        if fault.isdecimal():
            return web.Response(status=int(fault))
        if fault in ("garbage", "empty"):
            return web.Response(
                body=b"\x00\xff{" * 99 if fault == "garbage" else b"", content_type="application/json"
            )
        response = web.StreamResponse()
        if fault == "reset" and request.transport:
            request.transport.abort()
            return response
        if fault == "drip":
            await response.prepare(request)
        while True:
            await asyncio.sleep(1)
            if fault == "drip":
                await response.write(b"\n")
