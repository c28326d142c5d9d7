"""What the runs of one process share: settings, connections, workers and the database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agent.llm.client import ModelClient
from agent.settings import Settings
from agent.store.database import Database
from agent.store.runs import RunStore
from tools.web import Web


@dataclass(frozen=True)
class Services:
    settings: Settings
    web: Web
    models: ModelClient
    database: Database

    @property
    def store(self) -> RunStore:
        return RunStore(self.database)


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    models, database = ModelClient(), Database(settings)
    try:
        async with Web(settings.web) as web:
            yield Services(settings, web, models, database)
    finally:
        await models.close()
        await database.close()
