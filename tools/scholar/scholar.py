"""Searching for papers and looking DOIs up, across the services that the operator allows."""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

import aiohttp

from tools.cache import Cache
from tools.config import WebConfig
from tools.errors import ToolError
from tools.limits import MAX_QUERY_CHARS
from tools.scholar.crossref import Crossref
from tools.scholar.dois import doi_of_page
from tools.scholar.europepmc import EuropePmc
from tools.scholar.openalex import OpenAlex
from tools.scholar.papers import Standing, combined
from tools.scholar.service import keywords
from tools.search.chain import Chain
from tools.search.searcher import merged
from tools.search.source import Hit, Query, SearchError
from tools.types import Document, Failure, Paper, SearchResults, SourceFilter

_T = TypeVar("_T")

_HITS = 6
_RECORD_SECONDS = 6 * 3600
_MAX_LOOK_UPS = 300


class Scholar:
    """One for a process. Expected failures are returned, never raised."""

    def __init__(self, config: WebConfig, http: aiohttp.ClientSession) -> None:
        self._config = config
        self._crossref = Crossref(config, http) if "crossref" in config.scholar else None
        self._openalex = OpenAlex(config, http) if "openalex" in config.scholar else None
        self._europepmc = EuropePmc(config, http) if "europepmc" in config.scholar else None
        self._chains = [Chain([[each.source]]) for each in (self._openalex, self._europepmc) if each]
        self._searches: Cache[SearchResults] = Cache(max_bytes=8_000_000)
        self._standings: Cache[Standing] = Cache(max_bytes=8_000_000)
        self._pending: dict[str, asyncio.Task[Standing]] = {}

    async def close(self) -> None:
        for task in self._pending.values():
            task.cancel()
        await asyncio.gather(*self._pending.values(), return_exceptions=True)

    async def search(
        self, text: str, filter: SourceFilter, *, fresh: bool = False
    ) -> SearchResults | Failure:
        query = Query(keywords(text[:MAX_QUERY_CHARS]), filter)
        if not self._chains:
            return Failure(cause="unavailable", message="Scholarly search is turned off.")
        if not query.text:
            return Failure(cause="invalid", message="The query is empty.")
        key = replace(query, text=query.text.casefold())
        if not fresh and (known := self._searches.get(key)):
            return known
        try:
            hits, is_complete = await merged(self._chains, query, self._config.search_seconds)
        except ToolError as error:
            return Failure(cause="unavailable", message=error.message)
        found = SearchResults(hits=tuple(map(_document, _distinct(hits)[:_HITS])))
        if found.hits and is_complete:
            self._searches.put(key, found, 2 * len(found.model_dump_json()), self._config.cache_seconds)
        return found

    async def full_text(self, url: str) -> bytes | None:
        """The HTML of a page that a service gives better than its site does; else None."""
        with suppress(SearchError):
            return await self._europepmc.full_text(url) if self._europepmc else None
        return None

    def look_ahead(self, dois: Iterable[str | None]) -> None:
        """Start on DOIs that are likely to be asked for, so that the answers come beside the research."""
        for doi in filter(None, dois if self._config.scholar else ()):
            is_new = doi not in self._pending and self._standings.get(doi) is None
            if is_new and len(self._pending) < _MAX_LOOK_UPS:
                self._pending[doi] = asyncio.create_task(self._look_up_and_keep(doi))

    def look_ahead_at(self, page: Document) -> None:
        self.look_ahead([doi_of_page(page)])

    async def look_up(self, dois: list[str], seconds: float) -> dict[str, Standing]:
        self.look_ahead(dois)
        tasks = {doi: self._pending[doi] for doi in dois if doi in self._pending}
        if tasks:
            # Those that are late go on, for whichever run asks next.
            await asyncio.wait(tasks.values(), timeout=seconds)
        ended = {doi: task.result() for doi, task in tasks.items() if task.done() and not task.cancelled()}
        late = Standing(problem="the look-up did not end in time")
        return {doi: ended.get(doi) or self._standings.get(doi) or late for doi in dois}

    async def _look_up_and_keep(self, doi: str) -> Standing:
        try:
            standing = await self._standing(doi)
        finally:
            del self._pending[doi]
        if standing.problem is None:
            self._standings.put(doi, standing, 2 * len(standing.model_dump_json()), _RECORD_SECONDS)
        return standing

    async def _standing(self, doi: str) -> Standing:
        """Any service can show a retraction. Only the first that could know the paper can clear it."""
        services = [each for each in (self._crossref, self._openalex, self._europepmc) if each]
        replies = await asyncio.gather(*(_attempt(service.paper(doi)) for service in services))
        papers = [reply for reply in replies if isinstance(reply, Paper)]
        first = next(filter(None, replies), None)
        problem = str(first) if isinstance(first, SearchError) else None
        if not papers:
            is_unknown = self._crossref and replies[0] is None
            exists = (
                await _attempt(self._crossref.is_registered(doi)) if self._crossref and is_unknown else None
            )
            if exists is False:
                return Standing(is_unregistered=True)
            return Standing(problem=str(exists) if isinstance(exists, SearchError) else problem)
        paper = combined(*papers)
        if not paper.retracted and self._crossref and isinstance(replies[0], Paper):
            has_notice = await _attempt(self._crossref.has_retraction_notice(doi))
            paper = paper.model_copy(update={"retracted": has_notice is True})
        if problem and not paper.retracted:
            return Standing(paper=paper.model_copy(update={"retracted": None}), problem=problem)
        return Standing(paper=paper)


async def _attempt(look_up: Awaitable[_T]) -> _T | SearchError:
    try:
        return await look_up
    except SearchError as error:
        return error


def _distinct(hits: list[Hit]) -> list[Hit]:
    kept: dict[str, Hit] = {}
    for hit in hits:
        twin = kept.setdefault(hit.url, hit)
        if twin is not hit and twin.paper and hit.paper:
            # Europe PMC's own copy is open to programs, where a publisher's often is not.
            papers = sorted(
                (twin.paper, hit.paper), key=lambda each: "europepmc" not in str(each.full_text_url)
            )
            kept[hit.url] = replace(twin, snippet=twin.snippet or hit.snippet, paper=combined(*papers))
    return list(kept.values())


def _document(hit: Hit) -> Document:
    return Document(
        url=hit.url,
        text=hit.snippet or hit.title,
        fetched_at=datetime.now(UTC),
        title=hit.title,
        published=hit.published,
        publisher=hit.publisher,
        kind="academic",
        is_snippet=True,
        is_abstract=bool(hit.snippet),
        paper=hit.paper,
    )
