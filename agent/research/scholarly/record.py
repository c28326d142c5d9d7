"""What the scholarly record and the archive add to a finished result. No verdict or text is changed."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

from agent.offload import compute
from agent.research.context import Run
from agent.research.scholarly.cited import CitedPapers, passages_of
from agent.research.steps import Stopped
from agent.schema.result import USEFUL, Claim, DocumentInfo, Result
from tools.scholar.dois import mentions
from tools.scholar.papers import Standing
from tools.scholar.references import Reference, names_another_title
from tools.types import Document, Paper

_MAX_PAPERS = 100
_WAIT_SECONDS = 15
_SAVING_SECONDS = 1
_NAMED_IN_A_WARNING = 5
_BROKEN = "The sources were not checked against the scholarly record; the log has the details."

_log = logging.getLogger("groundwire.run")


def look_ahead(run: Run) -> None:
    """Start on a draft's DOIs. It only fills a cache, so it is no step."""
    if run.original and run.mode.input.is_under_check:
        dois = dict.fromkeys(mention.doi for mention in mentions(run.original.text))
        run.web.scholar.look_ahead(list(dois)[:_MAX_PAPERS])


async def annotate(run: Run, result: Result) -> Result:
    """It comes after repair, which would otherwise be tempted to remove what the reader should be told."""
    if result.status not in USEFUL:
        return result
    try:
        return await _annotated(run, result)
    except Stopped:
        raise
    except Exception:
        # A bug here must not throw away the paid work of the whole run.
        _log.exception("run=%s the scholarly record failed", run.job.id)
        run.warn(_BROKEN)
        return result.model_copy(update={"warnings": [*result.warnings, _BROKEN]})


async def _annotated(run: Run, result: Result) -> Result:
    papers = await compute(CitedPapers, result, run.citable, run.original, run.mode.input.is_under_check)
    if papers.dois and run.settings.web.scholar:
        look_up = partial(_look_up, run, papers.dois)
        papers.standings = await run.effects.step("papers", dict[str, Standing], look_up)
    claims, documents, warnings = await compute(_annotations, result, papers)
    for warning in warnings:
        run.warn(warning)
    return result.model_copy(
        update={"claims": claims, "documents": documents, "warnings": [*result.warnings, *warnings]}
    )


async def _look_up(run: Run, dois: list[str]) -> dict[str, Standing]:
    left = run.budget.limits.seconds - run.effects.live_elapsed() - _SAVING_SECONDS
    found = await run.web.scholar.look_up(dois[:_MAX_PAPERS], max(0, min(_WAIT_SECONDS, left)))
    too_many = Standing(problem=f"only {_MAX_PAPERS} papers are looked up in a run")
    return {doi: found.get(doi, too_many) for doi in dois}


def _annotations(result: Result, papers: CitedPapers) -> tuple[list[Claim], list[DocumentInfo], list[str]]:
    claims = [
        claim.model_copy(update={"notes": list(dict.fromkeys([*claim.notes, *_notes(papers, claim)]))})
        for claim in result.claims
    ]
    documents = [_described(papers, info) for info in result.documents]
    return claims, documents, list(dict.fromkeys([*_warnings(papers), *_archive_warnings(documents)]))


def _notes(papers: CitedPapers, claim: Claim) -> Iterator[str]:
    for cited in papers.of_claim(claim):
        paper, standing = papers.paper(cited), papers.standing(cited)
        if fault := _fault(cited.reference, standing):
            yield fault
        if paper.retracted:
            yield f"Cites a retracted paper: {_name(paper)}."
        elif standing.problem:
            yield f"Whether {_name(paper)} was retracted was not checked."
        if paper.is_preprint:
            yield f"Cites a preprint, which is not peer-reviewed: {_name(paper)}."
    for held in _rested_on(papers, claim):
        if held.is_abstract:
            yield "Rests on the paper's abstract alone."
        if held.archived_on:
            yield f"Rests on an archived capture of {held.archived_on}; the page itself is gone."


def _rested_on(papers: CitedPapers, claim: Claim) -> Iterator[Document]:
    """For each passage, the whole page if that holds it too."""
    for url, passage in passages_of(claim):
        held = papers.documents_at(url or "")
        yield from ([each for each in held if passage and passage in each.text] or held)[:1]


def _fault(reference: Reference | None, standing: Standing) -> str | None:
    if reference and standing.is_unregistered:
        return f"The DOI {reference.doi} does not exist."
    if reference and standing.paper and names_another_title(reference, standing.paper):
        return f"The DOI {reference.doi} belongs to another title: “{standing.paper.title}”."
    return None


def _warnings(papers: CitedPapers) -> Iterator[str]:
    unchecked: dict[str, str] = {}
    for cited in papers.cited:
        paper, standing = papers.paper(cited), papers.standing(cited)
        if fault := _fault(cited.reference, standing):
            yield f"A reference is wrong. {fault}"
        if paper.retracted:
            yield f"A cited paper was retracted: {_name(paper)}."
        elif standing.problem and cited.doi:
            unchecked[cited.doi] = standing.problem
    if unchecked:
        more = len(unchecked) - _NAMED_IN_A_WARNING
        named = ", ".join(list(unchecked)[:_NAMED_IN_A_WARNING]) + f" and {more} more" * (more > 0)
        yield f"Not checked against the scholarly record, as {next(iter(unchecked.values()))}: {named}."


def _archive_warnings(documents: Sequence[DocumentInfo]) -> Iterator[str]:
    for info in documents:
        if info.archived_on:
            yield f"{info.url} is a dead link. The Wayback Machine's capture of {info.archived_on} was read."


def _described(papers: CitedPapers, info: DocumentInfo) -> DocumentInfo:
    page = next(iter(papers.documents_at(info.url)), None)
    fields = {"archived_on": page.archived_on if page else None}
    cited = papers.at(info.url)
    if cited is None:
        return info.model_copy(update=fields)
    paper = papers.paper(cited)
    about = paper.model_dump(include={"doi", "year", "venue", "is_preprint", "retracted"})
    return info.model_copy(
        update={**fields, **about, "authors": list(paper.authors), "title": paper.title or info.title}
    )


def _name(paper: Paper) -> str:
    names = [f"“{paper.title}”" if paper.title else "", f"doi:{paper.doi}" if paper.doi else ""]
    return f"{names[0]} ({names[1]})" if all(names) else "".join(names)
