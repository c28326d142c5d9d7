"""What each released format stored must open whole, for ever. Never rewrite a fixture to make this pass."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from agent.briefing.layout import to_text
from agent.briefing.shapes import Briefing
from agent.export.bundle import VERSION, verify_bundle
from agent.export.formats import export
from agent.store import schema
from agent.store.briefings import BriefingStore
from agent.store.chats import ChatStore
from agent.store.runs import RunStore

FIXTURES = Path(__file__).parents[1] / "fixtures"
REVISIONS = sorted({path.name[9:13] for path in FIXTURES.glob("database-*.sql")})


def restore(revision, env):
    """Returns the results as that release stored them."""
    if url := env.get("GROUNDWIRE_DATABASE_URL"):
        with psycopg.connect(url) as connection:
            connection.execute((FIXTURES / f"database-{revision}.postgresql.sql").read_text(encoding="utf-8"))
            return connection.execute("SELECT result FROM runs").fetchall()
    folder = Path(env["GROUNDWIRE_DATA_DIR"])
    folder.mkdir()
    with closing(sqlite3.connect(folder / "groundwire.db")) as connection:
        connection.executescript((FIXTURES / f"database-{revision}.sqlite.sql").read_text(encoding="utf-8"))
        return connection.execute("SELECT result FROM runs").fetchall()


def holds(now, then):
    """Everything that was stored is still there, whatever fields have been added."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_current_formats_have_fixtures():
    assert schema.REVISION in REVISIONS
    assert (FIXTURES / f"bundle-{VERSION}.json").exists()


@pytest.mark.parametrize("revision", REVISIONS)
async def test_released_database_opens_whole(revision, env, database):
    stored, store = [json.loads(row) for (row,) in restore(revision, env)], RunStore(database)
    assert len(stored) >= 3
    for result in stored:
        record = await store.record(result["id"], None)
        assert holds(record.result.model_dump(mode="json"), result)
        assert verify_bundle(export(record.result, record.evidence, "json")).problems == []
    assert [run.mode for run in await store.search("निर्माण", None)] == ["write"]

    chat = await database.read(lambda connection: connection.execute(schema.chats.select()).one())
    [turn] = await ChatStore(database).turns(chat.id, chat.owner)
    assert (await store.get(turn.run_id, chat.owner)).question == turn.typed

    file_key = await database.read(
        lambda connection: connection.scalar(sa.select(schema.briefings.c.file_key))
    )
    briefing = Briefing.model_validate_json(await BriefingStore(database).latest(file_key))
    assert "1,280 metres" in to_text(briefing)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("bundle-*.json")), ids=lambda path: path.name)
def test_released_bundle_verifies_and_an_edit_to_it_is_noticed(path):
    bundle = path.read_bytes()
    assert verify_bundle(bundle).intact
    assert not verify_bundle(bundle.replace(b"25 million", b"52 million")).intact
