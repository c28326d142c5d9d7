"""Search and reading, as the rest of the program sees them."""

import sys
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self
from urllib.parse import quote

import aiohttp

from tools.cache import Cache
from tools.config import WebConfig
from tools.errors import ToolError
from tools.fetch import Fetcher, new_session, web_address
from tools.limits import MAX_BYTES, MAX_QUERY_CHARS
from tools.quality import Domains, allows, is_recent_enough
from tools.reading.parsed import one_line
from tools.reading.pool import ParserPool
from tools.search.google_news import LinkDecoder, is_feed_link
from tools.search.searcher import Searcher
from tools.search.source import Query
from tools.types import OWN_DOCUMENT_SCHEME, Document, Failure, SearchResults, SourceFilter

# A page that took nearly all the time to arrive is still worth parsing.
_MIN_PARSE_SECONDS = 2


class Web:
    """One for a process, shared by all its runs. Expected failures are returned, never raised."""

    def __init__(self, config: WebConfig) -> None:
        self._config = config
        self._domains = Domains(config.domains_file)
        self._parsers = ParserPool()
        self._decoder = LinkDecoder(config.fetch_seconds)
        self._pages: Cache[Document] = Cache(max_bytes=64_000_000)

    async def __aenter__(self) -> Self:
        # For the search services and the operator's own hosts, never for an address that a model chose.
        self._http = new_session(aiohttp.TCPConnector(limit=0))
        self._fetcher = Fetcher(self._config, self._http)
        self._searcher = Searcher(self._config, self._http, self._domains)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._parsers.close()
        await self._fetcher.close()
        await self._http.close()

    def warm_up(self) -> None:
        """Start the parser processes now, without waiting for them."""
        self._parsers.warm_up()

    async def search(
        self,
        query: str,
        filter: SourceFilter,
        *,
        limit: int = 8,
        fresh: bool = False,
        community: bool = False,
    ) -> SearchResults | Failure:
        return await self._search(Query(_query_text(query), filter), limit, fresh, community)

    async def news(
        self, query: str, filter: SourceFilter, *, limit: int = 8, fresh: bool = False
    ) -> SearchResults | Failure:
        return await self._search(Query(_query_text(query), filter, news=True), limit, fresh, False)

    async def read(
        self, url: str, filter: SourceFilter | None = None, *, fresh: bool = False, keep_links: bool = False
    ) -> Document | Failure:
        url, filter = url.strip(), filter or SourceFilter()
        key = (url.partition("#")[0], keep_links)
        try:
            web_address(url)
            page = None if fresh else self._pages.get(key)
            if page is None:
                page = await self._fetch(key[0], filter, keep_links)
                self._pages.put(key, page, sys.getsizeof(page.text) + 2000, self._config.cache_seconds)
            _check_domain(filter, page.url)
        except ToolError as error:
            return _failure(error)
        if not is_recent_enough(filter, page.published):
            message = (
                f"The page is dated {page.published}, and the request asks for the past {filter.recency}."
            )
            return Failure(cause="refused", message=message)
        return page

    async def read_file(self, name: str, data: bytes, *, keep_links: bool = False) -> Document | Failure:
        """The user's own file. It takes bytes, so that nothing a model writes can name a path."""
        if len(data) > MAX_BYTES:
            return Failure(
                cause="too_large", message=f"The file is over the limit of {MAX_BYTES // 10**6} MB."
            )
        name = one_line(name) or "document"
        url = OWN_DOCUMENT_SCHEME + quote(name)
        try:
            parsed = await self._parsers.parse(
                data, self._config.fetch_seconds, url=url, keep_links=keep_links
            )
        except ToolError as error:
            return _failure(error)
        return _document(parsed, url=url, title=parsed["title"] or name)

    async def _search(
        self, query: Query, limit: int, fresh: bool, community: bool
    ) -> SearchResults | Failure:
        if not query.text:
            return Failure(cause="invalid", message="The query is empty.")
        try:
            hits = await self._searcher.search(query, max(0, limit), fresh=fresh, community=community)
        except ToolError as error:
            return _failure(error)
        return SearchResults(hits=tuple(hits))

    async def _fetch(self, asked: str, filter: SourceFilter, keep_links: bool) -> Document:
        url = await self._decoder.decode(asked) if self._config.google_news and is_feed_link(asked) else asked
        async with self._fetcher.download(url, partial(_check_domain, filter)) as got:
            seconds = max(_MIN_PARSE_SECONDS, self._config.fetch_seconds - got.seconds)
            kind = self._domains.kind_of(got.url)
            options = {"keep_links": keep_links, "is_community": kind == "community"}
            parsed = await self._parsers.parse(
                got.body, seconds, url=got.url, content_type=got.content_type, **options
            )
        return _document(
            parsed,
            url=got.url,
            kind=kind,
            aliases=tuple(alias for alias in dict.fromkeys([asked, url]) if alias != got.url),
        )


def _query_text(query: str) -> str:
    """Engines refuse a long query; its beginning still finds something."""
    text = one_line(query[: 10 * MAX_QUERY_CHARS])
    return text if len(text) < MAX_QUERY_CHARS else text[: MAX_QUERY_CHARS - 1].rsplit(" ", 1)[0]


def _check_domain(filter: SourceFilter, url: str) -> None:
    if not allows(filter, url):
        raise ToolError("refused", "The page is outside the domains that this request allows.")


def _document(parsed: dict[str, Any], **fields: Any) -> Document:
    return Document.model_validate({**parsed, **fields, "fetched_at": datetime.now(UTC)})


def _failure(error: ToolError) -> Failure:
    return Failure.model_validate({"cause": error.cause, "message": error.message})
