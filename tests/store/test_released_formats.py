"""What each released format stored must open whole, for ever. Never rewrite a fixture to make this pass."""

import json
import re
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
from agent.review.applying import applied
from agent.review.decisions import History
from agent.schema.evidence import Evidence
from agent.store import schema
from agent.store.briefings import BriefingStore
from agent.store.chats import ChatStore
from agent.store.earlier_results import read_result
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


@pytest.mark.parametrize("line", range(7))
def test_result_whose_verdicts_were_only_marks_reads_as_it_did(line):
    """Each line holds a bundle, and the Markdown that its own release exported for it."""
    stored = json.loads((FIXTURES / "marks-in-text.jsonl").read_text(encoding="utf-8").splitlines()[line])
    assert verify_bundle(json.dumps(stored["bundle"]).encode()).problems == []
    result = read_result(json.dumps(stored["bundle"]["result"]))
    evidence = Evidence.model_validate(stored["bundle"]["evidence"])
    assert not re.search("UNVERIFIED|CONTRADICTED|SOURCES DIFFER", "".join(result.texts.values()))
    assert all(
        claim.text[-12:-1].split()[-1] in result.texts[claim.field][claim.start : claim.end]
        for claim in result.claims
    )
    text = export(result, evidence, "md").decode().partition("## Evidence")[0]
    # Since then the tally's word has changed, and a link may name more parts of its passage.
    then = stored["markdown"].partition("## Evidence")[0].replace(" weak,", " not confirmed,")
    assert re.sub("&text=[^)]*", "", text) == then
    assert verify_bundle(export(result, evidence, "json")).problems == []


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("review-*.json")), ids=lambda path: path.name)
def test_released_decisions_still_give_the_reviewed_result(path):
    stored = json.loads(path.read_text(encoding="utf-8"))
    original, history = read_result(json.dumps(stored["original"])), History.model_validate(stored["history"])
    result = applied(original, history, stored["result"]["version"])
    assert len(history.decisions) == 3
    assert holds(result.model_dump(mode="json"), stored["result"])
