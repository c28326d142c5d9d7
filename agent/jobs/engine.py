"""Starting and stopping DBOS."""

import asyncio
import logging
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer
from dbos import error as dbos_errors
from sqlalchemy.exc import SQLAlchemyError

from agent.settings import Settings
from agent.store.database import database_url, prepare_sqlite, tune_sqlite

QUEUE = "research"
# Raise this whenever a change alters the order or the shape of a run's steps: a run is replayed only by
# the version that began it.
STEP_VERSION = "steps-2"

_QUEUE_POLL_SECONDS = 0.25
_DESTROY_SECONDS = 2.0

_log = logging.getLogger("groundwire.runs")


async def start_engine(settings: Settings) -> bool:
    """False if the database cannot hold workflows, in which case runs go ahead without being durable."""
    _route_logs()
    try:
        DBOS(config=await asyncio.to_thread(_config, settings))
        # On the server's own loop, since that is where DBOS then runs the workflows it recovers.
        DBOS.launch()
        await DBOS.register_queue_async(
            QUEUE,
            worker_concurrency=settings.concurrent_runs,
            polling_interval_sec=_QUEUE_POLL_SECONDS,
            on_conflict="always_update",
        )
    except (SQLAlchemyError, dbos_errors.DBOSException, sqlite3.Error, OSError) as error:
        _log.warning("Runs will not survive a restart: %s", getattr(error, "orig", error))
        await stop_engine()
        return False
    return True


async def stop_engine() -> None:
    """Unfinished runs stay pending, and resume at the next start."""
    # DBOS made its own threads the loop's default, and is about to end them.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
    # It waits for each of its threads, and they wait for a database that is down.
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.to_thread(DBOS.destroy), _DESTROY_SECONDS)


def _route_logs() -> None:
    """Through our handlers, which hide keys, and without the traceback that DBOS logs for each Stop."""
    logger = logging.getLogger("dbos")
    logger.handlers, logger.propagate = [logging.NullHandler()], True
    logger.addFilter(
        lambda record: (
            not (record.exc_info and record.exc_info[0] is dbos_errors.DBOSAwaitedWorkflowCancelledError)
        )
    )


def _config(settings: Settings) -> DBOSConfig:
    # A file of its own, so that recording steps does not wait for the one writer of the main database.
    url = database_url(settings, "workflows.db")
    config: DBOSConfig = {
        "name": "groundwire",
        "system_database_url": url.render_as_string(hide_password=False),
        "application_version": STEP_VERSION,
        "executor_id": settings.node,
        "serializer": DBOSPortableJSONSerializer(),
        "log_level": "WARNING",
        "sys_db_pool_size": 10,
        # Steps do not hold a thread while they wait, and more threads would only fight for the interpreter.
        "max_executor_threads": 32,
    }
    if settings.database_url is None:
        prepare_sqlite(Path(str(url.database)))
        # One connection: waiting in its line is fair, while SQLite's own lock is slept on and retried.
        engine = sa.create_engine(
            url, pool_size=1, max_overflow=0, connect_args={"isolation_level": "IMMEDIATE", "timeout": 30}
        )
        config["system_database_engine"] = tune_sqlite(engine)
    return config
