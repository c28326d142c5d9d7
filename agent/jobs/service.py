"""What the chat and the routes may do with runs: submit, follow, cancel, delete."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from dbos import DBOS
from dbos import error as dbos_errors
from sqlalchemy.exc import SQLAlchemyError

from agent.grounding.rows import ClaimRow, VerdictRow
from agent.jobs.admission import Caller, Refused, refusal, stopping, ticket_for
from agent.jobs.journal import journalled_charge
from agent.jobs.worker import Worker
from agent.llm.endpoint import endpoint_for
from agent.research import cache
from agent.research.assemble import CANCELLED, bare_result, ended
from agent.research.budget import Budget
from agent.research.context import new_run
from agent.research.modes import MODES, limits_for
from agent.research.services import Services
from agent.research.steps import DirectJournal
from agent.research.verifier import Verifier
from agent.schema.events import Event, Finished, Note, Progress, TextEvent
from agent.schema.job import Job
from agent.schema.request import Request
from agent.schema.result import UNFINISHED, Result
from agent.settings import ConfigError
from agent.store import limits
from agent.store.database import Damaged, StorageError
from agent.store.runs import Record
from agent.store.uploads import Upload, UploadStore

_POLL_SECONDS = 0.5
# For a run that no other node can be working on, whose changes are announced.
_SLOW_POLL_SECONDS = 2.0
# How long a follower waits for a database that is down.
_OUTAGE_SECONDS = 60.0
_DBOS_SECONDS = 5.0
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

    @property
    def stopping(self) -> asyncio.Event:
        return self._worker.stopping

    def pause(self) -> None:
        """The server is stopping: runs rest, and their followers are told where to collect them."""
        self._worker.pause()

    async def submit(
        self, job: Job, caller: Caller, idempotency_key: str | None = None, uploads: Sequence[Upload] = ()
    ) -> str:
        """Queue the job as the caller's, and return the run's id. Uploads go to the store, not the queue."""
        if self.stopping.is_set():
            raise stopping()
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
        # A repeat may be of a submission that a crash cut off between admitting and queueing.
        if admission == "admitted" or (admission == "repeated" and await self._is_waiting(run_id)):
            if granted < ticket.worst_case_usd:
                job = job.model_copy(
                    update={"request": job.request.model_copy(update={"max_cost_usd": granted})}
                )
            # Once admitted it must be queued, even if the caller hangs up at this moment.
            await asyncio.shield(self._worker.enqueue(job))
            # Without its files a run still has their text.
            with suppress(StorageError):
                await asyncio.shield(UploadStore(self.services.database).keep(job, uploads))
        elif admission != "repeated" and not (caller.kind == "visitor" and await self._served_free(job)):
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

    async def verify(self, rows: Sequence[ClaimRow], caller: Caller) -> tuple[list[VerdictRow], list[str]]:
        """With any warnings. Judging is held to the limits of a draft check, and counted as one."""
        settings = self.services.settings
        job = Job(request=Request(mode="check", text="rows", deadline_s=_SYNCHRONOUS_SECONDS))
        verifier = Verifier(
            settings, self.services.models, Budget(limits_for(job, settings, local_model=False))
        )
        return await self.verify_with(verifier, rows, caller), verifier.warnings

    async def verify_with(
        self, verifier: Verifier, rows: Sequence[ClaimRow], caller: Caller
    ) -> list[VerdictRow]:
        settings = self.services.settings
        is_free = settings.judge not in (None, "model") or endpoint_for(settings) is None
        job = Job(request=Request(mode="check", text="rows", max_cost_usd=verifier.budget.limits.cost_usd))
        async with self.reserved(job, caller, verifier.budget, is_free=is_free):
            return await verifier.verify(rows)

    @asynccontextmanager
    async def reserved(
        self, job: Job, caller: Caller, budget: Budget, *, is_free: bool
    ) -> AsyncIterator[None]:
        """Work outside the queue, counted as a run. Its budget is lowered to what the day's cap grants."""
        if is_free or not self.public:
            yield
            return
        settings, database = self.services.settings, self.services.database
        ticket = ticket_for(job, caller, settings, endpoint_for(settings, job.request.provider), public=True)
        admission, granted = await database.write(
            lambda db: (limits.reserve(db, job.id, ticket), limits.granted_usd(db, job.id))
        )
        if admission != "admitted":
            raise refusal(admission, ticket)
        if granted < ticket.worst_case_usd:
            budget.limits = replace(budget.limits, cost_usd=granted)
        was_refused = False
        try:
            yield
        except Refused:
            was_refused = True
            raise
        finally:
            # Also after a hang-up. If it cannot be written, the whole reservation stands.
            counted = not was_refused or budget.charge != 0 or budget.usage.tool_calls > 0
            settle = partial(limits.charge_for, work_id=job.id, charge=budget.charge, counted=counted)
            with suppress(StorageError):
                await asyncio.shield(database.write(settle))

    def job_to_wait_for(self, request: Request, seconds: float | None = None) -> Job:
        """A job whose caller waits for it: for `seconds`, else the request's deadline, else 170 s."""
        if MODES[request.mode].has_sections and not (seconds or request.deadline_s):
            seconds = limits_for(Job(request=request), self.services.settings, local_model=False).seconds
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
        number = 0
        async for _, event in self.events_with_text(run_id, owner):
            if isinstance(event, Finished):
                yield max(number, after) + 1, event
            elif isinstance(event, Progress) and (number := number + 1) > after:
                yield number, event

    async def events_with_text(
        self, run_id: str, owner: str, after: int = 0
    ) -> AsyncIterator[tuple[int, Event | TextEvent]]:
        """The same with the text as it is written, in a numbering of its own."""
        live, heard_at = self._worker.live(run_id), time.monotonic()
        while True:
            changed = live.changed
            notes: list[Note]
            if live.owner == owner and not live.stopped.is_set():
                result, notes = live.record.result if live.record else None, live.notes[after:]
            else:
                try:
                    result, notes = await self._stored_progress(run_id, owner, after)
                    if result is None:
                        return
                    heard_at = time.monotonic()
                except StorageError as error:
                    if isinstance(error, Damaged) or time.monotonic() - heard_at > _OUTAGE_SECONDS:
                        raise
                    result, notes = None, []
            for note in notes:
                after += 1
                yield after, note
            if result and result.status not in UNFINISHED:
                yield after + 1, Finished(result=result)
                return
            if self.stopping.is_set():
                raise stopping(run_id if self._worker.durable and not live.unstored else None)
            is_here = live.owner == owner or self.services.database.is_sqlite
            with suppress(TimeoutError):
                async with asyncio.timeout(_SLOW_POLL_SECONDS if is_here else _POLL_SECONDS):
                    await changed.wait()

    async def get(self, run_id: str, owner: str) -> Result | None:
        return (await self._stored_progress(run_id, owner, _PAST_ALL_NOTES))[0]

    async def record(self, run_id: str, owner: str) -> Record | None:
        return self.unsaved(run_id, owner) or await self._store.record(run_id, owner)

    async def cancel(self, run_id: str, owner: str, why: str = CANCELLED) -> Result | None:
        """The run as it then stands: one that had already ended is left as it was."""
        live = self._worker.live(run_id)
        result = await self.get(run_id, owner)
        if result is None or result.status not in UNFINISHED:
            return result
        live.stop()
        # The workflow first: after a crash between the two, it must not be the one left running.
        await self._in_dbos(partial(DBOS.cancel_workflow_async, cancel_children=True), run_id)
        if MODES[result.mode].has_sections:
            await self._worker.last_word(run_id)
        cancelled = ended(result, "cancelled", "cancelled", why)
        try:
            # Its node may be dead, so what it spent is read from its steps, to which none can now be added.
            charge = await journalled_charge(run_id) if self._worker.durable else None
            await self._store.end_early(cancelled, charge)
        except StorageError:
            return cancelled
        live.announce()
        return await self.get(run_id, owner)

    async def abandon(self, run_id: str, owner: str) -> None:
        """Its follower has gone. Unless the server's stopping sent them away, nobody wants it."""
        if not self.stopping.is_set():
            await self.cancel(run_id, owner)

    async def delete(self, run_id: str, owner: str) -> bool:
        try:
            result = await self.cancel(run_id, owner)
        except Damaged:
            return await self._store.delete(run_id, owner)
        if result is None:
            return False
        self._worker.forget(run_id)
        await self._store.delete(run_id, owner)
        # A cancelled workflow's row is what stops its worker, so upkeep removes that one later.
        if result.status != "cancelled":
            await self._in_dbos(partial(DBOS.delete_workflow_async, delete_children=True), run_id)
        return True

    async def _served_free(self, job: Job) -> bool:
        """An answer in the cache costs nothing, so a visitor who is over a limit still gets it."""
        services = self.services
        mode = MODES[job.request.mode]
        run = new_run(job, mode, services.settings, services.web, services.models, DirectJournal())
        keys = cache.keys_to_look_under(run)
        cached = None if job.request.fresh else await self._store.cached(keys, job.cache_seconds)
        if cached:
            served = Record(result=cache.served_again(run, cached.result), evidence=cached.evidence)
            await self._store.finish(served, job.owner)
        return cached is not None

    async def _is_waiting(self, run_id: str) -> bool:
        if not self._worker.durable or self._worker.live(run_id).owner:
            return False
        so_far = await self._store.get(run_id, None)
        return so_far is not None and so_far.status == "queued"

    def unsaved(self, run_id: str, owner: str) -> Record | None:
        live = self._worker.live(run_id)
        return live.record if live.owner == owner and live.record and not live.record.is_saved else None

    async def _stored_progress(self, run_id: str, owner: str, after: int) -> tuple[Result | None, list[Note]]:
        if unsaved := self.unsaved(run_id, owner):
            return unsaved.result, []
        live = self._worker.live(run_id)
        if live.owner == owner and live.unstored:
            return live.unstored, []
        result, notes = await self._store.progress(run_id, owner, after)
        if live.owner == owner and result and result.status in UNFINISHED:
            # The stored one can lag behind a run that works here.
            result = live.with_usage(result)
        return result, notes

    async def _in_dbos(self, action: Callable[[str], Awaitable[None]], run_id: str) -> None:
        if self._worker.durable:
            # A run that could not be queued has no workflow.
            with suppress(SQLAlchemyError, dbos_errors.DBOSException, TimeoutError):
                # DBOS itself would wait out an outage of any length.
                await asyncio.wait_for(action(run_id), _DBOS_SECONDS)
