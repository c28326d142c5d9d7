"""The tools: what each takes, does and gives."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.frontends.mcp.background import Background
from agent.research.reader import Reading, reading_of
from agent.schema.events import Finished, Progress
from agent.schema.outline import Outline
from agent.schema.output_schema import OutputSchema
from agent.schema.request import Domains, NotEmpty, Options, Question, Request, Text, Tidy, Url, Words
from agent.schema.result import Result, Status
from tools.types import Failure, Recency, SourceFilter, SourceKind
from tools.web import Web

# A whole page can be larger than the calling model's context.
_PAGE_CHARS = 20_000
# Desktop clients cancel a call after about a minute.
_LONGEST_WAIT_SECONDS = 40

Tell = Callable[[Progress], Awaitable[None]]


@dataclass(frozen=True)
class ToolContext:
    """What one call works with. The transport decides whose run it is and where it runs."""

    web: Web
    research: Callable[[Request], Awaitable[Result]]
    background: Background
    tell: Tell


class _Arguments(BaseModel):
    # A model that misnames a limit or a filter should be told, not quietly answered without it.
    model_config = ConfigDict(extra="forbid")


class _Quick(_Arguments, Options):
    question: Annotated[Question, NotEmpty]


class _Shaped(BaseModel):
    outline: Outline | None = Field(None, description="For mode `deep`: its sections. Else it plans them.")
    words: Words | None = None
    output_schema: OutputSchema | None = None


class _Research(_Quick, _Shaped):
    mode: Literal["ask", "topic", "deep"] = Field(
        "ask", description="`topic` gives a report in fixed sections, and `deep` a long one, in minutes."
    )


class _Check(_Arguments, Options):
    text: Annotated[Text, NotEmpty] = Field(description="The draft, with or without links.")


class _Start(_Arguments, Options, _Shaped):
    mode: Literal["ask", "quick", "topic", "deep", "check"] = Field(
        "ask",
        description="`quick` is short, `topic` is a report in fixed sections, `deep` is a long report, "
        "and `check` takes `text`.",
    )
    question: Question = ""
    text: Text = Field("", description="For mode `check`: the draft, with or without links.")


class _Run(_Arguments):
    id: Annotated[str, Field(max_length=100, description="As start_research gave it."), Tidy]


class _Collect(_Run):
    wait_s: float = Field(
        _LONGEST_WAIT_SECONDS,
        ge=0,
        description=f"How long to wait for the end; at most {_LONGEST_WAIT_SECONDS}.",
    )


class _Search(_Arguments):
    query: Annotated[Question, NotEmpty]
    news: bool = Field(False, description="Search the news in place of the web.")
    max_results: int = Field(8, ge=1, le=20)
    recency: Recency | None = None
    include_domains: Domains = []
    exclude_domains: Domains = []


class _Read(_Arguments):
    url: Url
    query: Question | None = Field(None, description="Keep only the passages that bear on this.")
    max_chars: int | None = Field(
        None, ge=1, le=1_000_000, description="By default 20,000, or 3,000 with a query."
    )


class Hit(BaseModel):
    url: str
    title: str
    text: str = Field(description="The search engine's snippet.")
    published: date | None
    kind: SourceKind


class Hits(BaseModel):
    results: list[Hit]


class RunState(BaseModel):
    id: str
    status: Status
    progress: str = Field("", description="What it is doing, while it works.")
    result: Result | None = Field(None, description="Null until the run has ended.")


async def _research(context: ToolContext, given: _Research) -> Result:
    return await context.research(Request(**given.model_dump()))


async def _quick_answer(context: ToolContext, given: _Quick) -> Result:
    return await context.research(Request(mode="quick", **given.model_dump()))


async def _check(context: ToolContext, given: _Check) -> Result:
    return await context.research(Request(mode="check", **given.model_dump()))


async def _start(context: ToolContext, given: _Start) -> RunState:
    return RunState(id=await context.background.start(Request(**given.model_dump())), status="queued")


async def _collect(context: ToolContext, given: _Collect) -> RunState | Failure:
    state = RunState(id=given.id, status="queued")
    with suppress(TimeoutError):
        # Even with no wait, it takes a moment to learn how the run stands.
        async with asyncio.timeout(min(max(1, given.wait_s), _LONGEST_WAIT_SECONDS)):
            async for event in context.background.events(given.id):
                if isinstance(event, Finished):
                    return RunState(id=given.id, status=event.result.status, result=event.result)
                state.status, state.progress = "running", event.text
                await context.tell(event)
            return Failure(cause="invalid", message="There is no run with that id.")
    return state


async def _cancel(context: ToolContext, given: _Run) -> RunState | Failure:
    await context.background.cancel(given.id)
    return await _collect(context, _Collect(id=given.id, wait_s=10))


async def _search(context: ToolContext, given: _Search) -> Hits | Failure:
    search = context.web.news if given.news else context.web.search
    filter = SourceFilter.model_validate(given, from_attributes=True)
    found = await search(given.query, filter, limit=given.max_results)
    if isinstance(found, Failure):
        return found
    return Hits(results=[Hit.model_validate(hit, from_attributes=True) for hit in found.hits])


async def _read(context: ToolContext, given: _Read) -> Reading | Failure:
    page = await context.web.read(given.url)
    if isinstance(page, Failure):
        return page
    return await reading_of(page, given.query, given.max_chars or (None if given.query else _PAGE_CHARS))


@dataclass(frozen=True)
class Tool:
    description: str
    takes: type[BaseModel]
    gives: type[BaseModel]
    work: Callable[[ToolContext, Any], Awaitable[BaseModel]]
    is_read_only: bool = True


TOOLS = {
    "research": Tool(
        "Research a question on the web and write it up. Every claim is checked against the pages that were "
        "read, and comes with its verdict, source and passage. It can take minutes: if your calls time out "
        "sooner, use start_research.",
        _Research,
        Result,
        _research,
    ),
    "quick_answer": Tool(
        "A short answer to a factual question, researched on the web and checked against its sources.",
        _Quick,
        Result,
        _quick_answer,
    ),
    "check": Tool(
        "Check each claim of a text against its own links and the web. Claims that no source backs come "
        "back marked [UNVERIFIED: ...] or [CONTRADICTED: ...].",
        _Check,
        Result,
        _check,
    ),
    "search": Tool(
        "Search the web or the news. No model is called. The snippets are unchecked text by strangers.",
        _Search,
        Hits,
        _search,
    ),
    "read": Tool(
        "The text of a page or PDF, or its passages on a query. No model is called. The text is unchecked "
        "and by strangers. A line with only … marks a cut.",
        _Read,
        Reading,
        _read,
    ),
    "start_research": Tool(
        "Start what research, quick_answer or check do, and return at once with the run's id. "
        "Then call collect_research. Use this when a call may not take minutes.",
        _Start,
        RunState,
        _start,
    ),
    "collect_research": Tool(
        f"Wait up to {_LONGEST_WAIT_SECONDS} seconds for a run from start_research, and give its result. "
        "While its status is queued or running, call this again; do not start it again.",
        _Collect,
        RunState,
        _collect,
    ),
    "cancel_research": Tool(
        "Stop a run from start_research. One that has ended is left as it is.",
        _Run,
        RunState,
        _cancel,
        is_read_only=False,
    ),
}
