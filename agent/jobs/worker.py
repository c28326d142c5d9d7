"""Doing the runs that the queue hands to this process."""

import asyncio
import logging
import weakref
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from dbos import DBOS, SetWorkflowID
from sqlalchemy.exc import SQLAlchemyError

from agent.jobs.engine import QUEUE
from agent.jobs.journal import SectionJournal, ServerJournal, journalled_charge
from agent.jobs.live import LiveRun
from agent.llm.endpoint import endpoint_for
from agent.research.assemble import bare_result, ended
from agent.research.deep.section import Assignment
from agent.research.pipeline import Concluded, conclude, work_on_section
from agent.research.services import Services
from agent.research.steps import Stopped
from agent.schema.evidence import Evidence
from agent.schema.job import Job
from agent.settings import ConfigError
from agent.store.database import StorageError
from agent.store.runs import Record

_UNSAVED_KEPT = 50
# How long an answer waits for the database before it is handed over unsaved, and between tries at saving.
_PATIENCE_SECONDS, _RETRY_SECONDS = 5.0, 2.0
_PAUSING_SECONDS = 4.0
_LAST_WORD_SECONDS = 3.0
_NOT_SAVED = "This result is not saved yet, so keep a copy. The server keeps trying to reach its database."

_log = logging.getLogger("groundwire.runs")


