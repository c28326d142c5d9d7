"""Steps recorded by DBOS, so that a run resumes after a crash and pays for nothing twice."""

import asyncio
import contextvars
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any, TypeVar

from dbos import DBOS
from dbos import error as dbos_errors
from pydantic import TypeAdapter
from sqlalchemy.exc import SQLAlchemyError

from agent.jobs.live import LiveRun
from agent.jobs.sections import Workflow, start_child
from agent.research.model_calls.paying import ANNOUNCING, SENDING, recorded_charge
from agent.research.modes import MODES
from agent.research.steps import Branch, Stopped, beside
from agent.research.steps.strands import names_in
from agent.schema.events import Note, Progress, TextEvent
from agent.schema.result import UNFINISHED, Result
from agent.store.database import StorageError
from agent.store.runs import RunStore

_T = TypeVar("_T")

_LOOK_UP_SECONDS = 5
_GATHERING_SECONDS = 3.0

_log = logging.getLogger("groundwire.runs")


async def journalled_charge(run_id: str) -> float | None:
    """The most that the run's recorded steps may be billed. None if that cannot be told."""

    async def look_up(workflow_id: str) -> float | None:
        steps = await DBOS.list_workflow_steps_async(workflow_id)
        if not steps and await DBOS.get_workflow_status_async(workflow_id) is None:
            return None
        charges = [recorded_charge([(step["function_name"], step["output"]) for step in steps])]
        # A paid step has counted the sections before it, and none of those after.
        for step in takewhile(lambda step: step["function_name"] not in (ANNOUNCING, SENDING), steps[::-1]):
            if child := step["child_workflow_id"]:
                charges.append(await look_up(child))
        return None if None in charges else sum(filter(None, charges))

    try:
        # Outside any workflow, in which the look-up would itself be a step.
        outside = asyncio.create_task(look_up(run_id), context=contextvars.Context())
        return await asyncio.wait_for(outside, _LOOK_UP_SECONDS)
    except (SQLAlchemyError, dbos_errors.DBOSException, TimeoutError, ValueError):
        return None


