"""Doing a batch of tool work as one step, and keeping what it found as evidence."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from agent.events import Progress, counted
from agent.run import Run
from agent.toolbox.table import CALCULATE, FETCH_PAGE, NEWS_SEARCH, WEB_SEARCH, Outcome, Tool
from tools.types import Document, Failure

_log = logging.getLogger("groundwire.tools")


@dataclass(frozen=True)
class Task:
    tool: Tool
    value: str


async def perform(run: Run, tasks: Sequence[Task], until: float) -> list[Outcome]:
    """Run the tasks concurrently, ending by `until` seconds into the run. Each gets an outcome."""
    if not tasks:
        return []
    run.budget.usage.tool_calls += len(tasks)
    await run.effects.journal.publish(_notes_before(run, tasks))

    async def all_at_once() -> list[Outcome]:
        seconds = until - run.effects.live_elapsed()
        return await asyncio.gather(*(_attempt(run, task, seconds) for task in tasks))

    outcomes = await run.effects.step("tools", list[Outcome], all_at_once)
    for task, outcome in zip(tasks, outcomes, strict=True):
        _keep(run, task, outcome)
    await run.effects.journal.publish(_notes_after(run, list(zip(tasks, outcomes, strict=True))))
    return outcomes


async def search(run: Run, queries: Sequence[str]) -> list[Outcome]:
    """Searches that code decided on, as many as the budget allows."""
    return await _within_budget(run, [Task(WEB_SEARCH, query) for query in dict.fromkeys(queries)])


async def read(run: Run, urls: Sequence[str]) -> list[Document]:
    """Pages that code decided on, as many as the budget allows, and none twice."""
    new = [
        url for url in dict.fromkeys(urls) if not run.evidence.page(url) and not run.evidence.failure_at(url)
    ]
    outcomes = await _within_budget(run, [Task(FETCH_PAGE, url) for url in new])
    return [page for outcome in outcomes for page in outcome.documents]


async def _within_budget(run: Run, tasks: list[Task]) -> list[Outcome]:
    if run.effects.elapsed >= run.budget.call_deadline:
        return []
    return await perform(run, tasks[: run.budget.tool_calls_left], run.budget.call_deadline)


async def _attempt(run: Run, task: Task, seconds: float) -> Outcome:
    try:
        async with asyncio.timeout(None if task.tool.kind == "local" else seconds):
            return await task.tool.work(run, task.value)
    except TimeoutError:
        return Outcome(failure=Failure(cause="timeout", message="The time for research ran out."))
    except Exception:
        # A bug in one tool call must not throw away the paid work of the whole run.
        _log.exception("run=%s %s failed", run.job.id, task.tool.spec.name)
        return Outcome(failure=Failure(cause="unavailable", message="The tool failed unexpectedly."))


def _keep(run: Run, task: Task, outcome: Outcome) -> None:
    for document in outcome.documents:
        page = run.evidence.page(document.url)
        if not (page and document.is_snippet and document.text in page.text):
            run.evidence.add(document)
    if outcome.calculation:
        run.evidence.calculations.append(outcome.calculation)
    if task.tool.kind == "search":
        run.searches[task.value] = outcome.failure
        run.used_news |= task.tool is NEWS_SEARCH
    elif task.tool.kind == "read" and outcome.failure:
        run.evidence.failures[task.value] = outcome.failure.message


def _notes_before(run: Run, tasks: Sequence[Task]) -> list[Progress]:
    notes = [
        run.note("searching", f"Searching{' the news' if task.tool is NEWS_SEARCH else ''}: {task.value}")
        for task in tasks
        if task.tool.kind == "search"
    ]
    if urls := [task.value for task in tasks if task.tool.kind == "read"]:
        notes.append(run.note("reading", f"Reading {counted(len(urls), 'page')}", *urls))
    return notes


def _notes_after(run: Run, done: Sequence[tuple[Task, Outcome]]) -> list[Progress]:
    notes = [
        run.note("calculating", f"Calculated {o.text}") for t, o in done if t.tool is CALCULATE and o.text
    ]
    if failed := [o.failure.message for t, o in done if t.tool.kind == "search" and o.failure]:
        notes.append(run.note("note", "Search is not answering", *dict.fromkeys(failed)))
    if reads := [(task.value, outcome) for task, outcome in done if task.tool.kind == "read"]:
        pages = [page.title or page.url for _, outcome in reads for page in outcome.documents]
        failures = [f"{url}: {outcome.failure.message}" for url, outcome in reads if outcome.failure]
        text = f"Read {counted(len(pages), 'page')}" + (f", {len(failures)} failed" if failures else "")
        notes.append(run.note("reading", text, *pages, *failures))
    return notes
