"""Random values that must stay the same across restarts and processes."""

import secrets

import sqlalchemy as sa

from agent.store.database import upsert
from agent.store.schema import server_secrets


def stable_secret(connection: sa.Connection, name: str) -> str:
    first = upsert(connection, server_secrets).values(name=name, value=secrets.token_urlsafe(48))
    connection.execute(first.on_conflict_do_nothing())
    return str(connection.scalar(sa.select(server_secrets.c.value).where(server_secrets.c.name == name)))
