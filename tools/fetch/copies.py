"""Which copy of a page is read: the site's own, a scholarly service's, or the archive's."""

import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

import aiohttp
from yarl import URL

from tools.config import WebConfig
from tools.errors import DeadLink, ToolError
from tools.fetch import archive
from tools.fetch.fetcher import Download, Fetcher
from tools.scholar.scholar import Scholar
from tools.search.source import SearchError


class Copies:
    def __init__(
        self, config: WebConfig, http: aiohttp.ClientSession, fetcher: Fetcher, scholar: Scholar
    ) -> None:
        self._fetcher, self._scholar = fetcher, scholar
        self._archive = archive.Archive(http) if config.archive else None

    @contextlib.asynccontextmanager
    async def download(
        self, url: str, check: Callable[[str], None], *, or_archived: bool = False
    ) -> AsyncIterator[Download]:
        """As `Fetcher.download`. With `or_archived`, a dead link gives its last capture."""
        check(url)
        async with contextlib.AsyncExitStack() as stack:
            if article := await self._scholar.full_text(url):
                got = Download(url, "text/html; charset=utf-8", bytearray(article))
            else:
                try:
                    got = await stack.enter_async_context(self._fetcher.download(url, check))
                except DeadLink as dead:
                    if not or_archived:
                        raise
                    got = await self._archived(url, dead, stack)
            yield got

    async def _archived(self, url: str, dead: DeadLink, stack: contextlib.AsyncExitStack) -> Download:
        if self._archive is None:
            raise dead
        for each in {url, dead.url}:
            if self._fetcher.is_own_host(URL(each)) or not await archive.may_be_shared(each):
                raise dead
        try:
            capture = await self._archive.capture_of(url)
            if capture is not None:
                got = await stack.enter_async_context(
                    self._fetcher.download(capture, archive.stay_in_archive)
                )
                return replace(got, url=url, archived_on=archive.capture_date(got.url, got.memento))
            why = "The Wayback Machine has no capture of it."
        except SearchError as error:
            why = f"{error}."
        except ToolError:
            why = "The Wayback Machine's capture of it could not be read."
        raise ToolError("unreachable", f"{dead.message} {why}")
