"""Web and news search over the configured back ends, cached."""

import asyncio
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import chain, zip_longest

import aiohttp

from tools.cache import Cache
from tools.config import WebConfig
from tools.errors import ToolError
from tools.search import google_news
from tools.search.chain import Chain
from tools.search.quality import Domains
from tools.search.selection import is_useful, rank
from tools.search.source import Hit, Query, Source
from tools.types import Document

_MAX_HITS = 50
_NEWS_CACHE_SECONDS = 300
# How long a second opinion may hold up results that are already in hand.
_GRACE_SECONDS = 3
_COMMUNITY_SITES = ("reddit.com", "news.ycombinator.com", "stackexchange.com")


class Searcher:
    def __init__(self, config: WebConfig, http: aiohttp.ClientSession, domains: Domains) -> None:
        self._config, self._domains = config, domains
        self._chain = Chain([sources_of(name, config, http) for name in config.search])
        uses_feed = config.google_news and "ddgs" in config.search
        self._feed = [Chain([[google_news.source(http)]])] if uses_feed else []
        self._cache: Cache[list[Document]] = Cache(max_bytes=16_000_000)

    async def search(self, query: Query, limit: int, *, fresh: bool, community: bool) -> list[Document]:
        if not self._config.search:
            raise ToolError("unavailable", "Search is turned off; only the given documents can be used.")
        # With allowed domains, the request has already said where to look.
        if not community or query.filter.include_domains or limit < 2:
            return (await self._ranked(query, fresh, self._config.search_seconds))[:limit]
        started = asyncio.get_running_loop().time()
        hits = await self._ranked(query, fresh, self._config.search_seconds)
        voices = [hit for hit in hits if _is_discussion(hit)]
        if not voices:
            left = self._config.search_seconds - (asyncio.get_running_loop().time() - started)
            voices = await self._discussions(query, fresh, min(_GRACE_SECONDS, left))
        if not voices or voices[0] in hits[:limit]:
            return hits[:limit]
        return [*hits[: limit - 1], voices[0]]

    async def _discussions(self, query: Query, fresh: bool, seconds: float) -> list[Document]:
        narrowed = query.filter.model_copy(update={"include_domains": _COMMUNITY_SITES})
        try:
            return await self._ranked(replace(query, filter=narrowed), fresh, seconds)
        except ToolError:
            return []

    async def _ranked(self, query: Query, fresh: bool, seconds: float) -> list[Document]:
        key = replace(query, text=query.text.casefold())
        if not fresh and (known := self._cache.get(key)):
            return known
        chains = [self._chain, *self._feed] if query.news else [self._chain]
        hits, is_complete = await merged(chains, query, seconds)
        ranked = await asyncio.to_thread(rank, query, hits[:_MAX_HITS], self._domains)
        if ranked and is_complete:
            keep = (
                min(self._config.cache_seconds, _NEWS_CACHE_SECONDS)
                if query.news
                else self._config.cache_seconds
            )
            self._cache.put(key, ranked, sum(1500 + 2 * len(hit.text) for hit in ranked), keep)
        return ranked


async def merged(chains: list[Chain], query: Query, seconds: float) -> tuple[list[Hit], bool]:
    """The chains' hits in turn, and whether every chain answered."""
    tasks = [asyncio.create_task(_attempt(each, query, seconds)) for each in chains]
    try:
        done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if pending:
            first = done.pop().result()
            await asyncio.wait(pending, timeout=_GRACE_SECONDS if isinstance(first, list) and first else None)
        outcomes = [task.result() for task in tasks if task.done()]
    finally:
        for task in tasks:
            task.cancel()
    answers = [outcome for outcome in outcomes if isinstance(outcome, list)]
    if not answers:
        raise next(outcome for outcome in outcomes if isinstance(outcome, ToolError))
    return list(filter(None, chain.from_iterable(zip_longest(*answers)))), len(answers) == len(chains)


async def _attempt(backends: Chain, query: Query, seconds: float) -> list[Hit] | ToolError:
    try:
        return await backends.search(query, partial(is_useful, query), seconds)
    except ToolError as error:
        return error


def _is_discussion(hit: Document) -> bool:
    # An encyclopaedia is written by a community, but is not where people report their experience.
    return hit.kind == "community" and "wikipedia.org" not in hit.url


def sources_of(name: str, config: WebConfig, http: aiohttp.ClientSession) -> list[Source]:
    return list(import_module(f"tools.search.backends.{name}").sources(config, http))
