"""Noticing that another node has died or left, and giving its runs back to the queue.

DBOS lets only a run's latest holder record a step, and a paid request is sent only after a step was recorded.
So a node that is wrongly taken for dead loses its runs, but cannot spend on them.
"""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial

from dbos import DBOS

from agent.jobs.engine import QUEUE, STEP_VERSION
from agent.store import nodes
from agent.store.database import Database, StorageError

BEAT_SECONDS = 2.0
SILENT_SECONDS = 30.0

_log = logging.getLogger("groundwire.runs")


class Peers:
    def __init__(self, database: Database, name: str) -> None:
        self._database, self._name = database, name
        # Each node's latest beat, and when it was first seen here. No two machines' clocks are compared.
        self._heard: dict[str, tuple[str | None, float]] = {}
        self.gone: set[str] = set()

    async def beat(self) -> bool:
        """False if the database is down. Nobody can be heard then, so their silence is counted afresh."""
        asked_at = time.monotonic()
        try:
            beats = await self._database.write(partial(nodes.beat, name=self._name))
        except StorageError:
            self._heard, self.gone = {}, set()
            return False
        now = time.monotonic()
        known = self._heard if now - asked_at < SILENT_SECONDS / 3 else {}
        self._heard = {
            name: known[name] if name in known and known[name][0] == beat else (beat, now)
            for name, beat in beats.items()
        }
        self.gone = {
            name for name, (beat, since) in self._heard.items() if not beat or now - since > SILENT_SECONDS
        }
        return True

    async def take_over(self) -> None:
        if not self.gone:
            return
        left_behind = await DBOS.list_workflows_async(
            status="PENDING",
            executor_id=list(self.gone),
            app_version=STEP_VERSION,
            load_input=False,
            load_output=False,
        )
        # Asked again, since DBOS waits out an outage and what was known before it may no longer hold.
        if left_behind and await self.beat():
            for name in self.gone & {workflow.executor_id for workflow in left_behind}:
                taken = await DBOS.recover_workflows_async([name])
                _log.warning("node=%s is gone, so its %d runs go back to the queue", name, len(taken))
                DBOS.wake_queue(QUEUE)

    async def leave(self) -> None:
        """So that the others need not wait to find this node silent."""
        with suppress(StorageError, TimeoutError):
            async with asyncio.timeout(1):
                await self._database.write(partial(nodes.leave, name=self._name))
