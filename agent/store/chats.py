"""Chats: what each person asked, in order. The answers are their runs, and are stored only there."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from agent.request import Options
from agent.result import ModeName
from agent.store.database import Database, upsert
from agent.store.schema import chat_turns, chats
from tools.types import Value


class Turn(Value):
    run_id: str
    created_at: datetime
    mode: ModeName
    typed: str
    files: tuple[str, ...] = ()
    # The settings panel as it stood.
    options: Options = Options()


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
        self,
        owner: str,
        limit: int,
        *,
        before: float | None = None,
        named: str = "",
        runs: Sequence[str] = (),
    ) -> list[Chat]:
        """With `named`, only the chats whose name holds it or that have one of `runs`."""
        query = sa.select(chats).where(chats.c.owner == owner).order_by(chats.c.updated_at.desc())
        if before is not None:
            query = query.where(chats.c.updated_at < before)
        if named:
            holders = sa.select(chat_turns.c.chat_id).where(chat_turns.c.run_id.in_(runs))
            query = query.where(chats.c.name.icontains(named, autoescape=True) | chats.c.id.in_(holders))
        return await self._chats(query.limit(limit))

    async def rename(self, chat_id: str, name: str) -> None:
        await self.database.write(
            lambda c: c.execute(chats.update().where(chats.c.id == chat_id).values(name=name))
        )

    async def delete(self, chat_id: str) -> None:
        await self.database.write(lambda c: c.execute(chats.delete().where(chats.c.id == chat_id)))

    async def _chats(self, query: sa.Select[Any]) -> list[Chat]:
        return await self.database.read(lambda c: [Chat(**row) for row in c.execute(query).mappings()])
