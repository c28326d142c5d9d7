"""Doing a batch of tool work as one step, and keeping what it found as evidence."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import prompts
from agent.research.context import Run
from agent.research.tool_calls.table import CALCULATE, FETCH_PAGE, NEWS_SEARCH, WEB_SEARCH, Outcome, Tool
from agent.schema.activities import Activity, Calculated, PagesRead, Reading, SearchFailed, Searching
from tools.types import OWN_DOCUMENT_SCHEME, Document, Failure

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
    await run.tell(*_starting(tasks))

    async def all_at_once() -> list[Outcome]:
        seconds = until - run.effects.live_elapsed()
        return await asyncio.gather(*(_attempt(run, task, seconds) for task in tasks))

    outcomes = await run.effects.step("tools", list[Outcome], all_at_once)
    for task, outcome in zip(tasks, outcomes, strict=True):
        _keep(run, task, outcome)
    await run.tell(*_ended(list(zip(tasks, outcomes, strict=True))))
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


def warn_of_unread_parts(run: Run) -> None:
    """For the user's own files and the text being worked on, which no tool call retrieved."""
    for document in (*run.job.documents, *filter(None, [run.original])):
        _warn(run, document)


def _warn(run: Run, document: Document) -> None:
    name = unquote(document.url.removeprefix(OWN_DOCUMENT_SCHEME))
    for warning in document.warnings:
        run.warn(f"{name}: {warning}")


async def _within_budget(run: Run, tasks: list[Task]) -> list[Outcome]:
    if run.effects.elapsed >= run.budget.call_deadline:
        return []
    return await perform(run, tasks[: run.budget.tool_calls_left], run.budget.call_deadline)


async def _attempt(run: Run, task: Task, seconds: float) -> Outcome:
    try:
        async with asyncio.timeout(None if task.tool.kind == "local" else seconds):
            return await task.tool.work(run, task.value)
    except TimeoutError:
        return Outcome(failure=Failure(cause="timeout", message=prompts.render("observations.out_of_time")))
    except Exception:
        # A bug in one tool call must not throw away the paid work of the whole run.
        _log.exception("run=%s %s failed", run.job.id, task.tool.spec.name)
        return Outcome(failure=Failure(cause="unavailable", message=prompts.render("observations.broken")))


def _keep(run: Run, task: Task, outcome: Outcome) -> None:
    for document in outcome.documents:
        page = run.evidence.page(document.url)
        if not (page and document.is_snippet and document.text in page.text):
            run.evidence.add(document)
        _warn(run, document)
    run.evidence.calculations += outcome.calculations
    if task.tool.kind == "search":
        run.searches[task.value] = outcome.failure
        run.used_news |= task.tool is NEWS_SEARCH
    elif task.tool.kind == "read" and outcome.failure:
        run.evidence.failures[task.value] = outcome.failure.message


def _starting(tasks: Sequence[Task]) -> Iterator[Activity]:
    for task in tasks:
        if task.tool.kind == "search":
            yield Searching(query=task.value, news=task.tool is NEWS_SEARCH)
    if urls := tuple(task.value for task in tasks if task.tool.kind == "read"):
        yield Reading(urls=urls)


def _ended(done: Sequence[tuple[Task, Outcome]]) -> Iterator[Activity]:
    for task, outcome in done:
        if task.tool is CALCULATE and outcome.text:
            yield Calculated(working=outcome.text.partition("\n")[0])
    if failed := [o.failure.message for t, o in done if t.tool.kind == "search" and o.failure]:
        yield SearchFailed(reasons=tuple(dict.fromkeys(failed)))
    if reads := [(task.value, outcome) for task, outcome in done if task.tool.kind == "read"]:
        yield PagesRead(
            titles=tuple(page.title or page.url for _, outcome in reads for page in outcome.documents),
            failures={url: outcome.failure.message for url, outcome in reads if outcome.failure},
        )
