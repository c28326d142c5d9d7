"""When an earlier answer may stand in for a new run."""

import hashlib
import json
from datetime import timedelta

import prompts
from agent.result import Result, Usage
from agent.run import Run

_NEWS_SECONDS = 3600
_LIMITS = {"max_cost_usd", "max_tool_calls", "deadline_s", "fresh"}


def cache_key(run: Run) -> str:
    """Covers everything that could change the answer, which limits and deadlines are not."""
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
        [settings.judge, settings.search, settings.searxng_url, settings.google_news],
        prompts.fingerprint(),
        [(document.url, document.sha256) for document in job.documents],
        [exchange.model_dump() for exchange in job.history],
        [job.follows, job.owner if job.is_private else None],
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def is_cacheable(run: Run, result: Result) -> bool:
    """Complete, and neither throttled nor degraded."""
    return result.status == "answered" and not run.search_failure and not run.warnings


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
