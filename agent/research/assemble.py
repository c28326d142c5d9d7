"""Laying an answer out as the result of the contract."""

from dataclasses import replace

from agent.annotations.fields import as_fields, open_flags
from agent.annotations.text import CheckedText
from agent.llm.endpoint import Endpoint
from agent.llm.providers import NO_PROVIDER
from agent.research.context import Run
from agent.research.finish.answer import Answer, not_its_own_proof
from agent.research.modes import MODES
from agent.schema.evidence import ORIGINAL_URL, Evidence
from agent.schema.job import Job
from agent.schema.result import DocumentInfo, Result, Status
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
    texts = as_fields({"report": CheckedText(report)}, with_answer=MODES[result.mode].has_short_answer)
    return result.model_copy(update={"status": status, "stop_reason": stop_reason, **texts})


def full_result(run: Run, answer: Answer) -> Result:
    texts = {
        field: replace(
            text,
            claims=tuple(
                not_its_own_proof(claim, is_finding=text is not answer.article) for claim in text.claims
            ),
        )
        for field, text in answer.texts.items()
    }
    if not answer.report.text:
        texts["report"] = CheckedText("The model's answer held nothing that could be shown. Ask again.")
    fields = {
        **as_fields(texts, with_answer=run.mode.has_short_answer),
        "question": run.subject,
        "title": (run.original.title or None) if run.original else run.request.title,
        "stop_reason": answer.stop_reason,
        "category": (answer.category or "simple") if run.mode.has_short_answer else None,
        # The article being worked on is not a source that was retrieved.
        "sources": [url for url in answer.sources if url != ORIGINAL_URL],
        "documents": documents_of(run.citable, answer.sources),
        "iterations_used": run.budget.turns,
        "usage": run.budget.usage.model_copy(update={"seconds": round(run.effects.live_elapsed(), 2)}),
        "warnings": list(run.warnings),
        "judge_failed": run.judge_failed,
    }
    claims = [*fields["claims"], *answer.data_claims]
    fields |= {
        "data": answer.data,
        "claims": claims,
        "flagged_claims": [each.text for each in open_flags(claims)],
    }
    return bare_result(run.job, run.endpoint, answer.status).model_copy(update=fields)


def documents_of(evidence: Evidence, sources: list[str]) -> list[DocumentInfo]:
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
