"""Bringing the server's runs up and down."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent.llm.endpoint import endpoint_for
from agent.runs.engine import start_engine, stop_engine
from agent.runs.schedule import Schedule, server_plan
from agent.runs.service import Runs
from agent.runs.upkeep import keep_house
from agent.runs.worker import Worker
from agent.services import open_services
from agent.settings import Settings


@asynccontextmanager
async def open_runs(settings: Settings, *, public: bool) -> AsyncIterator[Runs]:
    endpoint = endpoint_for(settings)
    plan = await asyncio.to_thread(server_plan, settings)
    async with open_services(settings) as services:
        services.web.warm_up()
        if endpoint:
            await services.models.warm_up(endpoint)
        worker = Worker(services)
        runs = Runs(services, worker, public=public)
        # Before the engine starts, since that resumes any briefing that was interrupted.
        schedule = Schedule(runs, plan)
        worker.durable = await start_engine(settings)
        upkeep = asyncio.create_task(keep_house(worker))
        try:
            await schedule.start(durable=worker.durable)
            yield runs
        finally:
            upkeep.cancel()
            schedule.stop()
            # Before the services close: a step that failed on a closed connection would be recorded as done.
            await stop_engine()
