"""Search and reading, as the rest of the program sees them."""

import sys
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self
from urllib.parse import quote

from tools.cache import Cache
from tools.config import WebConfig
from tools.errors import ToolError
from tools.fetch.copies import Copies
from tools.fetch.fetcher import Fetcher, web_address
from tools.fetch.network import service_session
from tools.limits import MAX_BYTES, MAX_QUERY_CHARS
from tools.reading.browser import Resource
from tools.reading.parsed import one_line
from tools.reading.pool import PARSERS
from tools.reading.stages import OcrOptions, Stages
from tools.reading.walls import NEEDS_SCRIPTS
from tools.scholar.scholar import Scholar
from tools.search.google_news import LinkDecoder, is_feed_link
from tools.search.quality import Domains, allows, is_recent_enough
from tools.search.searcher import Searcher
from tools.search.source import Query
from tools.types import OWN_DOCUMENT_SCHEME, Document, Failure, SearchResults, SourceFilter

# A page that took nearly all the time to arrive is still worth parsing.
_MIN_PARSE_SECONDS = 2
_USUAL_OCR = OcrOptions()


class Web:
    """One for a process, shared by all its runs. Expected failures are returned, never raised."""

    def __init__(self, config: WebConfig) -> None:
        self._config = config
        self._domains = Domains(config.domains_file)
        self._stages = Stages(browser=config.browser)
        self.decoder = LinkDecoder(config)
        self._pages: Cache[Document] = Cache(max_bytes=64_000_000)

    async def __aenter__(self) -> Self:
        # For the search services and the operator's own hosts, never for an address that a model chose.
        self._http = service_session(self._config)
        self._fetcher = Fetcher(self._config, self._http)
        self.scholar = Scholar(self._config, self._http)
        self._copies = Copies(self._config, self._http, self._fetcher, self.scholar)
        self._searcher = Searcher(self._config, self._http, self._domains)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.scholar.close()
        await self._fetcher.close()
        await self._http.close()

    def warm_up(self) -> None:
        """Start the parser processes now, without waiting for them."""
        PARSERS.warm_up()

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
        self,
        url: str,
        filter: SourceFilter | None = None,
        *,
        fresh: bool = False,
        keep_links: bool = False,
        or_archived: bool = False,
        ocr: OcrOptions = _USUAL_OCR,
    ) -> Document | Failure:
        url, filter = url.strip(), filter or SourceFilter()
        key = (url.partition("#")[0], keep_links, or_archived)
        try:
            web_address(url)
            page = None if fresh else self._pages.get(key)
            if page is None:
                parsed = await self._fetch(
                    key[0], filter, ocr, keep_links=keep_links, or_archived=or_archived
                )
                page = _document(parsed)
                size = sys.getsizeof(page.text) + 2000 + 600 * (len(page.links) + len(page.places))
                # The next reader may have more time for its scanned pages.
                self._pages.put(
                    key, page, size, 0 if parsed.get("is_cut_short") else self._config.cache_seconds
                )
            _check_domain(filter, page.url)
        except ToolError as error:
            return _failure(error)
        if not is_recent_enough(filter, page.published):
            message = (
                f"The page is dated {page.published}, and the request asks for the past {filter.recency}."
            )
            return Failure(cause="refused", message=message)
        return page

    async def read_file(
        self, name: str, data: bytes, *, keep_links: bool = False, ocr: OcrOptions = _USUAL_OCR
    ) -> Document | Failure:
        """The user's own file. It takes bytes, so that nothing a model writes can name a path."""
        if len(data) > MAX_BYTES:
            return Failure(
                cause="too_large", message=f"The file is over the limit of {MAX_BYTES // 10**6} MB."
            )
        name = one_line(name) or "document"
        url, seconds = OWN_DOCUMENT_SCHEME + quote(name), self._config.fetch_seconds
        try:
            parsed = await self._stages.parse(data, seconds, ocr, url=url, keep_links=keep_links)
            if self._stages.needs_drawing(parsed):
                page = Resource("https://file.invalid/", "text/html", data)
                parsed = await self._stages.draw(page, _refuse, parsed, seconds, keep_links=keep_links)
        except ToolError as error:
            return _failure(error)
        return _document(parsed, url=url, title=parsed["title"] or name)

    async def download(self, url: str) -> bytes | Failure:
        """A file as it is now, under the same guards as `read`."""
        try:
            web_address(url)
            async with self._copies.download(url, lambda _: None) as got:
                return bytes(got.body)
        except ToolError as error:
            return _failure(error)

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

    async def _fetch(
        self, asked: str, filter: SourceFilter, ocr: OcrOptions, *, keep_links: bool, or_archived: bool
    ) -> dict[str, Any]:
        url = await self.decoder.decode(asked) if self._config.google_news and is_feed_link(asked) else asked
        async with self._copies.download(url, partial(_check_domain, filter), or_archived=or_archived) as got:
            seconds = max(_MIN_PARSE_SECONDS, self._config.fetch_seconds - got.seconds)
            options = {
                "keep_links": keep_links,
                "is_community": self._domains.kind_of(got.url) == "community",
            }
            parsed = await self._stages.parse(
                got.body, seconds, ocr, url=got.url, content_type=got.content_type, **options
            )
            # An archived page's scripts would draw today's data under the capture's date.
            if self._stages.needs_drawing(parsed) and not got.archived_on:
                page = Resource(got.url, got.content_type, bytes(got.body))
                fetch = partial(self._fetch_for_page, got.url, filter)
                parsed = await self._stages.draw(page, fetch, parsed, seconds, **options)
        if not parsed["text"]:
            raise ToolError("unreadable", NEEDS_SCRIPTS)
        final = parsed.get("url", got.url)
        aliases = tuple(alias for alias in dict.fromkeys([asked, url, got.url]) if alias != final)
        about = {"url": final, "kind": self._domains.kind_of(final), "archived_on": got.archived_on}
        return {**parsed, **about, "aliases": aliases}

    async def _fetch_for_page(self, page_url: str, filter: SourceFilter, url: str, is_page: bool) -> Resource:
        """One request of a page's scripts."""
        private = {entry.strip().lower() for entry in self._config.fetch_allow} - {_authority(page_url)}

        def check(address: str) -> None:
            # The operator opened those hosts to the model, not to other sites' scripts.
            if _authority(address) in private:
                raise ToolError("refused", "A page may not reach another private host.")
            # A page's own code often lies on other domains.
            _check_domain(filter if is_page else filter.model_copy(update={"include_domains": ()}), address)

        async with self._fetcher.download(url, check) as got:
            return Resource(got.url, got.content_type, bytes(got.body))


async def _refuse(url: str, is_page: bool) -> Resource:
    raise ToolError("refused", "The scripts of a user's file may not send it anywhere.")


def _authority(url: str) -> str:
    address = web_address(url)
    return f"{address.host_subcomponent}:{address.port}"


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
