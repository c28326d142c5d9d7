"""Background runs inside `groundwire mcp` itself. They end when the client closes it."""

import asyncio
from collections.abc import AsyncIterator

from agent.jobs.admission import Refused
from agent.llm.endpoint import endpoint_for
from agent.research.pipeline import research
from agent.research.services import Services
from agent.research.steps import StoppableJournal
from agent.schema.events import Event, Finished, Progress
from agent.schema.job import LOCAL_OWNER, Job
from agent.schema.request import Request
from agent.schema.result import UNFINISHED

# A model that loops must not start paid runs without end.
_MAX_AT_ONCE = 10
_POLL_SECONDS = 0.2
_STOP_SECONDS = 5


class _LocalRun(StoppableJournal):
    def __init__(self, job: Job, services: Services) -> None:
        self.notes: list[Progress] = []
        super().__init__(self.notes.append)
        self.task = asyncio.create_task(research(job, services, self))


class LocalRuns:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._runs: dict[str, _LocalRun] = {}

    async def start(self, request: Request) -> str:
        # Raises ConfigError now, while there is a caller to tell.
        endpoint_for(self._services.settings, request.provider)
        if sum(not run.task.done() for run in self._runs.values()) >= _MAX_AT_ONCE:
            raise Refused(429, f"{_MAX_AT_ONCE} runs are already working. Collect or cancel one first.")
        # The history has the older ones.
        for run_id in [run_id for run_id, run in self._runs.items() if run.task.done()][:-_MAX_AT_ONCE]:
            del self._runs[run_id]
        job = Job(request=request)
        self._runs[job.id] = _LocalRun(job, self._services)
        return job.id

    async def events(self, run_id: str) -> AsyncIterator[Event]:
        if (run := self._runs.get(run_id)) is None:
            record = await self._services.store.record(run_id, LOCAL_OWNER)
            if record and record.result.status not in UNFINISHED:
                yield Finished(result=record.result)
            return
        told = 0
        while not run.task.done():
            for note in run.notes[told:]:
                told += 1
                yield note
            await asyncio.wait([run.task], timeout=_POLL_SECONDS)
        yield Finished(result=run.task.result().result)

    async def cancel(self, run_id: str) -> None:
        if run := self._runs.get(run_id):
            run.stop.cancel()

    async def close(self) -> None:
        """Stop what is still working, so that the history shows it as cancelled."""
        for run in self._runs.values():
            run.stop.cancel()
        if self._runs:
            await asyncio.wait([run.task for run in self._runs.values()], timeout=_STOP_SECONDS)
