"""Laying an answer out as the result of the contract."""

from agent.evidence import ORIGINAL_URL, Evidence
from agent.finish import topic
from agent.finish.answer import Answer
from agent.finish.checking import citable, flagged
from agent.job import Job
from agent.llm.endpoint import Endpoint
from agent.providers import NO_PROVIDER
from agent.result import Claim, DocumentInfo, Result, Status
from agent.run import Run
from tools.urls import canonical

CANCELLED = "This research was stopped before it finished. Ask again to restart it."
CRASHED = "Something went wrong inside Groundwire. Try again; the log has the details."


def bare_result(job: Job, endpoint: Endpoint | None, status: Status) -> Result:
    return Result(
        id=job.id,
        mode=job.request.mode,
        question=job.request.subject,
        title=job.request.title,
        provider=endpoint.provider.name if endpoint else NO_PROVIDER,
        model=endpoint.model if endpoint else None,
        status=status,
        created_at=job.created_at,
    )


def ended(result: Result, status: Status, stop_reason: str, report: str) -> Result:
    """An unfinished result given its ending from outside the run."""
    answer = report if result.mode == "quick" else None
    return result.model_copy(
        update={"status": status, "stop_reason": stop_reason, "report": report, "answer": answer}
    )


def full_result(run: Run, answer: Answer) -> Result:
    evidence, mode, report = citable(run), run.request.mode, answer.report
    # The article being worked on is not a source that was retrieved.
    sources = [url for url in answer.sources if url != ORIGINAL_URL]
    if mode == "topic" and answer.status in ("answered", "partial"):
        cited = [held for url in sources for held in evidence.at(url)[:1]]
        report = topic.frame(run.subject, topic.arrange(report), cited, run.today)
    findings_end = len(answer.claims) if answer.article is None else answer.article_claims_start
    claims = [_not_its_own_proof(claim, is_finding=i < findings_end) for i, claim in enumerate(answer.claims)]
    fields = {
        "question": run.subject,
        "title": (run.original.title or None) if run.original else run.request.title,
        "stop_reason": answer.stop_reason,
        "report": report or "The model's answer held nothing that could be shown. Ask again.",
        "hindi_article": answer.article,
        "claims": claims,
        "flagged_claims": [claim.text for claim in flagged(claims)],
        "sources": sources,
        "documents": _documents(evidence, answer.sources),
        "iterations_used": run.budget.turns,
        "usage": run.budget.usage.model_copy(update={"seconds": round(run.effects.live_elapsed(), 2)}),
        "warnings": list(run.warnings),
    }
    if mode == "quick":
        fields |= {
            "answer": fields["report"],
            "category": answer.category or "simple",
            "research_report": answer.research_report,
        }
    return bare_result(run.job, run.endpoint, answer.status).model_copy(update=fields)


def _not_its_own_proof(claim: Claim, *, is_finding: bool) -> Claim:
    if claim.source_url != ORIGINAL_URL or claim.verdict != "supported":
        return claim
    changes: dict[str, object] = {"independent_sources": max(0, claim.independent_sources - 1)}
    if is_finding and not changes["independent_sources"]:
        changes |= {"verdict": "weak", "reason": "Only the article itself says this."}
    return claim.model_copy(update=changes)


def _documents(evidence: Evidence, sources: list[str]) -> list[DocumentInfo]:
    cited = set(map(canonical, sources))
    infos: dict[str, DocumentInfo] = {}
    for held in sorted(evidence.documents, key=lambda held: held.is_snippet):
        key = canonical(held.url)
        if key not in infos and (key in cited or held.url != ORIGINAL_URL):
            infos[key] = DocumentInfo(
                url=held.url,
                title=held.title,
                published=held.published,
                fetched_at=held.fetched_at,
                sha256=held.sha256,
                state="cited" if key in cited else "snippet" if held.is_snippet else "read",
                kind=held.kind,
            )
    for url, why in evidence.failures.items():
        infos.setdefault(canonical(url), DocumentInfo(url=url, state="failed")).error = why
    return list(infos.values())
