"""What the scholarly clients share: paced requests, and the tidying of a record's fields."""

import asyncio
import copy
import html
import json
import logging
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import aiohttp
from yarl import URL

from tools.reading.parsed import one_line
from tools.scholar.dois import ARXIV_PREFIX, doi_of, doi_url
from tools.search.chain import explain
from tools.search.pacing import Pacer
from tools.search.source import Hit, SearchError, request
from tools.text.dates import parse_date
from tools.types import Paper
from tools.urls import host

_T = TypeVar("_T")

_ANSWER_SECONDS = 8
_MAX_AUTHORS = 50
_MAX_ABSTRACT_CHARS = 6_000
# Only known tags, since abstracts also hold a bare "<", as in p<0.05.
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:h\d|p|br|div|sec|title|li)(?: [^<>]*)?/?>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:jats:|mml:)\w[^<>]*>|</?(?:[abiu]|em|strong|su[bp]|scp|span|italic|bold)>")
_RAISED = re.compile(r"<(?:jats:)?sup>([-−+]?\d{1,3})</")
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
# How publishers rename a paper that they retract. The notice itself is called "Retraction".
_RETRACTED_TITLE = re.compile(r"\[?(?:retracted(?: article)?|withdrawn)\]? ?:", re.IGNORECASE)

log = logging.getLogger(__name__)


class Service:
    """One host's look-ups, paced across all the runs of a process. A failure is raised as a SearchError."""

    def __init__(
        self, name: str, http: aiohttp.ClientSession, seconds_between: float, connections: int = 4
    ) -> None:
        self.name, self._http = name, http
        self._pacer, self._connections = Pacer(seconds_between), asyncio.Semaphore(connections)

    def paced_apart(self, seconds_between: float) -> "Service":
        """For requests that have a limit of their own, on the same connections."""
        other = copy.copy(self)
        other._pacer = Pacer(seconds_between)
        return other

    async def get(
        self, url: str, read: Callable[[bytes], _T], params: dict[str, str], *, patience: float = 30
    ) -> _T | None:
        """None for a 404. `patience` is how long the request may wait for its turn."""
        try:
            async with asyncio.timeout(patience):
                await self._take_turn(patience)
        except TimeoutError:
            raise SearchError(f"{self.name} has too many requests waiting") from None
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                body = await self._body(url, params)
            found = None if body is None else await asyncio.to_thread(read, body)
        except Exception as error:
            # Only the error's type is logged: its text can hold a request's key.
            failure = explain(error)
            log.info("%s %s (%s)", self.name, failure, type(error).__name__)
            self._pacer.failed(rest=failure.rest or failure.status == 429, retry_after=failure.retry_after)
            raise SearchError(f"{self.name} {failure}", is_unreached=failure.is_unreached) from None
        finally:
            self._connections.release()
        self._pacer.succeeded()
        return found

    async def get_json(
        self, url: str, read: Callable[[Any], _T], params: dict[str, str], *, patience: float = 30
    ) -> _T | None:
        return await self.get(url, lambda body: read(json.loads(body)), params, patience=patience)

    async def _take_turn(self, patience: float) -> None:
        if self._pacer.wait > patience:
            raise TimeoutError
        if not self._pacer.is_resting:
            await self._pacer.take_turn()
        await self._connections.acquire()
        if self._pacer.is_resting:
            self._connections.release()
            raise SearchError(f"{self.name} is failing or throttling requests")

    async def _body(self, url: str, params: dict[str, str], *, may_follow: bool = True) -> bytes | None:
        address = URL(url, encoded=True)
        try:
            return await request(self._http, "GET", address.update_query(params), headers={"Accept": "*/*"})
        except SearchError as error:
            onward = address.join(URL(error.location))
            # A record that was merged into another redirects. The key must not follow to another host.
            if may_follow and error.location and onward.origin() == address.origin():
                return await self._body(str(onward), params, may_follow=False)
            if error.status == 404:
                return None
            raise


def plain(markup: object, limit: int = 500) -> str:
    text = _RAISED.sub(
        lambda found: f"<sup>{found[1].translate(_SUPERSCRIPTS)}</", str(markup or "")[: 4 * limit]
    )
    return one_line(html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))))[:limit]


def make_paper(
    *,
    doi: object,
    title: object,
    authors: Iterable[object],
    year: object,
    venue: object,
    is_preprint: bool,
    retracted: bool,
    full_text_url: object = None,
) -> Paper:
    """A paper from a service's fields, which may be null or hold markup."""
    bare, name = doi_of(doi), plain(title)
    return Paper(
        doi=bare,
        title=name,
        authors=tuple(filter(None, (plain(author, 200) for author in authors)))[:_MAX_AUTHORS],
        year=int(str(year)) if str(year).isdecimal() else None,
        venue=plain(venue, 200),
        is_preprint=is_preprint or (bare or "").startswith(ARXIV_PREFIX),
        retracted=retracted or _RETRACTED_TITLE.match(name) is not None,
        full_text_url=str(full_text_url) if host(str(full_text_url)) else None,
    )


def paper_hit(paper: Paper, abstract: object, published: object, page: object) -> Hit:
    url = doi_url(paper.doi) if paper.doi else str(page or "")
    text = plain(abstract, _MAX_ABSTRACT_CHARS)
    return Hit(url, paper.title, text, parse_date(str(published or "")), paper.venue, paper=paper)


def keywords(query: str) -> str:
    """Both services read brackets, colons and wildcards as syntax, and refuse a query that misuses them."""
    words = re.sub(r"(?<!\S)(?:site|filetype):\S+|[()\[\]{}:*?~^|\\/,!]", " ", query)
    return " ".join((words.replace('"', " ") if words.count('"') % 2 else words).split())
