"""Transactions off the event loop, on a database that is opened and migrated at first use."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from agent.settings import Settings
from agent.store.schema import REVISION

_T = TypeVar("_T")

_WAIT_SECONDS = 20
_CONNECT_SECONDS = 5
_CONNECTIONS = 4
_LOCK_NUMBER = 0x67776972

_log = logging.getLogger("groundwire.store")


class StorageError(Exception):
    """The database cannot be used. The message is one plain sentence, and holds no stored data."""


class Damaged(StorageError):
    """The database works, but one stored value cannot be read."""


def database_url(settings: Settings, file_name: str = "groundwire.db") -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.data_dir / file_name))
    return sa.make_url(settings.database_url.get_secret_value()).set(drivername="postgresql+psycopg")


def prepare_sqlite(path: Path) -> None:
    """Create the file in WAL mode, in which readers and a writer do not block each other."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    give_up = time.monotonic() + _WAIT_SECONDS
    with closing(sqlite3.connect(path)) as connection:
        while True:
            try:
                connection.execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.OperationalError as error:
                # Switching modes ignores the busy timeout, so processes that start together must retry.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    raise
                time.sleep(0.02)


def lock(connection: sa.Connection) -> None:
    """Keep other lockers, in any process, out until this transaction ends. SQLite's writers always are."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_NUMBER)))


def upsert(connection: sa.Connection, table: sa.Table) -> Any:
    """An INSERT that takes ON CONFLICT, which the two dialects spell alike but build apart."""
    if connection.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)
    from sqlalchemy.dialects import sqlite

    return sqlite.insert(table)


class Database:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.is_sqlite = settings.database_url is None
        self._engine: sa.Engine | None = None
        self._opening = threading.Lock()
        self._readers = ThreadPoolExecutor(_CONNECTIONS, "groundwire-read")
        # SQLite takes one writer at a time; waiting in line here is fairer than sleeping on its lock.
        self._writers = ThreadPoolExecutor(1 if self.is_sqlite else _CONNECTIONS, "groundwire-write")

    async def read(self, work: Callable[[sa.Connection], _T]) -> _T:
        return await self._submit(work, writes=False)

    async def write(self, work: Callable[[sa.Connection], _T]) -> _T:
        return await self._submit(work, writes=True)

    async def close(self) -> None:
        self._readers.shutdown(wait=False)
        self._writers.shutdown(wait=False)
        if self._engine is not None:
            await asyncio.to_thread(self._engine.dispose)

    async def _submit(self, work: Callable[[sa.Connection], _T], *, writes: bool) -> _T:
        def transact() -> _T:
            with self._open().begin() as connection:
                self._begin(connection, writes=writes)
                return work(connection)

        try:
            async with asyncio.timeout(_WAIT_SECONDS + _CONNECT_SECONDS):
                threads = self._writers if writes else self._readers
                return await asyncio.get_running_loop().run_in_executor(threads, transact)
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(getattr(error, "orig", error)) or "timed out"
            cause = self._settings.redact(cause.partition("\n")[0])
            _log.warning("storage failed: %s", cause)
            if self.is_sqlite:
                raise StorageError(
                    f"The database cannot be used ({cause}). Check GROUNDWIRE_DATA_DIR."
                ) from None
            raise StorageError(
                "PostgreSQL cannot be used. Check GROUNDWIRE_DATABASE_URL and the log."
            ) from None

    def _begin(self, connection: sa.Connection, *, writes: bool) -> None:
        if self.is_sqlite and writes:
            # A transaction that reads first and then writes would fail at once if another wrote meanwhile.
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _open(self) -> sa.Engine:
        with self._opening:
            if self._engine is None:
                engine = self._create_engine()
                with engine.connect() as connection:
                    current = _revision(connection)
                if current != REVISION:
                    with engine.begin() as connection:
                        self._begin(connection, writes=True)
                        lock(connection)
                        _migrate(connection)
                self._engine = engine
            return self._engine

    def _create_engine(self) -> sa.Engine:
        url = database_url(self._settings)
        options: dict[str, Any] = {"pool_size": 2 * _CONNECTIONS, "hide_parameters": True}
        if not self.is_sqlite:
            limits = {
                "connect_timeout": _CONNECT_SECONDS,
                # A machine that dies says nothing: neither end may wait for it, or keep its locks.
                "keepalives_idle": _CONNECT_SECONDS,
                "tcp_user_timeout": 1000 * _WAIT_SECONDS,
                "options": f"-c statement_timeout={_WAIT_SECONDS}s"
                f" -c idle_in_transaction_session_timeout={_WAIT_SECONDS}s",
            }
            return sa.create_engine(url, connect_args=limits, pool_pre_ping=True, **options)
        prepare_sqlite(Path(str(url.database)))
        return tune_sqlite(sa.create_engine(url, connect_args={"timeout": _WAIT_SECONDS}, **options))


def tune_sqlite(engine: sa.Engine) -> sa.Engine:
    sa.event.listen(engine, "connect", _sqlite_pragmas)
    return engine


def _sqlite_pragmas(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys=ON")
    # In WAL mode this survives any crash of the program; only a power cut can lose the last commits.
    connection.execute("PRAGMA synchronous=NORMAL")


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))


def _migrate(connection: sa.Connection) -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command, util
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except util.CommandError:
        raise StorageError("The database was written by a newer Groundwire. Upgrade this one.") from None
