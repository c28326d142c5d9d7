"""Checking an editor's wording, or looking again at a claim, as a run would: rules, judge, suggestion."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import prompts
from agent.annotations.text import CheckedText
from agent.grounding.annotate import annotate
from agent.grounding.cases import Examination
from agent.grounding.check import doubtful_snippets
from agent.jobs.admission import Refused
from agent.llm.endpoint import endpoint_for
from agent.research.assemble import documents_of
from agent.research.context import Run, new_run
from agent.research.finish.answer import not_its_own_proof
from agent.research.finish.checking import judging_for
from agent.research.finish.repair import repaired
from agent.research.loop import Loop
from agent.research.modes import MODES
from agent.research.modes.write import without_original
from agent.research.opening import opening, task
from agent.research.scholarly import record as scholarly
from agent.research.services import Services
from agent.research.steps import DirectJournal
from agent.research.tool_calls import retrieve
from agent.review.rewording import Spot, examined, reworded, spot_of
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.job import Job
from agent.schema.request import Options, Request
from agent.schema.result import Claim, DocumentInfo, Result
from agent.store.reviews import Reviewed
from agent.store.runs import Record
from tools.text.links import web_links
from tools.types import Document
from tools.urls import canonical

_TURNS, _TOOL_CALLS, _COST_USD, _SECONDS = 4, 8, 0.25, 90
_KEPT_OPTIONS = {"context", "language", "recency", "include_domains", "exclude_domains"}
_QUERY_WORDS = 30
_PAGES = 2


@dataclass(frozen=True)
class Checked:
    # The span alone.
    text: CheckedText
    # Its Markdown before the checker added any link.
    wording: str
    documents: list[DocumentInfo]


def small_run(services: Services, record: Record, options: Options, claim: Claim, owner: str) -> Run:
    """A draft check of one claim, with the provider, options and evidence of the run that it belongs to."""
    settings, result = services.settings, record.result
    endpoint = endpoint_for(settings, result.provider)
    is_local = bool(endpoint and endpoint.is_local)
    request = Request(
        mode="check",
        text=claim.text,
        **options.model_dump(include=_KEPT_OPTIONS),
        provider=result.provider,
        max_cost_usd=_COST_USD,
        max_tool_calls=_TOOL_CALLS,
        deadline_s=None if is_local else _SECONDS,
        fresh=True,
    )
    had_local_judge = any(each.checked_by == "nli" for each in result.claims)
    job = Job(request=request, owner=owner, wants_local_judge=had_local_judge)
    limits = MODES["check"].limits_for(job, settings, local_model=is_local)
    limits = replace(limits, turns=min(limits.turns, _TURNS))
    run = new_run(job, MODES["check"], settings, services.web, services.models, DirectJournal(), limits)
    run.evidence = record.evidence.snapshot()
    return run


async def edited(run: Run, stored: Reviewed, claim: Claim, written: str) -> Checked:
    pure, result = judging_for(run).pure, stored.record.result
    spot = await pure(spot_of, result, claim, stored.original)
    links = [url for url in web_links(written) if url not in web_links(spot.words)]
    await _read_afresh(run, links)
    if unread := [url for url in links if not run.evidence.at(url)]:
        why = run.evidence.failure_at(unread[0]) or "There are too many links."
        raise Refused(422, f"{unread[0][:200]} could not be read, so the edit was not made. {why}")
    spot = await pure(reworded, spot, written, run.evidence)
    examination, _ = await _judged(run, spot)
    return await _checked(run, result, claim, spot, examination)


async def looked_at_again(run: Run, stored: Reviewed, claim: Claim) -> Checked:
    result, held = stored.record.result, len(run.evidence.documents)
    spot = await judging_for(run).pure(spot_of, result, claim, stored.original)
    await _read_afresh(run, [url for url in spot.statement.urls if url.lower().startswith("http")])
    if run.settings.search:
        await _research(run, result, spot)
    if run.search_failure and len(run.evidence.documents) == held:
        raise Refused(502, f"Search is failing, so the claim stays as it was. {run.search_failure.message}")
    examination, numbers = await _judged(run, spot)
    # A flag must not vanish because the judge that raised it could not be heard.
    has_lost_its_judge = claim.checked_by == "model" and judging_for(run).judge != "model"
    if has_lost_its_judge or any(examination.cases[number].missed for number in numbers):
        why = run.warnings[-1] if run.warnings else "The model judge is turned off."
        raise Refused(502, f"The claim stays as it was. {why}")
    return await _checked(run, result, claim, spot, examination)


async def _read_afresh(run: Run, urls: list[str]) -> None:
    wanted, failures = set(map(canonical, urls)), run.evidence.failures
    run.evidence.failures = {url: why for url, why in failures.items() if canonical(url) not in wanted}
    await retrieve.read(run, urls)


async def _research(run: Run, result: Result, spot: Spot) -> None:
    statement = spot.statement
    if run.endpoint:
        around = "\n\n".join(filter(None, [statement.heading, f"{statement.before} {spot.words}".strip()]))
        run.original = _as_original(run, result, around)
        assignment = f"{task(run)}\n\n{prompts.render('parts.open_claims', claims=f'- {statement.text}')}"
        await Loop(run, run.endpoint, await opening(run, run.endpoint, assignment)).research()
    if not run.searches:
        found = await retrieve.search(run, [" ".join(statement.text.split()[:_QUERY_WORDS])])
        hits = [hit.url for outcome in found for hit in outcome.documents if not run.evidence.page(hit.url)]
        await retrieve.read(run, hits[:_PAGES])


async def _judged(run: Run, spot: Spot) -> tuple[Examination, list[int]]:
    judging = judging_for(run)
    examination, numbers = await judging.pure(examined, spot, run.evidence)
    own = replace(examination, cases=tuple(examination.cases[number] for number in numbers))
    if await retrieve.read(run, doubtful_snippets(own)[:_PAGES]):
        examination, numbers = await judging.pure(examined, spot, run.evidence)
    return await judging.rule(examination, numbers), numbers


async def _checked(run: Run, result: Result, claim: Claim, spot: Spot, examination: Examination) -> Checked:
    judging, is_article = judging_for(run), claim.field == "hindi_article"
    # Repair only suggests for a draft. It would rewrite any other text, and these words are the editor's.
    whole = await (
        repaired(judging, examination) if spot.setting.is_draft else judging.pure(annotate, examination)
    )
    text = whole[spot.start : len(whole.text) - (len(spot.text) - spot.end)]
    claims = [
        not_its_own_proof(each, is_finding=not is_article).model_copy(update={"field": claim.field})
        for each in text.claims
    ]
    documents = list(_to_describe(run, result, claims))
    alone = {"texts": {claim.field: text.text}, "claims": claims, "documents": documents, "sources": []}
    # A draft's claim may cite a paper by its place in the draft's own list of references.
    run.original = _as_original(run, result, spot.text) if spot.setting.is_draft else None
    noted = await scholarly.annotate(run, result.model_copy(update=alone))
    text = replace(text, claims=tuple(noted.claims))
    return Checked(without_original(text) if is_article else text, spot.words, noted.documents)


def _to_describe(run: Run, result: Result, claims: list[Claim]) -> Iterator[DocumentInfo]:
    """Sources to look up as papers: the newly read, and older ones that are cited for the first time."""
    known = {canonical(info.url): info for info in result.documents}
    cited = {canonical(each.source_url) for claim in claims for each in claim.evidence}
    for info in documents_of(run.evidence, []):
        old = known.get(canonical(info.url))
        if old is None or old.sha256 != info.sha256:
            yield info.model_copy(update={"added_in_review": True})
        elif old.retracted is None and canonical(info.url) in cited:
            yield old


def _as_original(run: Run, result: Result, text: str) -> Document:
    return Document(url=ORIGINAL_URL, title=result.question, text=text, fetched_at=run.job.created_at)
