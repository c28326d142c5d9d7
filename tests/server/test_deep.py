import json
import sqlite3
import threading
from collections import Counter

import pytest

from tests.servers.app import wait_until
from tests.servers.model import held
from tests.servers.reporter import Reporter

QUESTION = "How can the strait be crossed?"


@pytest.fixture(scope="module")
def app(new_app):
    with new_app(GROUNDWIRE_ALLOWED_HOSTS="127.0.0.1") as started:
        yield started


@pytest.fixture
def reporter(model, fake_web):
    model.always = Reporter(fake_web.url)
    return model.always


def rows(app, query, *values, file="groundwire.db"):
    return sqlite3.connect(app.folder / "data" / file).execute(query, values).fetchall()


def notes(app, run_id):
    stored = rows(app, "SELECT event FROM run_events WHERE run_id = ? ORDER BY number", run_id)
    return [json.loads(event)["text"] for (event,) in stored]


def started_with_the_tunnel_held(app, reporter):
    release = threading.Event()
    reporter.steps["Tunnel", 2] = held(release, reporter.usual(("Tunnel", 2)))
    run_id = app.submit(mode="deep", question=QUESTION, fresh=True)
    wait_until(
        lambda: sum(", done" in note for note in notes(app, run_id)) == 2 and ("Tunnel", 2) in reporter.asked
    )
    return run_id, release


def test_plan_is_charged_and_its_sections_serve_as_an_outline(app, reporter):
    plan = app.http.post("/api/plan", json={"question": QUESTION}).json()
    assert (plan["outline"], plan["questions"]) == (["Bridge", "Tunnel", "Ferry"], ["Which strait?"])
    assert plan["max_cost_usd"] == 2
    assert (pytest.approx(plan["usage"]["cost_usd"], abs=1e-7), 1) in rows(
        app, "SELECT usd, counted FROM admissions"
    )
    result = app.http.post(
        "/api/deep", json={"question": QUESTION, "outline": ["Ferry", plan["sections"][0]]}
    ).json()
    assert result["status"] == "answered"
    assert result["report"].index("## Ferry") < result["report"].index("## Bridge")
    assert reporter.asked.count("plan") == 1
    assert app.http.post("/api/runs", json={"question": QUESTION, "outline": ["Ferry"]}).status_code == 422
    assert app.http.post("/api/deep", json={"question": QUESTION, "follows": "other"}).status_code == 404


def test_stop_replies_with_the_finished_sections_and_charges_the_call_in_flight(app, reporter):
    run_id, release = started_with_the_tunnel_held(app, reporter)
    result = app.http.post(f"/api/runs/{run_id}/cancel").json()
    release.set()
    assert result["status"] == "cancelled"
    assert "opened in 1994" in result["report"]
    assert "Not finished: “Tunnel”" in result["report"]
    [(charged,)] = rows(app, "SELECT usd FROM admissions WHERE run_id = ?", run_id)
    assert result["usage"]["cost_usd"] < charged < 0.05
    query = "SELECT status FROM workflow_status WHERE workflow_uuid = ?"
    assert rows(app, query, f"{run_id}-1-2", file="workflows.db") == [("CANCELLED",)]


def test_after_a_crash_only_the_call_in_flight_is_made_again_and_no_note_is_told_twice(app, reporter):
    run_id, release = started_with_the_tunnel_held(app, reporter)
    app.kill()
    release.set()
    app.start()
    result = app.ended(run_id)
    assert result["status"] == "answered"
    assert "The Velmar Tunnel opened in 2008" in result["report"]
    assert [place for place, times in Counter(reporter.asked).items() if times > 1] == [("Tunnel", 2)]
    assert sorted(note[:9] for note in notes(app, run_id) if ", done" in note) == [
        "Section 1",
        "Section 2",
        "Section 3",
    ]
    assert notes(app, run_id).count("Writing the summary") == 1


def test_response_format_of_the_openai_route_gives_checked_data(app, model, fake_web):
    schema = {
        "type": "object",
        "properties": {"metres_long": {"type": "integer"}, "lanes": {"type": "integer"}},
    }
    asked = {
        "messages": [{"role": "user", "content": "How long is the Karsund Bridge?"}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "bridge", "schema": schema}},
    }
    usual = model.always
    model.always = lambda body: usual(body) if "tools" in body else '{"metres_long": 1280, "lanes": 77}'
    reply = app.http.post("/api/v1/chat/completions", json={"model": "ask", **asked}).json()
    assert json.loads(reply["choices"][0]["message"]["content"]) == {"metres_long": 1280, "lanes": None}
    assert app.http.post("/api/v1/chat/completions", json={"model": "quick", **asked}).status_code == 400