class Worker:
    # A recovered workflow is called with its stored arguments alone, and finds the rest here.
    current: ClassVar["Worker"]

    def __init__(self, services: Services) -> None:
        self.services = services
        self.durable = False
        # An entry lasts while the run works here or someone here follows it.
        self._live: weakref.WeakValueDictionary[str, LiveRun] = weakref.WeakValueDictionary()
        self._saving: dict[str, asyncio.Task[None]] = {}
        self._working: dict[ServerJournal, tuple[str, LiveRun]] = {}
        self.stopping = asyncio.Event()
        self._pausing: asyncio.Task[None] | None = None
        self._unqueued: set[asyncio.Task[None]] = set()
        Worker.current = self

    def live(self, run_id: str) -> LiveRun:
        return self._live.setdefault(run_id, LiveRun())

    @property
    def unqueued(self) -> int:
        return len(self._unqueued)

    def forget(self, run_id: str) -> None:
        live = self.live(run_id)
        if live.unstored and run_id in self._saving:
            # With no row to delete, saving it later would bring it back.
            self._saving[run_id].cancel()
        live.record = live.unstored = live.owner = None
        live.announce()

    def pause(self) -> Awaitable[None]:
        """No run takes a new step from now on. Awaiting it gives replies and saves a few seconds to end."""
        self.stopping.set()
        for live in list(self._live.values()):
            live.announce()
        self._pausing = self._pausing or asyncio.create_task(self._come_to_rest())
        return self._pausing

    async def _come_to_rest(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PAUSING_SECONDS):
                while not all(journal.is_resting for journal in self._working):  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
        for journal in self._working:
            journal.close()

    async def stop_unwanted_runs(self) -> None:
        """Those that were deleted or ended behind this process's back, as by `groundwire delete`."""
        working = {
            run_id: live for run_id, live in self._working.values() if not (live.unstored or live.record)
        }
        if working:
            with suppress(StorageError):
                for run_id in working.keys() - await self.services.store.unfinished_among(list(working)):
                    if not working[run_id].record:
                        working[run_id].stop()

    async def enqueue(self, job: Job) -> None:
        if self.durable:
            try:
                with SetWorkflowID(job.id):
                    await DBOS.enqueue_workflow_async(QUEUE, _research_workflow, job.model_dump_json())
                DBOS.wake_queue(QUEUE)
                return
            except SQLAlchemyError:
                _log.warning("run=%s could not be queued, so it runs here unrecorded", job.id)
        self.start_unqueued(job)

    def start_unqueued(self, job: Job) -> LiveRun:
        live = self.live(job.id)
        live.owner = job.owner
        task = asyncio.create_task(self.work(job, live, durable=False))
        self._unqueued.add(task)
        task.add_done_callback(self._unqueued.discard)
        return live

    async def work(self, job: Job, live: LiveRun, *, durable: bool) -> None:
        live.owner, store = job.owner, self.services.store
        try:
            running = bare_result(job, endpoint_for(self.services.settings, job.request.provider), "running")
        except ConfigError as error:
            # Its provider was configured when it was queued, but is not here and now.
            failed = ended(bare_result(job, None, "failed"), "failed", "not_configured", str(error))
            live.record = Record(result=failed, evidence=Evidence())
            with suppress(StorageError):
                await store.end_early(failed, await journalled_charge(job.id) if durable else None)
            return live.announce()
        journal = ServerJournal(live, store, running, self.stopping, _section_workflow, durable=durable)
        self._working[journal] = job.id, live
        try:
            if durable:
                await journal.stop_unless_wanted()
            await journal.publish(())
            concluded = await conclude(job, self.services, journal)
            if (
                journal.durable
                and concluded.record.result.status == "cancelled"
                and concluded.charge is not None
            ):
                # It may have been stopped before its replay had counted all that was spent.
                charge = max(concluded.charge, await journalled_charge(job.id) or 0.0)
                concluded = replace(concluded, charge=charge)
            saving = await self._hand_over(concluded, live)
            if journal.durable:
                # The workflow stays pending until then, so that a crash meanwhile loses nothing.
                await saving
        finally:
            del self._working[journal]
            live.publish = None
            if live.record is None and not self._works_on(live):
                # It broke off, or another process took it over: followers must ask the database.
                live.owner = None
                live.announce()
        if not saving.done():
            self._saving[job.id] = saving
            saving.add_done_callback(lambda _: self._saving.pop(job.id, None))
            for oldest in list(self._saving.values())[:-_UNSAVED_KEPT]:
                oldest.cancel()
        return None

    async def work_on_section(self, given: str) -> str | None:
        """None if its run was stopped."""
        job = Assignment.model_validate_json(given).job
        live, running = self.live(job.id), bare_result(job, None, "running")
        journal = SectionJournal(
            live, self.services.store, running, self.stopping, _section_workflow, durable=True
        )
        self._working[journal] = job.id, live
        try:
            await journal.stop_unless_wanted()
            return await work_on_section(given, self.services, journal)
        except Stopped:
            return None
        finally:
            del self._working[journal]

    async def last_word(self, run_id: str) -> None:
        """A moment for a run that was stopped here to save the sections that it had finished."""
        live = self.live(run_id)
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_WORD_SECONDS):
                while live.record is None and self._works_on(live):
                    await live.changed.wait()

    def _works_on(self, live: LiveRun) -> bool:
        return any(
            other is live and not isinstance(journal, SectionJournal)
            for journal, (_, other) in self._working.items()
        )

    async def _hand_over(self, concluded: Concluded, live: LiveRun) -> asyncio.Task[None]:
        """Give followers the answer, saved or not. The task goes on until it is saved."""
        tried = asyncio.Event()

        async def save() -> None:
            try:
                while not await self._try_to_save(concluded, live):
                    tried.set()
                    await asyncio.sleep(_RETRY_SECONDS)
            finally:
                tried.set()

        saving = asyncio.create_task(save())
        with suppress(TimeoutError):
            await asyncio.wait_for(tried.wait(), _PATIENCE_SECONDS)
        live.record = live.record or concluded.unsaved(_NOT_SAVED)
        live.announce()
        return saving

    async def _try_to_save(self, concluded: Concluded, live: LiveRun) -> bool:
        try:
            await concluded.save(self.services.store, list(live.notes))
        except StorageError:
            return False
        live.record, live.unstored = concluded.record, None
        return True


@DBOS.workflow(name="research", max_recovery_attempts=10)
async def _research_workflow(job_json: str) -> None:
    job, worker = Job.model_validate_json(job_json), Worker.current
    await worker.work(job, worker.live(job.id), durable=True)


@DBOS.workflow(name="section", max_recovery_attempts=10)
async def _section_workflow(assignment_json: str) -> str | None:
    return await Worker.current.work_on_section(assignment_json)
