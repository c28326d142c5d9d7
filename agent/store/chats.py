"""Chats: what each person asked, in order. The answers are their runs, and are stored only there."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from agent.schema.job import PlannedReport
from agent.schema.request import Options
from agent.schema.result import ModeName
from agent.store.database import Database, upsert
from agent.store.schema import chat_settings, chat_turns, chats, run_terms
from tools.text.words import stem, terms, words
from tools.types import Value

_LEAST_STEM = 6


class Turn(Value):
    run_id: str
    created_at: datetime
    mode: ModeName
    typed: str
    files: tuple[str, ...] = ()
    # The settings panel as it stood.
    options: Options = Options()
    # Which part of the message was taken for what, and which attachments were left out.
    said: str = ""
    wants_local_judge: bool = False
    # It opened a briefing, whose date is `typed`.
    is_briefing: bool = False
    # Set while a deep report's plan waits to be accepted. Such a turn has no run.
    planned: PlannedReport | None = None


@dataclass(frozen=True)
class Chat:
    id: str
    owner: str
    name: str
    updated_at: float


@dataclass(frozen=True)
class ChatStore:
    database: Database

    async def add_turn(self, chat_id: str, owner: str, name: str, turn: Turn) -> bool:
        """The first turn makes the chat and names it. False if the id is someone else's."""
        when = turn.created_at.timestamp()

        def work(connection: sa.Connection) -> bool:
            first = upsert(connection, chats).values(id=chat_id, owner=owner, name=name, updated_at=when)
            connection.execute(first.on_conflict_do_nothing())
            touch = chats.update().where(chats.c.id == chat_id, chats.c.owner == owner)
            if not connection.execute(touch.values(updated_at=when)).rowcount:
                return False
            # Settings in use are not pruned.
            connection.execute(
                chat_settings.update().where(chat_settings.c.owner == owner).values(updated_at=when)
            )
            row = {"run_id": turn.run_id, "chat_id": chat_id, "created_at": when}
            connection.execute(chat_turns.insert().values(turn=turn.model_dump_json(), **row))
            return True

        return await self.database.write(work)

    async def take_back(self, chat_id: str, turn: Turn) -> None:
        """Forget a turn whose run was refused, and the chat too if that leaves it empty."""

        def work(connection: sa.Connection) -> None:
            connection.execute(chat_turns.delete().where(chat_turns.c.run_id == turn.run_id))
            has_turns = sa.exists().where(chat_turns.c.chat_id == chat_id)
            connection.execute(chats.delete().where(chats.c.id == chat_id, ~has_turns))

        await self.database.write(work)

    async def get(self, chat_id: str) -> Chat | None:
        return next(iter(await self._chats(sa.select(chats).where(chats.c.id == chat_id))), None)

    async def turns(self, chat_id: str, owner: str) -> list[Turn]:
        query = (
            sa.select(chat_turns.c.turn)
            .join(chats)
            .where(chats.c.id == chat_id, chats.c.owner == owner)
            .order_by(chat_turns.c.created_at)
        )
        return await self.database.read(lambda c: list(map(Turn.model_validate_json, c.scalars(query))))

    async def newest(
        self, owner: str, limit: int, *, before: float | None = None, holding: str = ""
    ) -> list[Chat]:
        """With `holding`, only chats whose name has it, or with an answer that has each word or its start."""
        query = sa.select(chats).where(chats.c.owner == owner).order_by(chats.c.updated_at.desc())
        if before is not None:
            query = query.where(chats.c.updated_at < before)
        if holding:
            wanted = [word for word in words(holding) if terms(word)] or words(holding)
            is_answered = sa.exists().where(chat_turns.c.chat_id == chats.c.id, *map(_answer_has, wanted))
            is_named = chats.c.name.icontains(holding, autoescape=True)
            query = query.where(is_named | is_answered if wanted else is_named)
        return await self._chats(query.limit(limit))

    async def keep_settings(self, owner: str, panel: Mapping[str, Any]) -> None:
        row = {"panel": json.dumps(panel), "updated_at": time.time()}

        def work(connection: sa.Connection) -> None:
            first = upsert(connection, chat_settings).values(owner=owner, **row)
            connection.execute(first.on_conflict_do_update(index_elements=["owner"], set_=row))

        await self.database.write(work)

    async def settings(self, owner: str) -> dict[str, Any] | None:
        query = sa.select(chat_settings.c.panel).where(chat_settings.c.owner == owner)
        return await self.database.read(lambda c: next(map(json.loads, c.scalars(query)), None))

    async def rename(self, chat_id: str, name: str) -> None:
        await self.database.write(
            lambda c: c.execute(chats.update().where(chats.c.id == chat_id).values(name=name))
        )

    async def delete(self, chat_id: str) -> None:
        await self.database.write(lambda c: c.execute(chats.delete().where(chats.c.id == chat_id)))

    async def _chats(self, query: sa.Select[Any]) -> list[Chat]:
        return await self.database.read(lambda c: [Chat(**row) for row in c.execute(query).mappings()])


def _answer_has(word: str) -> sa.Exists:
    # The index holds stems, and a word that is nearly typed out can be longer than its own.
    shorter = [word[:length] for length in range(max(_LEAST_STEM, len(word) - 2), len(word))]
    matches = run_terms.c.term.startswith(stem(word), autoescape=True) | run_terms.c.term.in_(shorter)
    return sa.exists().where(run_terms.c.run_id == chat_turns.c.run_id, matches).correlate(chat_turns)
