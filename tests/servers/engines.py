"""Stand-ins for the search services, each speaking its own format to its real client library."""

import asyncio
import json
import time
from datetime import UTC, datetime
from email.utils import format_datetime
from html import escape
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
from aiohttp import web
from ddgs.http_client import HttpClient

from tests.servers.base import LoopbackServer
from tools.search import google_news
from tools.search.backends import brave, tavily

BRAVE_KEY = "brave-secret"
_SERVICES = {
    "html.duckduckgo.com": "duckduckgo",
    "duckduckgo.com": "duckduckgo_news",
    "www.bing.com": "bing",
    "www.mojeek.com": "mojeek",
    "news.google.com": "google",
    "searxng": "searxng",
    "brave": "brave",
    "tavily": "tavily",
}


def row(url, title, text="", when=None, publisher="The Daily"):
    return SimpleNamespace(url=url, title=title, text=text, when=when, publisher=publisher)


class Engines(LoopbackServer):
    """`replies[service]` lists what to answer in turn; the last repeats, and the default is 403.

    A reply is a list of rows, a status, a body, a response, or None to hang.
    """

    def __init__(self):
        self.replies = {}
        self.requests = []
        # Google News article id to the publisher's address.
        self.links = {}

    def intercept(self, monkeypatch):
        """Send every request of these clients here. No socket guard sees ddgs, whose transport is Rust."""
        ddgs_request, httpx_request = HttpClient.request, httpx.HTTPTransport.handle_request

        def local(url):
            parts = urlsplit(str(url))
            return f"{self.url}/{parts.hostname}{parts.path or '/'}?{parts.query}"

        def through_ddgs(client, method, url, **options):
            return ddgs_request(client, method, local(url), **options)

        def through_httpx(transport, request):
            request.url = httpx.URL(local(request.url))
            return httpx_request(transport, request)

        for name in ("ddgs_proxy", "primp_proxy", "http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setattr(HttpClient, "request", through_ddgs)
        monkeypatch.setattr(httpx.HTTPTransport, "handle_request", through_httpx)
        monkeypatch.setattr(google_news, "FEED", f"{self.url}/news.google.com/rss/search")
        monkeypatch.setattr(brave, "API", f"{self.url}/brave")
        monkeypatch.setattr(tavily, "API", f"{self.url}/tavily")

    def asked(self, service):
        return [request for request in self.requests if request.service == service]

    async def handle(self, request):
        host, _, path = request.path[1:].partition("/")
        service = _SERVICES.get(host, host)
        sent = await request.json() if request.content_type == "application/json" else await request.post()
        if service == "duckduckgo_news" and not path:
            return web.Response(text='vqd="1-2"')
        if service == "google" and path != "rss/search":
            service = "decoder"
        fields = {**request.query, **sent}
        self.requests.append(
            SimpleNamespace(
                service=service, path=path, fields=fields, headers=request.headers, at=time.monotonic()
            )
        )
        if service == "decoder":
            return self._decode(path, fields)
        if service == "brave" and request.headers.get("X-Subscription-Token") != BRAVE_KEY:
            return web.json_response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, status=422)
        replies = self.replies.get(service, [403])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply is None:
            await asyncio.sleep(60)
        if isinstance(reply, int):
            return web.Response(status=reply)
        if isinstance(reply, web.Response):
            return reply
        return web.Response(text=reply if isinstance(reply, str) else _FORMATS[service](reply, path))

    def _decode(self, path, fields):
        if path.startswith("rss/articles/"):
            if path.rpartition("/")[2] not in self.links:
                return web.Response(status=302, headers={"Location": "https://consent.google.com/m"})
            return web.Response(
                text='<c-wiz><div jscontroller="a" data-n-a-sg="s" data-n-a-ts="1"></div></c-wiz>'
            )
        url = next(url for article, url in self.links.items() if article in fields["f.req"])
        return web.Response(
            text=")]}'\n\n" + json.dumps([["wrb.fr", "Fbv4je", json.dumps(["garturlres", url])]])
        )


def _duckduckgo(rows, _):
    items = (
        f'<div class="result__body"><h2>{escape(r.title)}</h2>'
        f'<a href="{escape(r.url)}">{escape(r.text)}</a></div>'
        for r in rows
    )
    return f"<html><body>{''.join(items) or 'No results.'}</body></html>"


def _mojeek(rows, _):
    items = (
        f'<li><h2><a href="{escape(r.url)}">{escape(r.title)}</a></h2><p class="s">{escape(r.text)}</p></li>'
        for r in rows
    )
    return f'<html><body><ul class="results">{"".join(items)}</ul></body></html>'


def _duckduckgo_news(rows, _):
    items = [
        {
            "date": int(r.when.timestamp()),
            "title": r.title,
            "excerpt": r.text,
            "url": r.url,
            "source": r.publisher,
        }
        for r in rows
    ]
    return json.dumps({"results": items})


def _bing(rows, _):
    """Here a row's `when` is the label that Bing shows, such as "3 years ago"."""
    items = (
        f'<div class="news-card newsitem" url="{r.url}" data-title="{escape(r.title)}" data-author="Daily">'
        f'<span aria-label="{r.when}"></span><div class="snippet">{escape(r.text)}</div></div>'
        for r in rows
    )
    return f'<html><head><meta charset="utf-8"></head><body>{"".join(items)}</body></html>'


def _google(rows, _):
    items = (
        f"<item><title>{escape(r.title)} - {r.publisher}</title>"
        f"<link>https://news.google.com/rss/articles/id{number}?oc=5</link>"
        f"<pubDate>{format_datetime(r.when or datetime.now(UTC), usegmt=True)}</pubDate>"
        f'<source url="{r.url}">{r.publisher}</source></item>'
        for number, r in enumerate(rows)
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{"".join(items)}</channel></rss>'


def _results(rows, text, date):
    return {
        "results": [
            {"url": r.url, "title": r.title, text: r.text, date: r.when and r.when.isoformat()} for r in rows
        ]
    }


def _brave(rows, path):
    found = _results(rows, "description", "page_age")
    return json.dumps(found if path.startswith("news") else {"web": found} if rows else {})


_FORMATS = {
    "duckduckgo": _duckduckgo,
    "bing": _bing,
    "mojeek": _mojeek,
    "duckduckgo_news": _duckduckgo_news,
    "google": _google,
    "brave": _brave,
    "searxng": lambda rows, _: json.dumps(_results(rows, "content", "publishedDate")),
    "tavily": lambda rows, _: json.dumps(_results(rows, "content", "published_date")),
}
