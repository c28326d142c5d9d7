"""Whatever may have been billed is counted, and nothing is spent for nobody."""

import json
import socket
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web

from tests.server.ledger import PUBLIC, WORST_CALL, database, ledger
from tests.servers.app import API_KEY, groundwire, wait_until
from tests.servers.judge import honest_judge
from tests.servers.model import broken_off, held, refusal

CAP = 1


@pytest.fixture(scope="module")
def shared_app(new_app):
    with new_app(**PUBLIC, GROUNDWIRE_DAILY_CAP_USD=CAP) as app:
        yield app


@pytest.fixture
def app(shared_app, model):
    with database(shared_app) as connection:
        connection.execute("DELETE FROM admissions")
    return shared_app


def research(app, **options):
    return app.http.post("/api/research", json={"question": f"How long? {uuid.uuid4()}", **options}).json()


def worst_case(body):
    return (len(json.dumps(body)) // 4 + body["max_tokens"]) / 1e6


def test_replies_that_break_off_count_against_the_run_the_cap_and_the_allowance(app, model):
    model.always = broken_off
    result = research(app, max_cost_usd=0.011)
    usd, counted = ledger(app)[result["id"]]
    assert (result["status"], counted, 1 < len(model.requests) < 4) == ("failed", True, True)
    assert sum(map(worst_case, model.requests)) <= usd <= 0.011
    assert result["usage"]["cost_usd"] == pytest.approx(usd)


def test_usage_with_no_choices_is_charged_as_reported_and_a_refusal_is_free(app, model):
    usage = {"prompt_tokens": 700, "completion_tokens": 300}
    model.script = [lambda _: web.json_response({"usage": usage}), refusal(429), refusal(402), refusal(402)]
    billed, free = research(app), research(app)
    assert ledger(app) == {billed["id"]: (pytest.approx(0.001), True), free["id"]: (0, False)}


def test_forty_runs_at_once_whose_replies_carry_no_usage_stay_under_the_cap(app, model):
    def silent_about_cost(body):
        reply = model._completion(body, researcher(body) if "tools" in body else honest_judge(body))
        return web.json_response({"choices": reply["choices"]})

    researcher, release = model.always, threading.Event()
    model.always, model.judge = held(release, silent_about_cost), silent_about_cost
    bodies = [{"question": f"Question {number}", "max_cost_usd": 0.0625} for number in range(40)]
    with ThreadPoolExecutor(40) as pool:
        replies = list(pool.map(lambda body: app.http.post("/api/runs", json=body), bodies))
    release.set()
    assert sorted(reply.status_code for reply in replies) == [202] * 16 + [429] * 24
    assert {app.ended(reply.json()["id"])["status"] for reply in replies if reply.is_success} == {"answered"}
    charged = sum(usd for usd, _ in ledger(app).values())
    assert sum(map(worst_case, model.requests + model.judge_requests)) <= charged <= CAP


def test_run_that_is_deleted_on_the_command_line_stops_spending(app, model):
    release = threading.Event()
    model.always = held(release, model.always)
    run_id = app.submit(question="To be deleted")
    wait_until(lambda: model.requests)
    assert groundwire("delete", run_id, env=app.env, cwd=app.folder).returncode == 0
    wait_until(lambda: ledger(app)[run_id][0] < WORST_CALL[1])
    release.set()
    assert (len(model.requests), app.http.get(f"/api/runs/{run_id}").status_code) == (1, 404)
    assert ledger(app)[run_id][0] > WORST_CALL[0]


def test_verifying_stops_when_its_caller_hangs_up_and_gives_back_the_reservation(app, model):
    model.judge = held(threading.Event(), model.judge)
    row = {
        "id": "1",
        "claim": "The tower is the tallest in town.",
        "evidence": ["The tower overlooks the town."],
    }
    body = json.dumps({"claims": [row]})
    head = f"POST /api/verify HTTP/1.1\r\nHost: localhost\r\nX-API-Key: {API_KEY}\r\n"
    with socket.create_connection(("127.0.0.1", app.port)) as caller:
        caller.sendall(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        wait_until(lambda: model.judge_requests)
        assert [usd for usd, _ in ledger(app).values()] == [0.5]
    wait_until(lambda: all(0 < usd < 0.05 for usd, _ in ledger(app).values()))


def test_locked_database_holds_up_no_run_and_its_answer_is_saved_afterwards(app, model):
    release = threading.Event()
    model.always = held(release, model.always)
    run_id = app.submit(question="While it is locked")
    with app.http.stream("GET", f"/api/runs/{run_id}/events") as stream, database(app) as connection:
        lines = stream.iter_lines()
        assert any("Planning the research" in line for line in lines)
        connection.execute("BEGIN IMMEDIATE")
        release.set()
        assert any('"status":"answered"' in line and "not saved yet" in line for line in lines)
    wait_until(lambda: ledger(app)[run_id][0] < 0.5)
    wait_until(lambda: "not saved" not in str(app.run(run_id)["warnings"]))
    assert "Searching: " in app.http.get(f"/api/runs/{run_id}/events").text


def test_damaged_evidence_is_a_cache_miss_and_a_clear_message(app, model):
    first = research(app, provider="none", question="How long is the Karsund Bridge?")
    assert research(app, provider="none", question=first["question"])["cached_at"]
    with database(app) as connection:
        connection.execute("UPDATE runs SET evidence = x'0badf00d' WHERE id = ?", [first["id"]])
    again = research(app, provider="none", question=first["question"])
    assert (again["status"], again["cached_at"]) == ("answered", None)
    reply = app.http.get(f"/api/runs/{first['id']}/export")
    assert (reply.status_code, "evidence is damaged" in reply.json()["detail"]) == (409, True)
    exported = groundwire("export", first["id"], env=app.env, cwd=app.folder)
    assert (exported.returncode, "evidence is damaged" in exported.stderr) == (1, True)
    assert app.http.delete(f"/api/runs/{first['id']}").status_code == 204


def test_thin_answer_is_not_served_to_a_request_that_allows_more(app):
    asked = [research(app, provider="none", question="Karsund Bridge", max_tool_calls=n) for n in (1, 1, 24)]
    assert [result["cached_at"] is not None for result in asked] == [False, True, False]
