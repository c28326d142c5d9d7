"""Briefings, and the editions of their topics. Both are JSON here; `agent.briefing` gives them meaning."""

import time
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from agent.store.database import Database, upsert
from agent.store.schema import briefings, topic_editions


@dataclass(frozen=True)
class BriefingStore:
    database: Database

    async def save(self, briefing_id: str, file_key: str, created_at: datetime, briefing: str) -> None:
        row = {"id": briefing_id, "file_key": file_key, "created_at": created_at.timestamp()}
        await self._add(briefings, {**row, "briefing": briefing})

    async def latest(self, file_key: str) -> str | None:
        query = sa.select(briefings.c.briefing).where(briefings.c.file_key == file_key)
        return await self._first(query.order_by(briefings.c.created_at.desc()))

    async def listed(self, file_key: str) -> list[tuple[str, float]]:
        """The id and time of each, newest first."""
        query = sa.select(briefings.c.id, briefings.c.created_at).where(briefings.c.file_key == file_key)
        query = query.order_by(briefings.c.created_at.desc())
        return await self.database.read(lambda c: [(row.id, row.created_at) for row in c.execute(query)])

    async def get(self, briefing_id: str) -> str | None:
        return await self._first(sa.select(briefings.c.briefing).where(briefings.c.id == briefing_id))

    async def edition_for(self, topic_key: str, researched_at: datetime) -> str | None:
        """That research's own edition if it has one, or else the last that had ended when it began."""
        began, columns = researched_at.timestamp(), topic_editions.c
        query = sa.select(columns.edition).where(
            columns.topic_key == topic_key,
            sa.or_(columns.researched_at == began, columns.finished_at <= began),
        )
        return await self._first(query.order_by(columns.researched_at.desc()))

    async def add_edition(
        self, topic_key: str, researched_at: datetime, seconds: float, edition: str
    ) -> None:
        began = researched_at.timestamp()
        times = {"researched_at": began, "finished_at": max(began, min(began + seconds, time.time()))}
        await self._add(topic_editions, {"topic_key": topic_key, "edition": edition, **times})

    async def _first(self, query: sa.Select[str]) -> str | None:
        return await self.database.read(lambda connection: connection.scalar(query.limit(1)))

    async def _add(self, table: sa.Table, row: dict[str, object]) -> None:
        # The first writer wins, whether the second is another process or a replay after a crash.
        await self.database.write(lambda c: c.execute(upsert(c, table).values(row).on_conflict_do_nothing()))
