"""Forgetting what is older than it is meant to be kept."""

import time

import sqlalchemy as sa

from agent.store.limits import DAY_SECONDS
from agent.store.schema import (
    admissions,
    briefings,
    chat_settings,
    chat_turns,
    chats,
    ended_logins,
    request_counts,
    runs,
    topic_editions,
)

_ADMISSION_DAYS = 2


def prune(connection: sa.Connection, keep_days: int) -> None:
    now = time.time()
    connection.execute(admissions.delete().where(admissions.c.day < now // DAY_SECONDS - _ADMISSION_DAYS))
    connection.execute(request_counts.delete().where(request_counts.c.minute < now // 60 - 1))
    connection.execute(ended_logins.delete().where(ended_logins.c.expires_at < now - DAY_SECONDS))
    if keep_days:
        connection.execute(runs.delete().where(runs.c.created_at < now - keep_days * DAY_SECONDS))
        for made in (
            briefings.c.created_at,
            topic_editions.c.researched_at,
            chat_turns.c.created_at,
            chats.c.updated_at,
            chat_settings.c.updated_at,
        ):
            connection.execute(made.table.delete().where(made < now - keep_days * DAY_SECONDS))
