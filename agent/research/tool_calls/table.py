"""The model's tools. Adding one is adding a function and its row."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import prompts
from agent.llm.messages import ToolSpec
from agent.research.context import Run
from agent.research.untrusted import over
from agent.schema.activities import Recognising
from tools.calculate import calculate
from tools.reading.stages import OcrOptions
from tools.table_questions import answer, table_question
from tools.text.languages import language_tag, tag_by_script
from tools.text.passages import best_passages
from tools.text.reprints import is_reprint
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
    calculations: tuple[Calculation, ...] = ()
    text: str = ""
    quotes_a_table: bool = False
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


async def _scholar_search(run: Run, query: str) -> Outcome:
    found = await run.web.scholar.search(query, _sources(run, query), fresh=run.request.fresh)
    return await _hits(run, query, found)


async def _fetch_page(run: Run, url: str) -> Outcome:
    if url.startswith(OWN_DOCUMENT_SCHEME):
        return Outcome(
            failure=Failure(cause="invalid", message=prompts.render("observations.no_such_document"))
        )
    given = canonical(url) in map(canonical, run.given_urls)
    if not given and not run.settings.search:
        return Outcome(failure=Failure(cause="refused", message=prompts.render("observations.given_only")))
    # The request's own filters do not overrule a page that it names.
    sources = None if given else _sources(run, "")
    read = partial(run.web.read, url, sources, fresh=run.request.fresh, or_archived=given, ocr=_ocr(run, url))
    page = await (run.commons.read_once(url, read) if run.commons else read())
    if isinstance(page, Failure):
        return Outcome(failure=page)
    run.web.scholar.look_ahead_at(page)
    if run.original is not None and not await _independent(run, [page]):
        return Outcome(failure=Failure(cause="refused", message=prompts.render("observations.reprint")))
    return Outcome(documents=(page,))


async def _current_date(run: Run, _: str) -> Outcome:
    return Outcome(text=prompts.render("observations.date", weekday=f"{run.today:%A}", date=run.today))


async def _calculate(run: Run, expression: str) -> Outcome:
    if question := table_question(expression):
        held = [run.evidence.page(question.url)] if question.url else run.evidence.documents
        pages = [page for page in held if page and not page.is_snippet]
        computed = await over(pages, answer, question, pages)
        if isinstance(computed, Failure):
            return Outcome(failure=computed, quotes_a_table=True)
        return Outcome(
            calculations=computed.calculations, text="\n".join(computed.lines), quotes_a_table=True
        )
    result = calculate(expression)
    if isinstance(result, Failure):
        return Outcome(failure=result)
    text = prompts.render(
        "observations.calculation", expression=result.expression, value=f"{result.value:.15g}"
    )
    return Outcome(calculations=(result,), text=text)


def _spec(name: str, *arguments: str) -> ToolSpec:
    return ToolSpec(name, prompts.render(f"tools.{name}"), arguments)


WEB_SEARCH = Tool(
    _spec("web_search", "query"),
    _web_search,
    "search",
    ("search", "google", "lookup", "query"),
)
NEWS_SEARCH = Tool(_spec("news_search", "query"), _news_search, "search", ("news",))
SCHOLAR_SEARCH = Tool(
    _spec("scholar_search", "query"), _scholar_search, "search", ("scholar", "academic", "pubmed", "arxiv")
)
FETCH_PAGE = Tool(
    _spec("fetch_page", "url", "focus", "find", "pages", "offset"),
    _fetch_page,
    "read",
    ("fetch", "open", "read", "visit", "browse", "scrape", "page", "url", "extract"),
)
_DATE = Tool(_spec("get_current_date"), _current_date, "local", ("date", "time", "today"))
CALCULATE = Tool(
    _spec("calculate", "expression"),
    _calculate,
    "local",
    ("calc", "math", "compute", "eval"),
)

TOOLS: Mapping[str, Tool] = {
    t.spec.name: t for t in (WEB_SEARCH, NEWS_SEARCH, SCHOLAR_SEARCH, FETCH_PAGE, _DATE, CALCULATE)
}


def tools_for(run: Run) -> list[Tool]:
    return [tool for tool in TOOLS.values() if tool is not SCHOLAR_SEARCH or run.settings.web.searches_papers]


def _ocr(run: Run, url: str) -> OcrOptions:
    """Half the time that is left, so that what was recognised by then can still be used."""

    async def progress(done: int, pages: int) -> None:
        await run.tell(Recognising(name=url, done=done, pages=pages))

    return OcrOptions((run.budget.research_deadline - run.effects.live_elapsed()) / 2, progress)


def _sources(run: Run, query: str) -> SourceFilter:
    request = run.request
    asked = language_tag(run.research_language) if run.research_language else None
    return SourceFilter(
        recency=request.recency,
        include_domains=tuple(request.include_domains),
        exclude_domains=tuple(request.exclude_domains),
        language=asked or tag_by_script(query),
    )


async def _hits(run: Run, query: str, found: SearchResults | Failure) -> Outcome:
    hits = () if isinstance(found, Failure) else found.hits
    if run.original:
        hits = await _independent(run, hits)
    if own := own_documents(run):
        hits = (*await over(own, _hits_in, own, query), *hits)
    return Outcome(documents=hits, failure=found if isinstance(found, Failure) else None)


def own_documents(run: Run) -> list[Document]:
    """The user's files, from this question or an earlier one, and the pages that the request names."""
    files = [
        held
        for held in run.evidence.documents
        if held.url.startswith(OWN_DOCUMENT_SCHEME) and not held.is_snippet
    ]
    return [*files, *filter(None, map(run.evidence.page, run.request.urls))]


def _hits_in(documents: list[Document], query: str) -> list[Document]:
    return [passage.document.as_snippet(passage.text) for passage in best_passages(documents, query, 3)]


async def _independent(run: Run, documents: Sequence[Document]) -> tuple[Document, ...]:
    """Those that are not the text being worked on, or a reprint of it."""
    assert run.original
    own = set(map(canonical, run.original.aliases))
    others = tuple(document for document in documents if canonical(document.url) not in own)
    # A draft may copy the source it cites; the checker tells that from a reprint.
    if run.mode.input.is_under_check:
        return others
    return await over(others, _not_reprints, run.original.text, others)


def _not_reprints(original: str, documents: Sequence[Document]) -> tuple[Document, ...]:
    return tuple(document for document in documents if not is_reprint(original, document.text))
