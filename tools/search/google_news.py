"""Google News: its RSS search, and the publisher's address behind each of its links."""

import asyncio
import io
import re
from dataclasses import replace
from functools import partial
from typing import Any

import aiohttp

from tools.cache import Cache
from tools.config import WebConfig
from tools.errors import ToolError
from tools.fetch.network import certificates, proxy_for
from tools.search.locales import google_edition
from tools.search.pacing import Pacer
from tools.search.quality import RECENCY_DAYS
from tools.search.source import Hit, Query, SearchError, Source, make_hit, request

FEED = "https://news.google.com/rss/search"
SECONDS_BETWEEN = 0.3
_LINK = re.compile(r"https?://news\.google\.com/(?:rss/)?(?:articles|read)/[\w-]+(?:\?.*)?")
_MAX_ENTRIES = 40


def source(http: aiohttp.ClientSession) -> Source:
    return Source("Google News", partial(_search, http), SECONDS_BETWEEN, web=False)


async def _search(http: aiohttp.ClientSession, query: Query) -> list[Hit]:
    when = f" when:{RECENCY_DAYS[query.filter.recency]}d" if query.filter.recency else ""
    params = {"q": query.with_sites + when, **google_edition(*query.locale)}
    return await asyncio.to_thread(_entries, await request(http, "GET", FEED, params=params))


def _entries(body: bytes) -> list[Hit]:
    import feedparser

    # Given bytes or a string, feedparser would try them as a path or an address.
    feed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version"):
        raise SearchError("sent a consent or block page instead of its feed", rest=True)
    return [_hit(entry) for entry in feed.entries[:_MAX_ENTRIES]]


def _hit(entry: Any) -> Hit:
    origin = entry.get("source", {})
    publisher = origin.get("title", "")
    headline = entry.get("title", "").removesuffix(f" - {publisher}")
    hit = make_hit(entry.get("link"), headline, "", entry.get("published"), publisher)
    return replace(hit, home=origin.get("href", ""))


def is_feed_link(url: str) -> bool:
    return _LINK.fullmatch(url) is not None


class LinkDecoder:
    """Each link costs two requests and bursts are throttled, so only links that are opened come here."""

    def __init__(self, config: WebConfig) -> None:
        self._seconds, self._proxy = config.fetch_seconds, proxy_for(config, FEED)
        self._pacer = Pacer(SECONDS_BETWEEN)
        self._decoded: Cache[str] = Cache(max_bytes=2_000_000)

    async def decode(self, url: str) -> str:
        if known := self._decoded.get(url):
            return known
        reply: dict[str, Any] = {}
        if self._pacer.wait < self._seconds / 2:
            try:
                async with asyncio.timeout(self._seconds):
                    await self._pacer.take_turn()
                    reply = await asyncio.to_thread(_decode, url, self._seconds / 2, self._proxy)
            except TimeoutError:
                reply = {}
        if not reply.get("success"):
            raise ToolError(
                "unreachable",
                "Google News did not give the publisher's address; search for the headline instead.",
            )
        decoded = str(reply["decoded_url"])
        self._decoded.put(url, decoded, len(url) + len(decoded))
        return decoded


def _decode(url: str, seconds: float, proxy: str | None) -> dict[str, Any]:
    import httpx
    from googlenewsdecoder import GoogleDecoder

    class Decoder(GoogleDecoder):
        def __init__(self) -> None:
            # Its own client would trust a bundled list of certificates, and not the system's.
            self.client = httpx.Client(
                proxy=proxy,
                timeout=seconds,
                verify=certificates(),
                follow_redirects=True,
                http2=True,
                trust_env=False,
            )

    with Decoder() as decoder:
        return dict(decoder.decode_google_news_url(url))
