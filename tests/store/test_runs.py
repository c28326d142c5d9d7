import asyncio
import uuid
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from agent.schema.evidence import Evidence
from agent.schema.result import Result
from agent.settings import load_settings
from agent.store import limits, schema
from agent.store.database import Database, StorageError
from agent.store.pruning import prune
from agent.store.runs import Record, RunStore
from tools.types import Document


def record(question="bridges", report="", status="answered", days_old=0, **fields):
    made = datetime.now(UTC) - timedelta(days=days_old)
    fields = {"id": str(uuid.uuid4()), "mode": "ask", "provider": "none", "created_at": made} | fields
    page = Document(url="https://example.org/a", text="पुल \0 it's 100% text", fetched_at=made)
    result = Result(question=question, report=report, status=status, **fields)
    return Record(result=result, evidence=Evidence(documents=[page]))


def ticket(**changes):
    usual = {"owner": "a", "subject": "a", "request_hash": "h", "worst_case_usd": 0.5, "queue_size": 100}
    return limits.Ticket(**usual | changes)


def admit(database, queued, **changes):
    return database.write(partial(limits.admit, queued=queued.result, ticket=ticket(**changes)))


async def test_migrations_build_the_schema_that_the_code_expects(database):
    def differences(connection):
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return revision, compare_metadata(MigrationContext.configure(connection), schema.metadata)

    assert await database.read(differences) == (schema.REVISION, [])


async def test_database_of_a_newer_release_is_refused_plainly(database, env):
    await database.write(lambda c: c.execute(sa.text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(StorageError, match="newer Groundwire"):
        await RunStore(Database(load_settings(env))).search("", None)


async def test_run_comes_back_whole_and_only_to_its_owner(database):
    store, saved = RunStore(database), record()
    await store.finish(saved, "a")
    assert await store.record(saved.result.id, "a") == saved
    assert await store.record(saved.result.id, "b") is None
    assert (await store.search("", "b"), await store.delete(saved.result.id, "b")) == ([], False)
    assert await store.delete(saved.result.id, "a")
    assert await database.read(lambda c: c.execute(schema.run_terms.select()).all()) == []


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("BRIDGE repairs", ["en"]),
        ("bridge ferry", []),
        ("किताबें", ["hi"]),
        ("東京", ["ja"]),
        ("the", ["en"]),
        ("'; DROP TABLE runs; -- \0 \"*", []),
        ("", ["ja", "hi", "en"]),
    ],
)
async def test_search_finds_words_in_any_script(database, words, found):
    store = RunStore(database)
    for name, report in {
        "en": "The bridges were repaired.",
        "hi": "यह किताब नई है।",
        "ja": "東京タワーは高い",
    }.items():
        await store.finish(record(name, report), "a")
    assert [result.question for result in await store.search(words, "a")] == found


async def test_twenty_writers_on_a_new_database_lose_nothing(env):
    databases = [Database(load_settings(env)) for _ in range(20)]
    await asyncio.gather(*(RunStore(each).finish(record(), "a") for each in databases for _ in range(5)))
    assert len(await RunStore(databases[0]).search("bridges", "a", limit=200)) == 100
    await asyncio.gather(*(each.close() for each in databases))


async def test_daily_cap_holds_when_many_processes_start_runs_at_once(env):
    databases = [Database(load_settings(env)) for _ in range(10)]
    outcomes = await asyncio.gather(
        *(admit(each, record(status="queued"), daily_cap_usd=2) for each in databases * 3)
    )
    assert (outcomes.count("admitted"), outcomes.count("cap_reserved")) == (4, 26)
    await asyncio.gather(*(each.close() for each in databases))


async def test_real_cost_replaces_the_reservation_and_deleting_refunds_nothing(database):
    store, first = RunStore(database), record(status="queued")
    await admit(database, first)
    await store.finish(record(id=first.result.id), "a", charge=0.2)
    await store.delete(first.result.id, "a")
    assert await admit(database, record(status="queued"), daily_cap_usd=0.21) == "cap"
    assert await admit(database, record(status="queued"), runs_a_day=1) == "quota"
    last = record(status="queued")
    assert await admit(database, last, daily_cap_usd=0.3) == "admitted"
    assert await database.read(partial(limits.granted_usd, work_id=last.result.id)) == pytest.approx(0.1)


async def test_late_answer_neither_revives_a_cancelled_run_nor_a_deleted_one(database):
    store, cancelled, deleted = RunStore(database), record(status="queued"), record(status="queued")
    for queued in (cancelled, deleted):
        await admit(database, queued)
    await store.end_early(cancelled.result.model_copy(update={"status": "cancelled"}))
    await store.delete(deleted.result.id, "a")
    for queued in (cancelled, deleted):
        await store.finish(record(id=queued.result.id), "a")
    assert [result.status for result in await store.search("", "a")] == ["cancelled"]


async def test_pruning_removes_only_what_is_too_old(database):
    store = RunStore(database)
    for age in (1, 40):
        await store.finish(record(str(age), days_old=age), "a")
    await database.write(partial(prune, keep_days=0))
    assert len(await store.search("", "a")) == 2
    await database.write(partial(prune, keep_days=30))
    assert [result.question for result in await store.search("", "a")] == ["1"]
