"""Steps recorded by DBOS, so that a run resumes after a crash and pays for nothing twice."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from dbos import DBOS
from dbos._error import DBOSWorkflowCancelledError, DBOSWorkflowConflictIDError
from pydantic import TypeAdapter
from sqlalchemy.exc import SQLAlchemyError

from agent.effects import Stopped
from agent.events import Progress
from agent.result import Result
from agent.runs.live import LiveRun
from agent.store.database import StorageError
from agent.store.runs import RunStore

_T = TypeVar("_T")

_log = logging.getLogger("groundwire.runs")


class ServerJournal:
    def __init__(self, live: LiveRun, store: RunStore, running: Result, *, durable: bool) -> None:
        self._live, self._store, self._running, self._durable = live, store, running, durable

    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        done: list[_T] = []

        async def as_json() -> str | None:
            done.extend(await self._unless_stopped(work))
            return shape.dump_json(done[0]).decode() if done else None

        if self._durable:
            try:
                # Preemptible, so that a cancellation made in another process interrupts the step too.
                recorded = await DBOS.run_step_async({"name": name, "preemptible": True}, as_json)
            except DBOSWorkflowCancelledError:
                raise Stopped from None
            except DBOSWorkflowConflictIDError:
                # Cancelling also takes the workflow from its worker, which DBOS reports as a lost race.
                so_far = await self._store.get(self._running.id, None)
                if self._live.stopped or so_far is None or so_far.status == "cancelled":
                    raise Stopped from None
                raise
            except SQLAlchemyError:
                _log.warning("run=%s goes on unrecorded, since its steps cannot be stored", self._running.id)
                self._durable = False
            else:
                if recorded is None:
                    raise Stopped
                return done[0] if done else shape.validate_json(recorded)
        if done := done or await self._unless_stopped(work):
            return done[0]
        raise Stopped

    async def publish(self, notes: Sequence[Progress]) -> None:
        if not notes:
            return
        first_number = len(self._live.notes) + 1
        self._live.notes += notes
        self._live.announce()
        so_far = self._running.model_copy(update={"usage": notes[-1].usage})
        with suppress(StorageError):
            await self._store.add_progress(so_far, first_number, notes)

    async def _unless_stopped(self, work: Callable[[], Awaitable[_T]]) -> list[_T]:
        """The work's value in a list, or an empty list if Stop came first."""
        if self._live.stopped:
            return []
        self._live.current_step = step = asyncio.ensure_future(work())
        try:
            return [await step]
        except asyncio.CancelledError:
            if self._live.stopped:
                return []
            raise
        finally:
            self._live.current_step = None