class ServerJournal:
    def __init__(
        self,
        live: LiveRun,
        store: RunStore,
        running: Result,
        stopping: asyncio.Event,
        section: Workflow,
        *,
        durable: bool,
    ) -> None:
        self.durable = durable
        # The server is stopping, and this run has nothing more to record.
        self.is_resting = False
        self._live, self._store, self._running, self._stopping = live, store, running, stopping
        self._closed = asyncio.Event()
        self._notes: list[Note] = []
        self._writer: asyncio.Task[None] | None = None
        self._section = section
        # Notes from before a crash that a replay may tell again.
        self._told: Counter[tuple[int | None, str]] = Counter()

    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        try:
            return await self._step(name, shape, work)
        except Exception:
            if self._closed.is_set():
                # It failed only because the server is being taken apart.
                await self._rest()
            raise

    async def branch(self, name: str, given: str, work: Branch) -> Awaitable[str]:
        if self._time_to_rest(name).is_set():
            await self._rest()
        if self._live.stopped.is_set():
            raise Stopped
        if self.durable and self._live.publish is None:
            await self._take_up_notes()
        if self.durable:
            try:
                return await start_child(self._section, f"{self._running.id}-{name}", given)
            except SQLAlchemyError:
                _log.warning("run=%s goes on unrecorded, since its steps cannot be stored", self._running.id)
                self.durable = False
        return beside(work(self))

    async def _take_up_notes(self) -> None:
        """Sections tell their notes in no fixed order, so a replay goes on from those that were stored."""
        with suppress(StorageError):
            _, stored = await self._store.progress(self._running.id, None, len(self._notes))
            self._notes += stored
            self._told.update((note.section, note.text) for note in stored if isinstance(note, Progress))
        self._live.publish = self.publish

    def close(self) -> None:
        """Break off whatever is under way, for good."""
        self._closed.set()

    async def _step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        done: list[_T] = []

        async def as_json() -> str | None:
            done.extend(await self._unless_stopped(name, work))
            return shape.dump_json(done[0]).decode() if done else None

        if self._time_to_rest(name).is_set():
            await self._rest()
        if self.durable:
            try:
                # Preemptible, so that a cancellation made in another process interrupts the step too.
                recorded = await DBOS.run_step_async({"name": name, "preemptible": True}, as_json)
            except dbos_errors.DBOSWorkflowCancelledError:
                raise Stopped from None
            except dbos_errors.DBOSWorkflowConflictIDError:
                # Cancelling also takes the workflow from its worker, which DBOS reports as a lost race.
                with suppress(StorageError):
                    so_far = await self._store.get(self._running.id, None)
                    if self._live.stopped.is_set() or so_far is None or so_far.status == "cancelled":
                        raise Stopped from None
                raise
            except SQLAlchemyError:
                _log.warning("run=%s goes on unrecorded, since its steps cannot be stored", self._running.id)
                self.durable = False
            else:
                if recorded is None:
                    raise Stopped
                return done[0] if done else shape.validate_json(recorded)
        if done := done or await self._unless_stopped(name, work):
            return done[0]
        raise Stopped

    async def publish(self, notes: Sequence[Progress]) -> None:
        new = []
        for note in notes:
            self._told[note.section, note.text] -= 1
            if self._told[note.section, note.text] < 0:
                new.append(note)
        self._add(new)

    async def show(self, events: Sequence[TextEvent]) -> None:
        self._add(events)

    def _add(self, notes: Sequence[Note]) -> None:
        """Stored in the background, so that a slow database does not hold the run up."""
        written, self._live.notes = len(self._notes), self._notes
        self._notes += notes
        self._live.announce()
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_notes(written))

    async def _write_notes(self, written: int) -> None:
        while self._live.record is None:
            notes = self._notes[written:]
            # Any that are missed are saved with the result.
            with suppress(StorageError):
                await self._store.add_progress(self._live.with_usage(self._running), written + 1, notes)
            written += len(notes)
            # No other node is waiting for the next ones, and a replay tells all but a section's again.
            if self._store.database.is_sqlite and not MODES[self._running.mode].has_sections:
                await asyncio.sleep(_GATHERING_SECONDS)
            if written == len(self._notes):
                return

    async def stop_unless_wanted(self) -> None:
        with suppress(StorageError):
            so_far = await self._store.get(self._running.id, None)
            if so_far is None or so_far.status not in UNFINISHED:
                self._live.stop()

    async def _unless_stopped(self, name: str, work: Callable[[], Awaitable[_T]]) -> list[_T]:
        """The work's value in a list, or an empty list if Stop came first."""
        if self._live.stopped.is_set():
            return []
        step = asyncio.ensure_future(work())
        interruptions = [self._live.stopped, self._time_to_rest(name)]
        waits: list[asyncio.Future[Any]] = [
            step,
            *(asyncio.create_task(each.wait()) for each in interruptions),
        ]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            if step.done():
                return [step.result()]
        finally:
            for wait in waits:
                wait.cancel()
        if not self._live.stopped.is_set():
            await self._rest()
        return []

    def _time_to_rest(self, name: str) -> asyncio.Event:
        """A request that is paid for is worth finishing, and a run with no journal could not resume."""
        return self._stopping if self.durable and SENDING not in names_in(name) else self._closed

    async def _rest(self) -> None:
        """Until the process ends. Any way out of here would be recorded as the run's outcome."""
        self.is_resting = True
        await asyncio.Event().wait()


class SectionJournal(ServerJournal):
    """A section's steps are its own, and its notes are its run's. They are lost if that works elsewhere."""

    async def publish(self, notes: Sequence[Progress]) -> None:
        if self._live.publish:
            await self._live.publish(notes)
