"""What the chat and the routes may do with runs: submit, follow, cancel, delete."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from dbos import DBOS
from dbos._error import DBOSException
from sqlalchemy.exc import SQLAlchemyError

from agent.budget import Budget
from agent.events import Event, Finished, Progress
from agent.finish.results import CANCELLED, bare_result, ended
from agent.grounding.rows import ClaimRow, VerdictRow
from agent.job import Job
from agent.llm.endpoint import endpoint_for
from agent.modes import limits_for
from agent.request import Request
from agent.result import UNFINISHED, Result
from agent.runs.admission import Caller, Refused, refusal, ticket_for
from agent.runs.worker import Worker
from agent.services import Services
from agent.settings import ConfigError
from agent.store import limits
from agent.store.database import StorageError
from agent.store.runs import Record
from agent.verify import Verifier

_POLL_SECONDS = 0.5
_PAST_ALL_NOTES = 1_000_000
_SYNCHRONOUS_SECONDS = 170.0
# The run aims to end this long before its caller gives up.
_HANDOVER_SECONDS = 2.0
_IDEMPOTENCY_SPACE = uuid.UUID("6f1d3c0e-52a4-4c57-9b55-0d7c1f0a8e21")


class Runs:
    """Every method that takes an owner reaches only that owner's runs. Refusals are raised as Refused."""

    def __init__(self, services: Services, worker: Worker, *, public: bool) -> None:
        self.services, self.public = services, public
        self._worker, self._store = worker, services.store

    async def submit(self, job: Job, caller: Caller, idempotency_key: str | None = None) -> str:
        """Queue the job as the caller's, and return the run's id."""
        settings = self.services.settings
        run_id = (
            str(uuid.uuid5(_IDEMPOTENCY_SPACE, f"{caller.owner} {idempotency_key}"))
            if idempotency_key
            else job.id
        )
        job = job.model_copy(update={"id": run_id, "owner": caller.owner})
        try:
            endpoint = endpoint_for(settings, job.request.provider)
        except ConfigError as error:
            raise Refused(400, str(error)) from None
        ticket = ticket_for(job, caller, settings, endpoint, public=self.public)
        queued = bare_result(job, endpoint, "queued")
        try:
            admission, granted = await self.services.database.write(
                lambda db: (limits.admit(db, queued, ticket), limits.granted_usd(db, run_id))
            )
        except StorageError:
            if self.public:
                raise Refused(
                    503, "The server cannot keep its limits just now. Try again shortly.", 30
                ) from None
            if self._worker.unqueued >= settings.concurrent_runs:
                raise refusal("queue_full", ticket) from None
            self._worker.start_unqueued(job).unstored = bare_result(job, endpoint, "running")
            return run_id
        if admission == "admitted":
            if granted < ticket.worst_case_usd:
                job = job.model_copy(
                    update={"request": job.request.model_copy(update={"max_cost_usd": granted})}
                )
            # Once admitted it must be queued, even if the caller hangs up at this moment.
            await asyncio.shield(self._worker.enqueue(job))
        elif admission != "repeated":
            raise refusal(admission, ticket)
        return run_id

    async def count_request(self, caller: Caller) -> None:
        if not self.public:
            return
        allowed = self.services.settings.key_rate
        if (
            await self.services.database.write(partial(limits.count_request, subject=caller.subject))
            > allowed
        ):
            message = f"That is more than {allowed} requests a minute. Slow down."
            raise Refused(429, message, 60 - int(time.time() % 60))

    async def verify(self, rows: Sequence[ClaimRow], caller: Caller) -> list[VerdictRow]:
        """The model's judging is held to the limits of a draft check, and counted as one."""
        settings, database = self.services.settings, self.services.database
        job = Job(request=Request(mode="check", text="rows", deadline_s=_SYNCHRONOUS_SECONDS))
        verifier = Verifier(
            settings, self.services.models, Budget(limits_for(job, settings, local_model=False))
        )
        endpoint = endpoint_for(settings) if settings.judge in (None, "model") else None
        if not self.public or endpoint is None:
            return await verifier.verify(rows)
        ticket = ticket_for(job, caller, settings, endpoint, public=True)
        admission, granted = await database.write(
            lambda db: (limits.reserve(db, job.id, ticket), limits.granted_usd(db, job.id))
        )
        if admission != "admitted":
            raise refusal(admission, ticket)
        verifier.budget.limits = replace(verifier.budget.limits, cost_usd=granted)
        verdicts = await verifier.verify(rows)
        await database.write(partial(limits.charge_for, work_id=job.id, charge=verifier.budget.charge))
        return verdicts

    def job_to_wait_for(self, request: Request, seconds: float | None = None) -> Job:
        """A job whose caller waits for it: for `seconds`, else the request's deadline, else 170 s."""
        seconds = seconds or request.deadline_s or _SYNCHRONOUS_SECONDS - _HANDOVER_SECONDS
        return Job(request=request, answer_by=datetime.now(UTC) + timedelta(seconds=seconds))

    async def answer(self, job: Job, caller: Caller) -> Result:
        """Submit and wait. A run that is still in the queue at `job.answer_by` is cancelled."""
        run_id = await self.submit(job, caller)
        seconds = (
            (job.answer_by - datetime.now(UTC)).total_seconds() + _HANDOVER_SECONDS if job.answer_by else None
        )
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                async for _, event in self.events(run_id, caller.owner):
                    if isinstance(event, Finished):
                        return event.result
        why = "The server was too busy to finish this before its deadline. Try again."
        if result := await self.cancel(run_id, caller.owner, why):
            return result
        raise Refused(404, "The run was deleted before it finished.")

    async def events(self, run_id: str, owner: str, after: int = 0) -> AsyncIterator[tuple[int, Event]]:
        """Numbered events after that number, ending with the result; none if there is no such run.

        The wait is bounded by the run's own deadline, and by upkeep, which ends runs that were lost.
        """
        live = self._worker.live(run_id)
        while True:
            changed = live.changed
            notes: list[Progress]
            if live.owner == owner and not live.stopped:
                result, notes = live.record.result if live.record else None, live.notes[after:]
            else:
                result, notes = await self._stored_progress(run_id, owner, after)
                if result is None:
                    return
            for note in notes:
                after += 1
                yield after, note
            if result and result.status not in UNFINISHED:
                yield after + 1, Finished(result=result)
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _POLL_SECONDS)

    async def get(self, run_id: str, owner: str) -> Result | None:
        return (await self._stored_progress(run_id, owner, _PAST_ALL_NOTES))[0]

    async def record(self, run_id: str, owner: str) -> Record | None:
        return self._unsaved(run_id, owner) or await self._store.record(run_id, owner)

    async def cancel(self, run_id: str, owner: str, why: str = CANCELLED) -> Result | None:
        """The run as it then stands: one that had already ended is left as it was."""
        live = self._worker.live(run_id)
        result = await self.get(run_id, owner)
        if result is None or result.status not in UNFINISHED:
            return result
        live.stop()
        # The workflow first: after a crash between the two, it must not be the one left running.
        await self._in_dbos(DBOS.cancel_workflow_async, run_id)
        cancelled = ended(result, "cancelled", "cancelled", why)
        try:
            await self._store.end_early(cancelled)
        except StorageError:
            return cancelled
        live.announce()
        return await self.get(run_id, owner)

    async def delete(self, run_id: str, owner: str) -> bool:
        result = await self.cancel(run_id, owner)
        if result is None:
            return False
        self._worker.forget(run_id)
        await self._store.delete(run_id, owner)
        # A cancelled workflow's row is what stops its worker, so upkeep removes that one later.
        if result.status != "cancelled":
            await self._in_dbos(DBOS.delete_workflow_async, run_id)
        return True

    def _unsaved(self, run_id: str, owner: str) -> Record | None:
        live = self._worker.live(run_id)
        return live.record if live.owner == owner and live.record and not live.record.is_saved else None

    async def _stored_progress(
        self, run_id: str, owner: str, after: int
    ) -> tuple[Result | None, list[Progress]]:
        if unsaved := self._unsaved(run_id, owner):
            return unsaved.result, []
        live = self._worker.live(run_id)
        if live.owner == owner and live.unstored:
            return live.unstored, []
        return await self._store.progress(run_id, owner, after)

    async def _in_dbos(self, action: Callable[[str], Awaitable[None]], run_id: str) -> None:
        if self._worker.durable:
            # A run that could not be queued has no workflow.
            with suppress(SQLAlchemyError, DBOSException):
                await action(run_id)
