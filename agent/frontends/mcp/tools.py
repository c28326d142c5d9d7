"""The five tools: what each takes, does and gives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.reader import Reading, reading_of
from agent.request import Domains, NotEmpty, Options, Question, Request, Text, Url
from agent.result import Result
from tools.types import Failure, Recency, SourceFilter, SourceKind
from tools.web import Web

# A whole page can be larger than the calling model's context.
_PAGE_CHARS = 20_000


@dataclass(frozen=True)
class Desk:
    """What one call works with. The transport decides whose run it is and where it runs."""

    web: Web
    research: Callable[[Request], Awaitable[Result]]


class _Arguments(BaseModel):
    # A model that misnames a limit or a filter should be told, not quietly answered without it.
    model_config = ConfigDict(extra="forbid")


class _Quick(_Arguments, Options):
    question: Annotated[Question, NotEmpty]


class _Research(_Quick):
    mode: Literal["ask", "topic"] = Field("ask", description="`topic` gives a report in fixed sections.")


class _Check(_Arguments, Options):
    text: Annotated[Text, NotEmpty] = Field(description="The draft, with or without links.")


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


async def _research(desk: Desk, given: _Research) -> Result:
    return await desk.research(Request(**given.model_dump()))


async def _quick_answer(desk: Desk, given: _Quick) -> Result:
    return await desk.research(Request(mode="quick", **given.model_dump()))


async def _check(desk: Desk, given: _Check) -> Result:
    return await desk.research(Request(mode="check", **given.model_dump()))


async def _search(desk: Desk, given: _Search) -> Hits | Failure:
    search = desk.web.news if given.news else desk.web.search
    filter = SourceFilter.model_validate(given, from_attributes=True)
    found = await search(given.query, filter, limit=given.max_results)
    if isinstance(found, Failure):
        return found
    return Hits(results=[Hit.model_validate(hit, from_attributes=True) for hit in found.hits])


async def _read(desk: Desk, given: _Read) -> Reading | Failure:
    page = await desk.web.read(given.url)
    if isinstance(page, Failure):
        return page
    return await reading_of(page, given.query, given.max_chars or (None if given.query else _PAGE_CHARS))


@dataclass(frozen=True)
class Tool:
    description: str
    takes: type[BaseModel]
    gives: type[BaseModel]
    work: Callable[[Desk, Any], Awaitable[BaseModel]]


TOOLS = {
    "research": Tool(
        "Research a question on the web and write it up. Every claim is checked against the pages that were "
        "read, and comes with its verdict, source and passage. It can take minutes; deadline_s bounds it.",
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
}
