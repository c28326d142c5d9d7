"""A small web with a SearXNG in front of it."""

import asyncio
import re
from dataclasses import dataclass
from html import escape

from aiohttp import web

from tests.servers.base import LoopbackServer


@dataclass
class Page:
    title: str
    text: str
    published: str | None = None
    # What search shows. By default, the start of the text.
    snippet: str | None = None


PAGES = {
    "/bridge": Page(
        "Karsund Bridge",
        "The Karsund Bridge opened in 1994. "
        "The bridge is 1,280 metres long and carries 42,000 vehicles a day.\n\n"
        "Building the Karsund Bridge cost 25 million euros. Its maintenance crew has 40 staff.",
        "2024-03-05",
    ),
    "/tunnel": Page(
        "Velmar Tunnel",
        "The Velmar Tunnel opened in 2008. The tunnel is 2,560 metres long and has two lanes.\n\n"
        "The Velmar Tunnel employs 400 staff, most of them in ventilation and rescue.",
        "2025-06-20",
    ),
    "/ferry": Page(
        "Ostby Ferry",
        "The Ostby Ferry has crossed the strait since 1921. A crossing on the ferry takes 35 minutes.",
    ),
}


def _words(text):
    return {word for word in re.findall(r"\w+", text.lower()) if len(word) > 3}


class FakeWeb(LoopbackServer):
    def __init__(self, pages=PAGES):
        self.pages = dict(pages)
        self.queries = []
        self.fetched = []
        self.search_status = 200
        # Seconds that each search or page takes.
        self.search_delay = 0
        self.page_delay = 0
        # A coroutine function that sees each request first.
        self.intercept = None

    @property
    def env(self):
        return {
            "GROUNDWIRE_SEARCH": "searxng",
            "SEARXNG_URL": self.url,
            "GROUNDWIRE_FETCH_ALLOW": self.address,
            "GROUNDWIRE_SCHOLAR": "none",
            "GROUNDWIRE_ARCHIVE": "false",
            "GROUNDWIRE_DOCTOR_URLS": f"{self.url}/bridge",
        }

    async def handle(self, request):
        if self.intercept:
            await self.intercept(request)
        if request.path == "/search":
            return await self._search(request.query["q"])
        self.fetched.append(request.path)
        await asyncio.sleep(self.page_delay)
        if (page := self.pages.get(request.path)) is None:
            return web.Response(status=404)
        date = (
            f'<meta property="article:published_time" content="{page.published}">' if page.published else ""
        )
        body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in page.text.split("\n\n"))
        head = f"<title>{escape(page.title)}</title>{date}"
        html = f"<html><head>{head}</head><body><article>{body}</article></body></html>"
        return web.Response(text=html, content_type="text/html")

    async def _search(self, query):
        self.queries.append(query)
        await asyncio.sleep(self.search_delay)
        if self.search_status != 200:
            return web.Response(status=self.search_status)
        shared = {path: len(_words(query) & _words(f"{p.title} {p.text}")) for path, p in self.pages.items()}
        results = [
            {
                "url": self.url + path,
                "title": self.pages[path].title,
                "content": self.pages[path].snippet or self.pages[path].text.partition("\n")[0],
                "publishedDate": self.pages[path].published,
            }
            for path in sorted(filter(shared.get, shared), key=shared.get, reverse=True)
        ]
        return web.json_response({"results": results, "unresponsive_engines": []})
