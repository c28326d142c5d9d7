"""Tavily's `search` and `extract`, for its own clients."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from email.utils import format_datetime

from fastapi import APIRouter, Request

from agent.frontends.api.connection import answer_while_connected
from agent.frontends.api.errors import why_not
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.frontends.api.tavily_shapes import (
    TavilyExtract,
    TavilyFailedPage,
    TavilyHit,
    TavilyPage,
    TavilyPages,
    TavilyResults,
    TavilySearch,
)
from agent.jobs.admission import Refused
from agent.research.reader import reading_of
from agent.schema.result import USEFUL
from tools.errors import ToolError
from tools.search.google_news import is_feed_link
from tools.types import Document, Failure, SourceFilter
from tools.web import Web

# The client gives up at 60 s, and a run may take a moment past its deadline to hand over.
_ANSWER_SECONDS = 54
_PAGE_SECONDS = 20
_LONGEST_EXTRACT_SECONDS = 120
# Of the caller's own timeout, so that the pages that did load reach it.
_EXTRACT_SHARE = 0.9
_CHUNK_CHARS = 500
_RAW_CHARS = 1_000_000
_ALL_HITS = 50

router = APIRouter(tags=["Tavily"], prefix="/api/tavily")


@router.post("/search")
async def tavily_search(
    body: TavilySearch, connection: Request, runs: ServerRuns, caller: KeyHolder
) -> TavilyResults:
    """Search the web or the news. No model is called unless `include_answer` is set."""
    started, web = time.monotonic(), runs.services.web
    job = runs.job_to_wait_for(body.request(), _ANSWER_SECONDS)
    found = await (web.news if body.topic == "news" else web.search)(
        body.query, body.filter(), limit=_ALL_HITS
    )
    if isinstance(found, Failure):
        raise Refused(400 if found.cause == "invalid" else 502, found.message)

    async def answer() -> str | None:
        if not body.include_answer:
            return None
        result = await answer_while_connected(connection, runs, job, caller)
        if result.status not in USEFUL:
            raise Refused(502, why_not(result))
        return result.report

    results, text = await asyncio.gather(_results(body, found.hits, web), answer())
    return TavilyResults(
        query=body.query, answer=text, results=results, response_time=_since(started), request_id=job.id
    )


@router.post("/extract")
async def tavily_extract(body: TavilyExtract, runs: ServerRuns) -> TavilyPages:
    """The text of up to 20 pages or PDFs. One that cannot be read does not fail the others."""
    started, urls = time.monotonic(), list(dict.fromkeys(body.urls))
    seconds = min(body.timeout, _LONGEST_EXTRACT_SECONDS) * _EXTRACT_SHARE
    pages = await asyncio.gather(*(_read(runs.services.web, url, None, seconds) for url in urls))
    results, failed = [], []
    for url, page in zip(urls, pages, strict=True):
        if isinstance(page, Failure):
            failed.append(TavilyFailedPage(url=url, error=page.message))
        else:
            text = await _passages(page, body.query, body.chunks_per_source) if body.query else page.text
            results.append(TavilyPage(url=url, title=page.title, raw_content=text[:_RAW_CHARS]))
    return TavilyPages(
        results=results, failed_results=failed, response_time=_since(started), request_id=str(uuid.uuid4())
    )


async def _results(body: TavilySearch, hits: Sequence[Document], web: Web) -> list[TavilyHit]:
    # Spares, for those whose own page turns out to be dated outside the range, or whose link is no use.
    wanted = body.max_results * (2 if body.has_dates or body.topic == "news" else 1)
    admitted = [hit for hit in hits if body.admits(hit.published)]
    candidates = await _with_publishers_addresses(admitted[:wanted], web)
    candidates = candidates[: body.max_results * (1 + body.has_dates)]
    wants_text = body.include_raw_content or body.search_depth == "advanced"
    domains = body.filter().model_copy(update={"recency": None})

    async def page_of(hit: Document) -> Document | None:
        if not wants_text and (hit.published or not body.has_dates):
            return None
        page = await _read(web, hit.url, domains, _PAGE_SECONDS)
        return page if isinstance(page, Document) else None

    results: list[TavilyHit] = []
    for hit, page in zip(candidates, await asyncio.gather(*map(page_of, candidates)), strict=True):
        published = hit.published or (page.published if page else None)
        if len(results) < body.max_results and body.admits(published):
            dated = hit.model_copy(update={"published": published})
            results.append(await _result(body, dated, page, rank=len(results)))
    return results


async def _with_publishers_addresses(hits: list[Document], web: Web) -> list[Document]:
    """A caller can do nothing with a news feed's own link, so a hit whose link will not decode is dropped."""

    async def decoded(hit: Document) -> Document | None:
        if not is_feed_link(hit.url):
            return hit
        try:
            return hit.model_copy(update={"url": await web.decoder.decode(hit.url)})
        except ToolError:
            return None

    return list(filter(None, await asyncio.gather(*map(decoded, hits))))


async def _result(body: TavilySearch, hit: Document, page: Document | None, rank: int) -> TavilyHit:
    is_deep = body.search_depth == "advanced"
    midnight = datetime.combine(hit.published, datetime.min.time(), UTC) if hit.published else None
    return TavilyHit(
        title=hit.title,
        url=page.url if page else hit.url,
        content=await _passages(page, body.query, body.chunks_per_source) if page and is_deep else hit.text,
        score=round(1 - rank / 40, 3),
        raw_content=page.text[:_RAW_CHARS] if page and body.include_raw_content else None,
        published_date=format_datetime(midnight, usegmt=True) if midnight else None,
    )


async def _read(web: Web, url: str, filter: SourceFilter | None, seconds: float) -> Document | Failure:
    try:
        return await asyncio.wait_for(web.read(url, filter), seconds)
    except TimeoutError:
        return Failure(cause="timeout", message="The page did not load in time.")


async def _passages(page: Document, query: str, chunks: int) -> str:
    return (await reading_of(page, query, chunks * _CHUNK_CHARS)).text


def _since(started: float) -> float:
    return round(time.monotonic() - started, 2)
