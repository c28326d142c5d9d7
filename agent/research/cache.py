"""What a run may reuse from earlier ones: a whole answer, or the evidence of the one that it follows."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, replace
from datetime import timedelta

import prompts
from agent.research.context import Run
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.result import Result, Usage
from tools.search.quality import allows, is_recent_enough
from tools.types import OWN_DOCUMENT_SCHEME, Document, SourceFilter
from tools.urls import canonical

_NEWS_SECONDS = 3600
_CARRIED_DOCUMENTS = 80
_LIMITS = {"max_cost_usd", "max_tool_calls", "deadline_s", "fresh"}


def keys_to_look_under(run: Run) -> tuple[str, str]:
    """The first is for any limits. The second is for an answer that these very limits cut short."""
    key, limits = _key(run), astuple(replace(run.budget.limits, seconds=0))
    return key, " ".join([key, *(f"{limit:g}" for limit in limits)])


def key_to_keep_under(run: Run, result: Result) -> str | None:
    """None unless the answer is complete, and neither hurried, throttled nor degraded."""
    budget, reason = run.budget, result.stop_reason or ""
    was_hurried = reason == "time_limit" or run.effects.elapsed >= budget.research_deadline
    if result.status != "answered" or result.cached_at or was_hurried or run.search_failure or run.warnings:
        return None
    was_cut_short = reason.endswith("_limit") or not budget.tool_calls_left or budget.has_pinched
    return keys_to_look_under(run)[was_cut_short]


def carried(run: Run, earlier: Sequence[Document]) -> list[Document]:
    """The part of an earlier run's evidence that this request could have gathered itself."""
    request = run.request
    replaced = {ORIGINAL_URL, *(canonical(document.url) for document in run.job.documents)}
    wanted = SourceFilter(
        recency=request.recency,
        include_domains=tuple(request.include_domains),
        exclude_domains=tuple(request.exclude_domains),
    )
    uploads, pages = [], []
    for document in earlier:
        if canonical(document.url) in replaced:
            continue
        if document.url.startswith(OWN_DOCUMENT_SCHEME):
            uploads.append(document)
        # A search engine can vouch for the age of an undated page, but none has been asked about this one.
        elif (
            not request.fresh and allows(wanted, document.url) and (document.published or not wanted.recency)
        ):
            pages += [document] if is_recent_enough(wanted, document.published) else []
    return [*uploads, *pages[-_CARRIED_DOCUMENTS:]]


def _key(run: Run) -> str:
    """Covers everything that could change the answer, but for limits and deadlines."""
    job, settings = run.job, run.settings
    asked = job.request.model_dump(exclude={*_LIMITS, "provider"})
    asked["question"] = " ".join(job.request.question.split())
    for name in ("include_domains", "exclude_domains"):
        asked[name] = sorted(set(asked[name]))
    parts = [
        asked,
        [
            (e.provider.name, e.base_url, e.model, e.thinking)
            for e in (run.endpoint, run.finishing_endpoint)
            if e
        ],
        [
            settings.judge,
            settings.search,
            settings.searxng_url,
            settings.google_news,
            settings.scholar,
            settings.archive,
        ],
        [settings.nli_model, job.wants_local_judge],
        prompts.fingerprint(),
        [(document.url, document.sha256) for document in job.documents],
        [exchange.model_dump() for exchange in job.history],
        [job.follows, job.owner if job.is_private else None],
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def usual_age(run: Run) -> timedelta:
    seconds = run.settings.cache_hours * 3600
    is_news = run.used_news or run.request.recency in ("day", "week")
    return timedelta(seconds=min(seconds, _NEWS_SECONDS) if is_news else seconds)


def served_again(run: Run, earlier: Result) -> Result:
    return earlier.model_copy(
        update={
            "id": run.job.id,
            "created_at": run.job.created_at,
            "cached_at": earlier.created_at,
            "usage": Usage(seconds=round(run.effects.live_elapsed(), 2)),
        }
    )
