"""The model's tools. Adding one is adding a function and its row."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from agent.effects import compute
from agent.languages import language_tag, tag_by_script
from agent.llm.messages import ToolSpec
from agent.run import Run
from tools.calculate import calculate
from tools.passages import best_passages
from tools.reprints import is_reprint
from tools.types import (
    OWN_DOCUMENT_SCHEME,
    Calculation,
    Document,
    Failure,
    SearchResults,
    SourceFilter,
    Value,
)
from tools.urls import canonical


class Outcome(Value):
    """Retrieved, computed, said or failed."""

    documents: tuple[Document, ...] = ()
    calculation: Calculation | None = None
    text: str = ""
    failure: Failure | None = None


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    work: Callable[[Run, str], Awaitable[Outcome]]
    # Searches and reads are retrieval: they are withdrawn at the limit.
    kind: Literal["search", "read", "local"]
    # Parts of the names that models invent for this tool.
    nicknames: tuple[str, ...]


async def _web_search(run: Run, query: str) -> Outcome:
    sources = _sources(run, query)
    community = run.mode.seeks_community and not run.searches
    found: SearchResults | Failure = SearchResults()
    if run.settings.search:
        found = await run.web.search(query, sources, fresh=run.request.fresh, community=community)
    return await _hits(run, query, found)


async def _news_search(run: Run, query: str) -> Outcome:
    found: SearchResults | Failure = SearchResults()
    if run.settings.search:
        found = await run.web.news(query, _sources(run, query), fresh=run.request.fresh)
    return await _hits(run, query, found)


async def _fetch_page(run: Run, url: str) -> Outcome:
    if url.startswith(OWN_DOCUMENT_SCHEME):
        return Outcome(failure=Failure(cause="invalid", message="No such document was given."))
    given = canonical(url) in map(canonical, run.given_urls)
    if not given and not run.settings.search:
        return Outcome(failure=Failure(cause="refused", message="Only the given documents may be read."))
    # The request's own filters do not overrule a page that it names.
    page = await run.web.read(url, None if given else _sources(run, ""), fresh=run.request.fresh)
    if isinstance(page, Failure):
        return Outcome(failure=page)
    if run.original is not None and await compute(_repeats_original, run, page):
        return Outcome(
            failure=Failure(cause="refused", message="This is the text itself, or a reprint of it.")
        )
    return Outcome(documents=(page,))


async def _current_date(run: Run, _: str) -> Outcome:
    return Outcome(text=f"{run.today:%A}, {run.today} (UTC)")


async def _calculate(_: Run, expression: str) -> Outcome:
    result = calculate(expression)
    if isinstance(result, Failure):
        return Outcome(failure=result)
    return Outcome(calculation=result, text=f"{result.expression} = {result.value:.15g}")


WEB_SEARCH = Tool(
    ToolSpec("web_search", "Search the web and any given documents.", ("query",)),
    _web_search,
    "search",
    ("search", "google", "lookup", "query"),
)
NEWS_SEARCH = Tool(
    ToolSpec("news_search", "Search recent news.", ("query",)), _news_search, "search", ("news",)
)
FETCH_PAGE = Tool(
    ToolSpec(
        "fetch_page", "Read a page or PDF. Ask again with another focus for other parts.", ("url", "focus")
    ),
    _fetch_page,
    "read",
    ("fetch", "open", "read", "visit", "browse", "scrape", "page", "url", "extract"),
)
_DATE = Tool(ToolSpec("get_current_date", "Today's date."), _current_date, "local", ("date", "time", "today"))
CALCULATE = Tool(
    ToolSpec("calculate", "Do arithmetic.", ("expression",)),
    _calculate,
    "local",
    ("calc", "math", "compute", "eval"),
)

TOOLS: Mapping[str, Tool] = {t.spec.name: t for t in (WEB_SEARCH, NEWS_SEARCH, FETCH_PAGE, _DATE, CALCULATE)}


def _sources(run: Run, query: str) -> SourceFilter:
    request = run.request
    # In mode write, `language` is the article's, which need not be its sources'.
    asked = language_tag(request.language) if request.language and request.mode != "write" else None
    return SourceFilter(
        recency=request.recency,
        include_domains=tuple(request.include_domains),
        exclude_domains=tuple(request.exclude_domains),
        language=asked or tag_by_script(query),
    )


async def _hits(run: Run, query: str, found: SearchResults | Failure) -> Outcome:
    hits = () if isinstance(found, Failure) else found.hits
    if run.original or run.job.documents or run.request.urls:
        hits = await compute(_with_own_documents, run, query, hits)
    return Outcome(documents=hits, failure=found if isinstance(found, Failure) else None)


def _with_own_documents(run: Run, query: str, hits: tuple[Document, ...]) -> tuple[Document, ...]:
    given = [*run.job.documents, *filter(None, map(run.evidence.page, run.request.urls))]
    own = [
        passage.document.model_copy(update={"text": passage.text, "is_snippet": True, "page_starts": ()})
        for passage in best_passages(given, query, 3)
    ]
    return (*own, *(hit for hit in hits if not _repeats_original(run, hit)))


def _repeats_original(run: Run, document: Document) -> bool:
    if run.original is None:
        return False
    if canonical(document.url) in map(canonical, run.original.aliases):
        return True
    # A draft may copy the source it cites; the checker tells that from a reprint.
    return run.request.mode != "check" and is_reprint(run.original.text, document.text)
