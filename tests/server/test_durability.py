import json
import resource
import sqlite3
import threading

import pytest

from tests.servers.app import API_KEY, wait_until
from tests.servers.judge import honest_judge
from tests.servers.model import KEY, fetch, held, search

LENGTH = "The Karsund Bridge is 1,280 metres long."


def test_runs_killed_at_every_kind_of_step_resume_and_pay_for_no_finished_call_again(
    new_app, model, fake_web
):
    """Six runs, each stuck at another step when the server is killed."""
    restarted, asked = threading.Event(), []
    stuck_at = {"plan": 0, "answer": 2, "judge": 3, "cancelled": 1}

    def script(name):
        steps = [
            search(f"Karsund Bridge {name}"),
            fetch(f"{fake_web.url}/bridge?{name}"),
            f"{LENGTH[:-1]} ([source]({fake_web.url}/bridge?{name})).",
            honest_judge,
        ]
        if name in stuck_at:
            steps[stuck_at[name]] = held(restarted, steps[stuck_at[name]])
        return steps

    def step(body):
        text = json.dumps(body["messages"][1:])
        name = next(name for name in names if f"?{name}" in text or body["messages"][1]["content"] == name)
        number = sum("tool_calls" in message for message in body["messages"]) if "tools" in body else 3
        asked.append((name, number))
        return script(name)[number]

    async def web_stuck_for_two(request):
        if {"/search": "searching", "/bridge": "fetching"}[request.path] in request.query_string:
            asked.append(("stuck", request.path))
            await held(restarted, None)(None)

    names = ["searching", "fetching", *stuck_at]
    model.always, model.judge, fake_web.intercept = step, step, web_stuck_for_two
    with new_app() as app:
        run_ids = {name: app.submit(question=name) for name in names}
        wait_until(lambda: {*stuck_at.items(), ("stuck", "/search"), ("stuck", "/bridge")} <= set(asked))
        app.http.post(f"/api/runs/{run_ids['cancelled']}/cancel")
        app.kill()
        stored = b"".join(file.read_bytes() for file in (app.folder / "data").glob("*.db*"))
        steps = (
            sqlite3.connect(app.folder / "data/workflows.db")
            .execute("SELECT output FROM operation_outputs")
            .fetchall()
        )
        before = len(asked)
        restarted.set()
        app.start()
        results = {name: app.ended(run_id) for name, run_id in run_ids.items()}
        notes = app.http.get(f"/api/runs/{run_ids['answer']}/events").text

    assert results.pop("cancelled")["status"] == "cancelled"
    assert {(run["status"], run["usage"]["model_calls"]) for run in results.values()} == {("answered", 4)}
    first_after = {name: number for name, number in reversed(asked[before:]) if name != "stuck"}
    assert first_after == {"plan": 0, "searching": 1, "fetching": 2, "answer": 2, "judge": 3}
    assert notes.count("Searching: ") == 1
    assert all(json.loads(json.loads(output)) for (output,) in steps if output != "null")
    assert KEY.encode() not in stored
    assert API_KEY.encode() not in stored


def test_two_processes_share_a_queue_and_follow_and_cancel_each_others_runs(new_app, postgres, model):
    shared = {"GROUNDWIRE_DATABASE_URL": postgres.new_database(), "GROUNDWIRE_CONCURRENT_RUNS": 1}
    release = threading.Event()
    model.always = held(release, model.always)
    with new_app(GROUNDWIRE_NODE="a", **shared) as first, new_app(GROUNDWIRE_NODE="b", **shared) as second:
        run_ids = [first.submit(question=f"Question {number}") for number in range(2)]
        wait_until(lambda: len(model.requests) == 2)
        at_first, at_second = sorted(run_ids, key=lambda run_id: run_id in second.log)
        assert at_first in first.log
        assert at_second in second.log

        assert second.http.post(f"/api/runs/{at_first}/cancel").json()["status"] == "cancelled"
        wait_until(lambda: f"run={at_first} cancelled" in first.log)
        with first.http.stream("GET", f"/api/runs/{at_second}/events") as stream:
            lines = stream.iter_lines()
            assert any("Planning the research" in line for line in lines)
            release.set()
            assert any('"status":"answered"' in line for line in lines)
        assert (first.run(at_first)["status"], len(model.requests)) == ("cancelled", 4)


@pytest.mark.usefixtures("model")
def test_server_with_no_usable_disk_and_no_key_still_starts_and_fails_closed(new_app, tmp_path):
    (tmp_path / "file").touch()
    with new_app(GROUNDWIRE_DATA_DIR=tmp_path / "file" / "data") as app:
        result = app.http.post("/api/research", json={"question": "How long?"}).json()
        assert (result["status"], "not saved" in result["warnings"][0]) == ("answered", True)
        assert app.ended(app.submit(question="How long?"))["status"] == "answered"
        app.env["GROUNDWIRE_API_KEY"] = ""
        app.restart()
        assert app.http.post("/api/research", json={"question": "How long?"}).status_code == 503
        roots = set(app.folder.glob("groundwire-*"))
        app.process.terminate()
        assert app.process.wait(60) == 0
        assert len(roots - set(app.folder.glob("groundwire-*"))) == 1
        assert "Traceback" not in app.log


def test_disk_that_fills_up_during_a_run_still_gives_the_answer(new_app, model):
    release = threading.Event()
    model.always = held(release, model.always)
    with new_app() as app:
        run_id = app.submit(question="How long?")
        wait_until(lambda: model.requests)
        # From here on every write to a file fails, as on a full disk.
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (1, 1))
        release.set()
        result = app.ended(run_id)
    assert (result["status"], "not saved" in result["warnings"][0]) == ("answered", True)
    assert len(model.requests) == 3
