"""The one entry that every front end calls: a job goes in, a checked and saved result comes out."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from agent import cache
from agent.budget import Budget
from agent.effects import DirectJournal, Effects, Journal, Stopped
from agent.evidence import ORIGINAL_URL
from agent.finish.answer import Answer
from agent.finish.checking import citable
from agent.finish.draft_check import check_draft
from agent.finish.extracts import ADD_A_MODEL, extracts, gather
from agent.finish.links import links_in
from agent.finish.results import CANCELLED, CRASHED, full_result
from agent.finish.written import finish
from agent.job import Job
from agent.llm.endpoint import endpoint_for
from agent.loop import Loop
from agent.modes import limits_for
from agent.opening import opening, task
from agent.plaintext import escape_markdown
from agent.request import MAX_TEXT_CHARS, TEXT_MODES
from agent.run import Run
from agent.services import Services
from agent.store.database import StorageError
from agent.store.runs import Record
from agent.toolbox import retrieve
from tools.types import Document, Failure, Value

_CARRIED_DOCUMENTS = 80
_LEAST_SECONDS = 0.05

_log = logging.getLogger("groundwire.run")


class _Start(Value):
    """What a run looks up once, before it spends anything."""

    seconds_left: float | None = None
    cached: Record | None = None
    followed: Record | None = None


async def research(job: Job, services: Services, journal: Journal | None = None) -> Record:
    """Raises ConfigError for a provider that is not configured. Every other outcome is a result."""
    settings = services.settings
    endpoint = endpoint_for(settings, job.request.provider)
    run = Run(
        job=job,
        settings=settings,
        web=services.web,
        models=services.models,
        effects=Effects(journal or DirectJournal()),
        budget=Budget(limits_for(job, settings, local_model=bool(endpoint and endpoint.is_local))),
        endpoint=endpoint,
        finishing_endpoint=endpoint_for(settings, job.request.provider, finishing=True),
    )
    _log.info("run=%s started mode=%s", job.id, job.request.mode)
    try:
        start = await run.effects.step("start", _Start, partial(_look_up, run, services))
        if start.cached:
            served = cache.served_again(run, start.cached.result)
            return await _save(run, services, Record(result=served, evidence=start.cached.evidence))
        answer = await _work(run, start)
    except Stopped:
        answer = Answer("cancelled", "cancelled", CANCELLED)
    except Exception:
        _log.exception("run=%s crashed", job.id)
        answer = Answer("failed", "internal_error", CRASHED)
    if run.search_failure and answer.status != "search_unavailable":
        run.warn(f"Some searches failed, so sources may be missing. {run.search_failure.message}")
    return await _save(run, services, Record(result=full_result(run, answer), evidence=citable(run)))


async def _look_up(run: Run, services: Services) -> _Start:
    job, cached, followed = run.job, None, None
    # Without storage the run still goes ahead; saving it will raise the warning.
    with suppress(StorageError):
        if not job.request.fresh:
            cached = await services.store.cached(cache.cache_key(run), job.cache_seconds)
        if job.follows:
            followed = await services.store.record(job.follows, job.owner)
    waiting = (job.answer_by - datetime.now(UTC)).total_seconds() if job.answer_by else None
    seconds_left = None if waiting is None else run.effects.live_elapsed() + max(_LEAST_SECONDS, waiting)
    return _Start(seconds_left=seconds_left, cached=cached, followed=followed)


async def _work(run: Run, start: _Start) -> Answer:
    run.web.warm_up()
    if start.seconds_left is not None:
        run.budget.limits = replace(
            run.budget.limits, seconds=min(run.budget.limits.seconds, start.seconds_left)
        )
    carried = start.followed.evidence.documents[-_CARRIED_DOCUMENTS:] if start.followed else []
    for document in (*carried, *run.job.documents):
        if document.url != ORIGINAL_URL:
            run.evidence.add(document)
    if run.request.mode in TEXT_MODES:
        original = await run.effects.step("original", Document | Failure, partial(_original, run))
        if isinstance(original, Failure):
            report = (
                f"That page could not be used. {escape_markdown(original.message)} Paste its text instead."
            )
            return Answer("failed", "unreadable_input", report)
        run.original = original
    await _read_given_pages(run)

    if run.request.mode == "check":
        return await check_draft(run)
    if run.endpoint is None:
        await gather(run)
        return await extracts(run, ADD_A_MODEL)
    return await finish(
        run, await Loop(run, run.endpoint, await opening(run, run.endpoint, task(run))).research()
    )


async def _original(run: Run) -> Document | Failure:
    request = run.request
    aliases = (request.url,) if request.url else ()
    if request.text or request.url is None:
        title = request.title or ""
        return Document(
            url=ORIGINAL_URL, text=request.text, title=title, fetched_at=run.job.created_at, aliases=aliases
        )
    try:
        async with asyncio.timeout(run.budget.research_deadline):
            page = await run.web.read(request.url, fresh=request.fresh, keep_links=request.mode == "check")
    except TimeoutError:
        return Failure(cause="timeout", message="It did not load before the deadline.")
    if isinstance(page, Failure):
        return page
    if len(page.text) > MAX_TEXT_CHARS:
        return Failure(cause="too_large", message=f"It is longer than {MAX_TEXT_CHARS:,} characters.")
    renamed = {"url": ORIGINAL_URL, "aliases": (*aliases, page.url), "title": request.title or page.title}
    return page.model_copy(update=renamed)


async def _read_given_pages(run: Run) -> None:
    own_links = links_in(run.original.text) if run.original and run.request.mode == "check" else []
    run.given_urls = list(dict.fromkeys([*run.request.urls, *own_links]))
    await retrieve.read(run, run.given_urls)
    for url in run.request.urls:
        if not run.evidence.page(url):
            why = run.evidence.failure_at(url) or "The limit on tool calls was reached."
            run.warn(f"{url} was not read. {why}")


async def _save(run: Run, services: Services, record: Record) -> Record:
    result, usage = record.result, record.result.usage
    reusable = result.cached_at is None and cache.is_cacheable(run, result)
    try:
        await services.store.finish(
            record,
            run.job.owner,
            cache_key=cache.cache_key(run) if reusable else None,
            cache_for=cache.usual_age(run),
            charge=run.budget.charge,
        )
    except StorageError as error:
        _log.warning("run=%s was not saved: %s", run.job.id, error)
        result.warnings = [*result.warnings, f"This result was not saved, so keep a copy. {error}"]
        record = record.model_copy(update={"is_saved": False})
    counts = (usage.input_tokens, usage.output_tokens, usage.cost_usd, usage.seconds)
    _log.info(
        "run=%s %s input_tokens=%d output_tokens=%d cost_usd=%s seconds=%.1f",
        run.job.id,
        result.status,
        *counts,
    )
    return record
