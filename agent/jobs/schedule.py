"""The server's briefing, as a DBOS schedule whose topics go through the queue like any other run."""

import asyncio
import contextvars
import hashlib
import itertools
import logging
import uuid
from collections.abc import Sequence
from typing import Any, ClassVar

from dbos import DBOS

from agent.briefing.compose import compose, failed
from agent.briefing.plan import Plan, file_key, read_plan
from agent.grounding.rows import ClaimRow, VerdictRow
from agent.jobs.admission import Caller, Refused
from agent.jobs.engine import STEP_VERSION
from agent.jobs.service import Runs
from agent.research.verifier import Verifier
from agent.schema.events import Finished
from agent.schema.job import Job
from agent.schema.result import Result
from agent.settings import ConfigError, Settings
from agent.store.database import StorageError

_NAME = "briefing"
_OPERATOR = Caller(owner="briefing", subject="briefing", kind="operator")
# A full queue is worth waiting out; a cap that resets at midnight is not.
_BRIEF_REFUSAL_SECONDS = 60
_ATTEMPTS = 10

_log = logging.getLogger("groundwire.briefing")


def server_plan(settings: Settings) -> Plan | None:
    """Raises ConfigError for a bad file."""
    try:
        return read_plan(settings.briefing_file) if settings.briefing_file else None
    except ConfigError as error:
        raise ConfigError(f"GROUNDWIRE_BRIEFING_FILE: {error}") from None


class Schedule:
    # A workflow is called with its stored arguments alone, and finds the rest here.
    current: ClassVar["Schedule"]

    def __init__(self, runs: Runs, plan: Plan | None) -> None:
        self._runs, self._plan = runs, plan
        self._started = asyncio.Event()
        self._ticks: set[asyncio.Task[None]] = set()
        Schedule.current = self

    async def start(self, *, durable: bool) -> None:
        plan = self._plan
        if durable and plan and plan.schedule:
            timing = {"schedule": plan.schedule, "cron_timezone": plan.timezone}
            entry: Any = {"schedule_name": _NAME, "workflow_fn": _briefing_workflow, **timing}
            await DBOS.apply_schedules_async([entry])
        elif durable:
            await DBOS.delete_schedule_async(_NAME)
        if plan and not (durable and plan.schedule):
            why = "the database cannot hold a schedule" if plan.schedule else "its file has no schedule"
            _log.warning("The server will show the latest briefing but make none, since %s.", why)
        self._started.set()

    def stop(self) -> None:
        """A briefing under way stays pending, and resumes at the next start."""
        for tick in self._ticks:
            tick.cancel()

    async def tick(self, scheduled_at: str, workflow_id: str | None) -> None:
        # Outside the workflow's context: a replay is made safe by idempotency keys, not by recorded steps.
        task = asyncio.create_task(self._brief(scheduled_at, workflow_id), context=contextvars.Context())
        self._ticks.add(task)
        task.add_done_callback(self._ticks.discard)
        await task

    async def _brief(self, scheduled_at: str, workflow_id: str | None) -> None:
        await self._started.wait()
        services, positions = self._runs.services, itertools.count()
        path = services.settings.briefing_file
        if path is None or self._plan is None:
            return
        if await _is_behind_another(workflow_id, services.settings.node):
            _log.warning("The briefing of %s is skipped, since the one before has not ended.", scheduled_at)
            return
        try:
            self._plan = await asyncio.to_thread(read_plan, path)
        except ConfigError as error:
            _log.error("The briefing keeps its last good topics. %s", error)
        briefing = await compose(
            self._plan,
            await asyncio.to_thread(file_key, path),
            services,
            lambda job: self._research(job, f"{scheduled_at} {next(positions)}"),
            verify=self._verify,
            briefing_id=str(uuid.uuid5(uuid.NAMESPACE_URL, f"{_NAME}:{scheduled_at}")),
        )
        failures = sum(topic.has_failed for topic in briefing.topics)
        _log.info("briefing=%s made failed_topics=%d cost_usd=%s", briefing.id, failures, briefing.cost_usd)

    async def _research(self, job: Job, place: str) -> Result:
        # With the request in it, since the file may be edited between a crash and the replay.
        key = f"{place} {hashlib.sha256(job.request.model_dump_json().encode()).hexdigest()}"
        try:
            run_id = await self._submit(job, key)
            async for _, event in self._runs.events(run_id, _OPERATOR.owner):
                if isinstance(event, Finished):
                    return event.result
        except Refused as refusal:
            if self._runs.stopping.is_set():
                # Until `stop`, so that the briefing is resumed and not made with a topic missing.
                await asyncio.Event().wait()
            return failed(job, "refused", str(refusal))
        return failed(job, "cancelled", "Its run was deleted before it finished.")

    async def _verify(self, verifier: Verifier, rows: Sequence[ClaimRow]) -> list[VerdictRow]:
        """Inside the server's daily cap, as the topics are."""
        try:
            return await self._runs.verify_with(verifier, rows, _OPERATOR)
        except (Refused, StorageError) as error:
            verifier.warnings.append(str(error))
            return []

    async def _submit(self, job: Job, key: str) -> str:
        for _ in range(_ATTEMPTS - 1):
            try:
                return await self._runs.submit(job, _OPERATOR, key)
            except Refused as refusal:
                if not refusal.retry_after or refusal.retry_after > _BRIEF_REFUSAL_SECONDS:
                    raise
                await asyncio.sleep(refusal.retry_after)
        return await self._runs.submit(job, _OPERATOR, key)


async def _is_behind_another(workflow_id: str | None, node: str) -> bool:
    found = await DBOS.list_workflows_async(
        name=_NAME,
        status=["ENQUEUED", "PENDING"],
        app_version=STEP_VERSION,
        load_input=False,
        load_output=False,
    )
    # Another machine may be dead, and must not hold up every later briefing.
    ours = [each for each in found if each.status == "ENQUEUED" or each.executor_id == node]
    return bool(ours) and min((each.created_at or 0, each.workflow_id) for each in ours)[1] != workflow_id


@DBOS.workflow(name=_NAME, max_recovery_attempts=10)
async def _briefing_workflow(scheduled_at: Any, _: Any) -> None:
    # The portable serializer hands the time over as text.
    await Schedule.current.tick(str(scheduled_at), DBOS.workflow_id)
