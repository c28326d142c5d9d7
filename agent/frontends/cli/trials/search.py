"""Each search engine by itself, and the news feed with its link decoding."""

import asyncio
from dataclasses import replace

import aiohttp

from agent.frontends.cli.trials.finding import Finding
from tools.config import SEARCH_BACKENDS, WebConfig
from tools.errors import ToolError
from tools.search import google_news
from tools.search.chain import explain
from tools.search.searcher import sources_of
from tools.search.source import Hit, Query, SearchError, Source
from tools.types import SourceFilter
from tools.urls import host

NETWORK_REMEDY = "Check the network. Behind a company proxy, set HTTPS_PROXY and trust its certificate."
_SECONDS = 15
_QUERY = "weather forecast"
_REMEDIES = {
    "ddgs": "Free engines block some networks. Try later, or add another back end to GROUNDWIRE_SEARCH.",
    "searxng": "Check SEARXNG_URL, and that its search.formats has json and its limiter is off.",
}
_FEED_REMEDY = "Google refuses some networks. Try later, or set GROUNDWIRE_GOOGLE_NEWS=false."


async def try_search(config: WebConfig, http: aiohttp.ClientSession) -> list[Finding]:
    if not config.search:
        return [Finding("search", "none", "off", "Only the given documents are used.")]
    trials = [_back_end(config, http, name, news) for news in (False, True) for name in config.search]
    if config.google_news and "ddgs" in config.search:
        trials.append(_feed(config, http))
    return [finding for group in await asyncio.gather(*trials) for finding in group]


async def ask(source: Source, query: Query) -> list[Hit] | SearchError:
    try:
        async with asyncio.timeout(_SECONDS):
            return await source.search(query)
    except Exception as error:
        return explain(error)


def judged(part: str, name: str, hits: list[Hit] | SearchError, remedy: str) -> Finding:
    if isinstance(hits, SearchError):
        return Finding(part, name, "fail", f"It {hits}.", NETWORK_REMEDY if hits.is_unreached else remedy)
    if not any(host(hit.url) for hit in hits):
        return Finding(part, name, "warn", "It answers, but found nothing for a common query.", remedy)
    dated = sum(hit.published is not None for hit in hits)
    return Finding(part, name, "ok", f"Results for a trial query: {len(hits)}, with {dated} dated.")


async def _back_end(config: WebConfig, http: aiohttp.ClientSession, name: str, news: bool) -> list[Finding]:
    sources = [source for source in sources_of(name, config, http) if (source.news if news else source.web)]
    remedy = _REMEDIES.get(name) or f"Check {str(SEARCH_BACKENDS[name]).upper()} and its plan's quota."
    if news:
        # A free plan allows one request a second.
        await asyncio.sleep(
            max((1.0 for source in sources if source.web and source.seconds_between), default=0)
        )
    replies = await asyncio.gather(*(ask(source, Query(_QUERY, SourceFilter(), news)) for source in sources))
    part = "news" if news else "search"
    found = [judged(part, source.name, hits, remedy) for source, hits in zip(sources, replies, strict=True)]
    if any(finding.outcome == "ok" for finding in found):
        # One engine that answers is enough for a back end.
        return [replace(each, outcome="warn") if each.outcome == "fail" else each for each in found]
    return found


async def _feed(config: WebConfig, http: aiohttp.ClientSession) -> list[Finding]:
    hits = await ask(google_news.source(http), Query(_QUERY, SourceFilter(), news=True))
    found, name = judged("news", "Google News", hits, _FEED_REMEDY), "Google News links"
    if isinstance(hits, SearchError) or not hits:
        return [found]
    try:
        url = await google_news.LinkDecoder(config).decode(hits[0].url)
    except ToolError:
        detail = "A link could not be decoded, so the feed gives headlines alone."
        return [found, Finding("news", name, "fail", detail, _FEED_REMEDY)]
    return [found, Finding("news", name, "ok", f"A link leads to {host(url)}.")]
