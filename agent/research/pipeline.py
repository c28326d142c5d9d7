"""The one entry that every front end calls: a job goes in, a checked and saved result comes out."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from agent.offload import caller, compute, warm_up
from agent.research import cache
from agent.research.assemble import CANCELLED, CRASHED, full_result
from agent.research.context import Run, new_run
from agent.research.deep.section import Assignment, work_on
from agent.research.finish.answer import Answer
from agent.research.modes import MODES
from agent.research.scholarly import record as scholarly
from agent.research.services import Services
from agent.research.steps import DirectJournal, Journal, Stopped
from agent.research.tool_calls import retrieve
from agent.schema.events import Note
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.job import Job
from agent.schema.request import MAX_TEXT_CHARS
from agent.schema.result import Result
from agent.store.database import Damaged, StorageError
from agent.store.runs import Record, RunStore
from tools.text.links import web_links
from tools.text.plaintext import escape_markdown
from tools.types import Document, Failure, Value

_LEAST_SECONDS = 0.05

_log = logging.getLogger("groundwire.run")


class _Start(Value):
    """What a run looks up once, before it spends anything."""

    seconds_left: float | None = None
    cached: Record | None = None
    carried: list[Document] = []
    earlier: Result | None = None
    warning: str | None = None


@dataclass(frozen=True)
class Concluded:
    """A run that has ended, with all that is to be saved of it."""

    record: Record
    owner: str
    charge: float | None
    cache_key: str | None
    cache_for: timedelta
    transcript: str

    async def save(self, store: RunStore, notes: Sequence[Note] = ()) -> None:
        await store.finish(
            self.record,
            self.owner,
            cache_key=self.cache_key,
            cache_for=self.cache_for,
            charge=self.charge,
            transcript=self.transcript,
            notes=notes,
        )

    def unsaved(self, warning: str) -> Record:
        result = self.record.result
        _log.warning("run=%s %s", result.id, warning)
        warned = result.model_copy(update={"warnings": [*result.warnings, warning]})
        return self.record.model_copy(update={"result": warned, "is_saved": False})


async def research(job: Job, services: Services, journal: Journal | None = None) -> Record:
    """Raises ConfigError for a provider that is not configured. Every other outcome is a result."""
    concluded = await conclude(job, services, journal)
    try:
        await concluded.save(services.store)
    except StorageError as error:
        return concluded.unsaved(f"This result was not saved, so keep a copy. {error}")
    return concluded.record


async def conclude(job: Job, services: Services, journal: Journal | None = None) -> Concluded:
    """The research alone, for a caller that does the saving."""
    caller.set(job.owner)
    run = _new_run(job, services, journal or DirectJournal())
    _log.info("run=%s started mode=%s", job.id, job.request.mode)
    try:
        start = await run.effects.step("start", _Start, partial(_look_up, run, services))
        if start.cached:
            served = cache.served_again(run, start.cached.result)
            return await _concluded(run, Record(result=served, evidence=start.cached.evidence))
        result = await scholarly.annotate(run, _result(run, await _work(run, start)))
    except Stopped:
        result = _result(run, Answer.notice("cancelled", "cancelled", CANCELLED))
    except Exception:
        _log.exception("run=%s crashed", job.id)
        result = _result(run, Answer.notice("failed", "internal_error", CRASHED))
    return await _concluded(run, Record(result=result, evidence=run.citable))


async def work_on_section(assignment_json: str, services: Services, journal: Journal) -> str:
    """One section of a run, for a journal that keeps each in a workflow of its own."""
    assignment = Assignment.model_validate_json(assignment_json)
    caller.set(assignment.job.owner)
    mode = MODES[assignment.job.request.mode]
    return await work_on(assignment, mode, services.settings, services.web, services.models, journal)


async def planning_run(job: Job, services: Services) -> Run:
    """A run that has what the job was given and follows, and has spent nothing."""
    run = _new_run(job, services, DirectJournal())
    _take_up(run, await _look_up(run, services))
    return run


def _new_run(job: Job, services: Services, journal: Journal) -> Run:
    return new_run(job, MODES[job.request.mode], services.settings, services.web, services.models, journal)


def _result(run: Run, answer: Answer) -> Result:
    if run.search_failure and answer.status != "search_unavailable":
        run.warn(f"Some searches failed, so sources may be missing. {run.search_failure.message}")
    for warning in run.calls.warnings:
        run.warn(warning)
    return full_result(run, answer)


async def _look_up(run: Run, services: Services) -> _Start:
    job, cached, carried, earlier, warning = run.job, None, [], None, None
    # Without storage the run still goes ahead; saving it will raise the warning.
    with suppress(StorageError):
        if not job.request.fresh:
            cached = await services.store.cached(cache.keys_to_look_under(run), job.cache_seconds)
    try:
        if job.follows and (followed := await services.store.record(job.follows, job.owner)):
            carried = cache.carried(run, followed.evidence.documents)
            if run.mode.has_sections and followed.result.mode == run.mode.name:
                # The sections that are kept need their sources, however many and however old.
                earlier = followed.result
                carried += [held for url in earlier.sources for held in followed.evidence.at(url)]
    except StorageError as error:
        why = "are damaged" if isinstance(error, Damaged) else "could not be loaded"
        warning = f"The last answer's sources and files {why}, so they were not used. Attach any files again."
    waiting = (job.answer_by - datetime.now(UTC)).total_seconds() if job.answer_by else None
    seconds_left = None if waiting is None else run.effects.live_elapsed() + max(_LEAST_SECONDS, waiting)
    return _Start(seconds_left=seconds_left, cached=cached, carried=carried, earlier=earlier, warning=warning)


def _take_up(run: Run, start: _Start) -> None:
    run.earlier = start.earlier
    if start.seconds_left is not None:
        run.budget.limits = replace(
            run.budget.limits, seconds=min(run.budget.limits.seconds, start.seconds_left)
        )
    if start.warning:
        run.warn(start.warning)
    for document in (*start.carried, *run.job.documents):
        if document.url != ORIGINAL_URL:
            run.evidence.add(document)


async def _work(run: Run, start: _Start) -> Answer:
    # First, since the run waits for it and the workers' start would slow it.
    if run.endpoint:
        await run.calls.client.warm_up(run.endpoint)
    run.web.warm_up()
    warm_up("agent.grounding.preload")
    _take_up(run, start)
    if run.mode.input.is_text:
        original = await run.effects.step("original", Document | Failure, partial(_original, run))
        if isinstance(original, Failure):
            report = (
                f"That page could not be used. {escape_markdown(original.message)} Paste its text instead."
            )
            return Answer.notice("failed", "unreadable_input", report)
        run.original = original
        scholarly.look_ahead(run)
    await _read_given_pages(run)
    retrieve.warn_of_unread_parts(run)
    try:
        answer = await run.mode.work(run)
        # Judging that began on words which were then withdrawn has been paid for, and must be counted.
        await run.effects.strands.join()
    finally:
        await run.effects.strands.close()
    if run.request.output_schema is not None:
        # Its validator is slow to import, and few runs need it.
        from agent.research.data.filling import add_data

        await add_data(run, answer, run.request.output_schema)
    return answer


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
            page = await run.web.read(
                request.url, fresh=request.fresh, keep_links=run.mode.input.is_under_check
            )
    except TimeoutError:
        return Failure(cause="timeout", message="It did not load before the deadline.")
    if isinstance(page, Failure):
        return page
    if len(page.text) > MAX_TEXT_CHARS:
        return Failure(cause="too_large", message=f"It is longer than {MAX_TEXT_CHARS:,} characters.")
    renamed = {"url": ORIGINAL_URL, "aliases": (*aliases, page.url), "title": request.title or page.title}
    return page.model_copy(update=renamed)


async def _read_given_pages(run: Run) -> None:
    own_links = web_links(run.original.text) if run.original and run.mode.input.is_under_check else []
    run.given_urls = list(dict.fromkeys([*run.request.urls, *own_links]))
    await retrieve.read(run, run.given_urls)
    for url in run.request.urls:
        if not run.evidence.page(url):
            why = run.evidence.failure_at(url) or "The limit on tool calls was reached."
            run.warn(f"{url} was not read. {why}")


async def _concluded(run: Run, record: Record) -> Concluded:
    result, usage = record.result, record.result.usage
    counts = (usage.input_tokens, usage.output_tokens, usage.cost_usd, usage.seconds)
    _log.info(
        "run=%s %s input_tokens=%d output_tokens=%d cost_usd=%s seconds=%.1f",
        run.job.id,
        result.status,
        *counts,
    )
    run.calls.transcript.options = run.request
    return Concluded(
        record=record,
        owner=run.job.owner,
        charge=run.budget.charge,
        cache_key=cache.key_to_keep_under(run, result),
        cache_for=cache.usual_age(run),
        transcript=await compute(run.calls.transcript.redacted_json, run.settings.redact),
    )
