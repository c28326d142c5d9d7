"""Doing the runs that the queue hands to this process."""

import asyncio
import logging
import weakref
from contextlib import suppress
from typing import ClassVar

from dbos import DBOS, SetWorkflowID
from sqlalchemy.exc import SQLAlchemyError

from agent.evidence import Evidence
from agent.finish.results import bare_result, ended
from agent.job import Job
from agent.llm.endpoint import endpoint_for
from agent.research import research
from agent.runs.engine import QUEUE
from agent.runs.journal import ServerJournal
from agent.runs.live import LiveRun
from agent.services import Services
from agent.settings import ConfigError
from agent.store.database import StorageError
from agent.store.runs import Record

_UNSAVED_KEPT = 50

_log = logging.getLogger("groundwire.runs")


class Worker:
    # A recovered workflow is called with its stored arguments alone, and finds the rest here.
    current: ClassVar["Worker"]

    def __init__(self, services: Services) -> None:
        self.services = services
        self.durable = False
        # An entry lasts while the run works here or someone here follows it.
        self._live: weakref.WeakValueDictionary[str, LiveRun] = weakref.WeakValueDictionary()
        self._unsaved: dict[str, LiveRun] = {}
        self._unqueued: set[asyncio.Task[None]] = set()
        Worker.current = self

    def live(self, run_id: str) -> LiveRun:
        return self._live.setdefault(run_id, LiveRun())

    @property
    def unqueued(self) -> int:
        return len(self._unqueued)

    def forget(self, run_id: str) -> None:
        self._unsaved.pop(run_id, None)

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
            with suppress(StorageError):
                await store.add_progress(running, 1, ())
            live.record = await research(
                job, self.services, ServerJournal(live, store, running, durable=durable)
            )
        except ConfigError as error:
            # Its provider was configured when it was queued, but is not here and now.
            failed = ended(bare_result(job, None, "failed"), "failed", "not_configured", str(error))
            live.record = Record(result=failed, evidence=Evidence())
            with suppress(StorageError):
                await store.end_early(live.record.result)
        finally:
            if live.record is None:
                # It broke off, or another process took it over: followers must ask the database.
                live.owner = None
        if not live.record.is_saved:
            self._unsaved = dict([*self._unsaved.items(), (job.id, live)][-_UNSAVED_KEPT:])
        live.unstored = None
        live.announce()


@DBOS.workflow(name="research", max_recovery_attempts=10)
async def _research_workflow(job_json: str) -> None:
    job, worker = Job.model_validate_json(job_json), Worker.current
    await worker.work(job, worker.live(job.id), durable=True)
