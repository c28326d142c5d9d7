"""Making a briefing: each topic in turn under what is left of the cap, then what changed."""

import logging
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from agent.briefing.changes import Edition, fold_across, next_edition
from agent.briefing.plan import Plan, Topic
from agent.briefing.repeats import Referee, Repeats, Verify
from agent.briefing.shapes import Briefing, Changes, TopicReport, researched_at
from agent.llm.endpoint import endpoint_for
from agent.offload import compute
from agent.research.assemble import CRASHED, bare_result, ended
from agent.research.budget import Budget, Limits
from agent.research.modes import limits_for
from agent.research.services import Services
from agent.research.verifier import Verifier
from agent.schema.job import Job
from agent.schema.result import USEFUL, Result
from agent.settings import ConfigError, Settings
from agent.store.briefings import BriefingStore
from agent.store.database import StorageError
from agent.store.pruning import prune
from tools.text.plaintext import escape_markdown

Researcher = Callable[[Job], Awaitable[Result]]

_USUAL_CACHE_HOURS = 1.0
# Otherwise a daily run that starts a second early would get yesterday's answer from a 24-hour cache.
_CACHE_SHARE = 0.95
_NO_PRICE = "Set LLM_PRICE_INPUT and LLM_PRICE_OUTPUT."

_log = logging.getLogger("groundwire.briefing")


async def compose(
    plan: Plan,
    file_key: str,
    services: Services,
    researcher: Researcher,
    *,
    fresh: bool = False,
    briefing_id: str | None = None,
    verify: Verify = Verifier.verify,
) -> Briefing:
    """Research, compare and store. Neither a topic nor the database can make it fail."""
    began, store = datetime.now(UTC), BriefingStore(services.database)
    referee = Referee(services, verify, plan.max_cost_usd)
    topics: list[TopicReport] = []
    for topic in plan.topics:
        job = _job(topic, services.settings, fresh)
        result, charge = await _research(job, referee.left_usd, services, researcher)
        referee.charge(charge)
        report = TopicReport(title=topic.title or topic.question, result=result)
        # The briefing says where it could not compare, and keeping it reports the database's fault once.
        with suppress(StorageError):
            report.changes = await _changes(topic, result, store, referee)
        topics.append(report)
    await compute(fold_across, topics)

    warnings = list(dict.fromkeys(referee.warnings))
    costs = [*(report.result.usage.cost_usd for report in topics), referee.spent_usd]
    if None in costs:
        counted = " Each topic counted as its whole budget, and the cap cannot be guaranteed." * (
            plan.max_cost_usd is not None
        )
        warnings.append(f"The model's price is unknown, and so is the total.{counted} {_NO_PRICE}")
    briefing = Briefing(
        id=briefing_id or str(uuid.uuid4()),
        title=plan.title,
        created_at=began,
        timezone=plan.timezone,
        cost_usd=None if None in costs else round(sum(filter(None, costs)), 8),
        max_cost_usd=plan.max_cost_usd,
        comparison_cost_usd=referee.spent_usd,
        warnings=warnings,
        topics=topics,
    )
    await _keep(briefing, file_key, services)
    return briefing


def _job(topic: Topic, settings: Settings, fresh: bool) -> Job:
    hours = min(_USUAL_CACHE_HOURS, settings.cache_hours) if topic.cache_hours is None else topic.cache_hours
    return Job(
        request=topic.request.model_copy(update={"fresh": fresh or not hours}),
        cache_seconds=hours * 3600 * _CACHE_SHARE,
        may_raise_limits=True,
    )


async def _research(
    job: Job, left: float | None, services: Services, researcher: Researcher
) -> tuple[Result, float]:
    """The topic's result, and the most that it can have cost."""
    try:
        endpoint = endpoint_for(services.settings, job.request.provider)
    except ConfigError as error:
        return failed(job, "not_configured", str(error)), 0.0
    limits = limits_for(job, services.settings, local_model=bool(endpoint and endpoint.is_local))
    allowed = limits.cost_usd if left is None else min(limits.cost_usd, left)
    # A run holds itself to its dollars only if it knows the price.
    if endpoint and endpoint.price is None and left == 0:
        why = f"Not researched: at an unknown price, it could pass the briefing's cap. {_NO_PRICE}"
        return failed(job, "cost_limit", why), 0.0
    job = job.model_copy(update={"request": job.request.model_copy(update={"max_cost_usd": allowed})})
    try:
        result = await researcher(job)
    except Exception:
        _log.exception("run=%s crashed", job.id)
        return failed(job, "internal_error", CRASHED), allowed
    if (
        allowed < limits.cost_usd
        and result.stop_reason in ("cost_limit", "model_budget")
        and not result.cached_at
    ):
        result.warnings = [*result.warnings, f"The briefing's cap left only ${allowed:.4f} for this topic."]
    return result, _charge(result, limits, allowed)


def failed(job: Job, stop_reason: str, why: str) -> Result:
    return ended(bare_result(job, None, "failed"), "failed", stop_reason, escape_markdown(why))


def _charge(result: Result, limits: Limits, allowed: float) -> float:
    if result.cached_at:
        return 0.0
    # A call that was abandoned reports no cost, but may still be billed.
    was_cut_off = result.stop_reason in ("time_limit", "cancelled", "interrupted")
    if result.usage.cost_usd is None or was_cut_off or result.usage.seconds >= Budget(limits).call_deadline:
        return max(allowed, result.usage.cost_usd or 0.0)
    return result.usage.cost_usd


async def _changes(topic: Topic, result: Result, store: BriefingStore, referee: Referee) -> Changes | None:
    if result.status not in USEFUL:
        return None
    at = researched_at(result)
    stored = await store.edition_for(topic.key, at)
    last = Edition.model_validate_json(stored) if stored else None
    if last and last.researched_at == at:
        return last.changes
    compare, trusting = partial(next_edition, last, result.claims, topic.question, at), Repeats(None)
    await compute(compare, trusting)
    # A first run shows no news, so the judge need not be asked about repeats.
    pairs = list(dict.fromkeys(trusting.proposed)) if last else []
    edition = await compute(compare, Repeats(await referee.confirmed(pairs, topic.request.provider)))
    # A partial run is not kept, so that the next whole one is compared with the last whole one.
    if result.status != "partial":
        with suppress(StorageError):
            await store.add_edition(topic.key, at, result.usage.seconds, edition.model_dump_json())
    return edition.changes


async def _keep(briefing: Briefing, file_key: str, services: Services) -> None:
    try:
        store = BriefingStore(services.database)
        await store.save(briefing.id, file_key, briefing.created_at, briefing.model_dump_json())
        # Under cron there may be no server to do this.
        await services.database.write(partial(prune, keep_days=services.settings.keep_days))
    except StorageError as error:
        briefing.warnings.append(f"This briefing was not saved, so the next may repeat its news. {error}")
