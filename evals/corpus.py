"""A set of pages served as a small web, behind a plain BM25 search that shares no code with the product."""

import math
import re
from collections import Counter, defaultdict
from html import escape
from typing import Any

from aiohttp import web

_HITS = 10
_SNIPPET_CHARS = 200


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class Corpus:
    def __init__(self, pages: list[dict[str, Any]]) -> None:
        self._pages = pages
        self._lengths: list[int] = []
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        for number, page in enumerate(pages):
            words = _words(f"{page['title']} {page['text']}")
            self._lengths.append(len(words))
            for word, count in Counter(words).items():
                self._postings[word][number] = count

    async def handle(self, request: web.Request) -> web.Response:
        if request.path == "/search":
            results = [
                {
                    "url": f"http://{request.host}/page/{number}",
                    "title": self._pages[number]["title"],
                    "content": self._snippet(number),
                }
                for number in self._search(request.query["q"])
            ]
            return web.json_response({"results": results})
        wanted = request.path.removeprefix("/page/")
        if not wanted.isdecimal() or int(wanted) >= len(self._pages):
            return web.Response(status=404)
        title, text = (escape(self._pages[int(wanted)][part]) for part in ("title", "text"))
        html = (
            f"<html><head><title>{title}</title></head><body><article><p>{text}</p></article></body></html>"
        )
        return web.Response(text=html, content_type="text/html")

    def _snippet(self, number: int) -> str:
        text: str = self._pages[number]["text"]
        return text if len(text) <= _SNIPPET_CHARS else text[:_SNIPPET_CHARS].rpartition(" ")[0] + " …"

    def _search(self, query: str) -> list[int]:
        mean_length = sum(self._lengths) / len(self._lengths)
        scores: dict[int, float] = defaultdict(float)
        for word in sorted(set(_words(query))):
            holders = self._postings.get(word, {})
            rarity = math.log(1 + (len(self._pages) - len(holders) + 0.5) / (len(holders) + 0.5))
            for number, count in holders.items():
                damping = 1.2 * (0.25 + 0.75 * self._lengths[number] / mean_length)
                scores[number] += rarity * count * 2.2 / (count + damping)
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_HITS]
