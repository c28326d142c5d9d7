"""Bringing the server's runs up and down."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from agent.jobs import takeover, upkeep
from agent.jobs.engine import start_engine, stop_engine
from agent.jobs.schedule import Schedule, server_plan
from agent.jobs.service import Runs
from agent.jobs.worker import Worker
from agent.llm.endpoint import endpoint_for
from agent.research.services import open_services
from agent.settings import Settings

_log = logging.getLogger("groundwire.runs")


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
        peers, is_shared = takeover.Peers(services.database, settings.node), settings.database_url is not None

        async def start() -> None:
            # Known to be alive before it holds any run.
            worker.durable = (not is_shared or await peers.beat()) and await start_engine(settings)
            await schedule.start(durable=worker.durable)

        async def join_or_take_over() -> None:
            if worker.durable:
                await peers.take_over()
            elif await peers.beat():
                await start()
                if worker.durable:
                    _log.info("The database is back, and this node has joined the queue.")

        chores: list[tuple[float, Callable[[], Awaitable[object]]]] = [
            (upkeep.EVERY_SECONDS, partial(upkeep.keep_house, worker, peers)),
            (1.0, worker.stop_unwanted_runs),
        ]
        if is_shared:
            chores += [(takeover.BEAT_SECONDS, peers.beat), (takeover.BEAT_SECONDS, join_or_take_over)]
        tasks = []
        try:
            await start()
            tasks = [asyncio.create_task(_repeat(*chore)) for chore in chores]
            yield runs
        finally:
            for task in tasks:
                task.cancel()
            schedule.stop()
            # Before the services close: a step that failed on a closed connection would be recorded as done.
            await worker.pause()
            await stop_engine()
            if is_shared:
                await peers.leave()


async def _repeat(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except Exception as error:
            _log.warning("upkeep failed and will be tried again: %s", getattr(error, "orig", error))
        await asyncio.sleep(seconds)
