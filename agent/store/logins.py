"""Logins that were ended before their tokens expired."""

from collections.abc import Collection

import sqlalchemy as sa

from agent.store.database import upsert
from agent.store.schema import ended_logins


def end_login(connection: sa.Connection, login_id: str, expires_at: float) -> None:
    row = upsert(connection, ended_logins).values(id=login_id, expires_at=expires_at)
    connection.execute(row.on_conflict_do_nothing())


def ended_among(connection: sa.Connection, login_ids: Collection[str]) -> set[str]:
    return set(connection.scalars(sa.select(ended_logins.c.id).where(ended_logins.c.id.in_(login_ids))))
