"""Bringing the server's runs up and down."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent.llm.endpoint import endpoint_for
from agent.runs.engine import start_engine, stop_engine
from agent.runs.service import Runs
from agent.runs.upkeep import keep_house
from agent.runs.worker import Worker
from agent.services import open_services
from agent.settings import Settings


@asynccontextmanager
async def open_runs(settings: Settings, *, public: bool) -> AsyncIterator[Runs]:
    endpoint = endpoint_for(settings)
    async with open_services(settings) as services:
        services.web.warm_up()
        if endpoint:
            await services.models.warm_up(endpoint)
        worker = Worker(services)
        worker.durable = await start_engine(settings)
        upkeep = asyncio.create_task(keep_house(worker))
        try:
            yield Runs(services, worker, public=public)
        finally:
            upkeep.cancel()
            # Before the services close: a step that failed on a closed connection would be recorded as done.
            await stop_engine()
