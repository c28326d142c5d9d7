"""Deploys, dead nodes and outages."""

import signal
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server.ledger import PUBLIC, WORST_CALL, database, ledger
from tests.servers.app import groundwire, wait_until
from tests.servers.model import held
from tests.servers.postgres import Postgres

# The real server, but quicker to take a silent node for dead.
IMPATIENT = [
    *(sys.executable, "-c"),
    "from agent.jobs import takeover; takeover.BEAT_SECONDS, takeover.SILENT_SECONDS = 0.2, 4;"
    "from agent.frontends.cli.main import main; main()",
    "serve",
]


def test_sigterm_pauses_every_run_and_tells_a_waiting_caller_where_to_collect(new_app, model):
    signalled, restarted, research = threading.Event(), threading.Event(), model.always
    model.always = lambda body: held(restarted if "hangs" in str(body) else signalled, research)
    with new_app(**PUBLIC, GROUNDWIRE_DAILY_CAP_USD=50) as app, ThreadPoolExecutor() as pool:
        run_ids = [app.submit(question=f"Question {number}") for number in range(10)]
        waiting = pool.submit(app.http.post, "/api/research", json={"question": "It hangs"})
        wait_until(lambda: len(model.requests) == 11)

        second = groundwire("serve", "--port", 0, env=app.env, cwd=app.folder)
        assert (second.returncode, "Another Groundwire server is using" in second.stderr) == (2, True)

        app.process.terminate()
        reply = waiting.result()
        signalled.set()
        assert app.process.wait(60) == 0
        hung = reply.json()["id"]
        assert (reply.status_code, reply.headers["Location"]) == (503, f"/api/runs/{hung}")
        assert len(model.requests) == 11

        restarted.set()
        app.start()
        results = {run_id: app.ended(run_id) for run_id in [*run_ids, hung]}
        charged = ledger(app)
    assert {result["status"] for result in results.values()} == {"answered"}
    # Replies that arrived while it was stopping were kept. The one that never came is paid for twice.
    assert len(model.requests) == 3 * 11 + 1
    assert WORST_CALL[0] < charged[hung][0] - charged[run_ids[0]][0] < WORST_CALL[1]
    assert charged[hung][0] == pytest.approx(results[hung]["usage"]["cost_usd"])
    assert "Traceback" not in app.log


def test_silent_nodes_runs_are_taken_over_or_cancelled_and_never_paid_for_on_both(new_app, postgres, model):
    """The node is frozen, not killed, so that it comes back believing that the runs are still its own."""
    shared = {**PUBLIC, "GROUNDWIRE_DATABASE_URL": postgres.new_database()}
    release, research = threading.Event(), model.always
    model.always = held(release, research)
    first, second = new_app(GROUNDWIRE_NODE="a", **shared), new_app(GROUNDWIRE_NODE="b", **shared)
    first.command = second.command = IMPATIENT
    with first:
        kept, cancelled = first.submit(question="Kept"), first.submit(question="Cancelled")
        wait_until(lambda: len(model.requests) == 2)
        with second:
            first.process.send_signal(signal.SIGSTOP)
            model.always = research
            assert second.http.post(f"/api/runs/{cancelled}/cancel").json()["status"] == "cancelled"
            assert WORST_CALL[0] < ledger(second)[cancelled][0] < WORST_CALL[1]
            result = second.ended(kept)
            assert (result["status"], "node=a is gone" in second.log) == ("answered", True)

            first.process.send_signal(signal.SIGCONT)
            release.set()
            wait_until(lambda: "no longer owned" in first.log)
            assert first.run(kept) == result
            assert ledger(second)[kept][0] == pytest.approx(result["usage"]["cost_usd"])
    asked = Counter(body["messages"][1]["content"] for body in model.requests)
    assert asked == {"Kept": 1 + 3, "Cancelled": 1}


def test_server_and_its_answers_outlast_the_database(new_app, postgres, model):
    release, research = threading.Event(), model.always
    model.always = lambda body: held(release, research) if len(body["messages"]) > 4 else research

    def saved(run_id):
        with database(app) as connection:
            query = (
                "SELECT 1 FROM runs WHERE id = %s AND status = 'answered' AND result NOT LIKE '%%not saved%%'"
            )
            return connection.execute(query, [run_id]).fetchall()

    with Postgres() as own:
        app = new_app(GROUNDWIRE_DATABASE_URL=own.new_database())
        own.stop()
        with app:
            own.start()
            wait_until(lambda: "joined the queue" in app.log, 60)

            # Down as the last reply arrives.
            run_id = app.submit(question="How long?")
            wait_until(lambda: len(model.requests) == 3)
            own.stop()
            release.set()
            wait_until(lambda: "Database connection failed" in app.log)
            own.start()
            wait_until(lambda: saved(run_id), 60)

            # Failing only as the result is written.
            with database(app) as connection:
                connection.execute("ALTER TABLE run_terms RENAME TO away")
                result = app.ended(run_id := app.submit(question="How wide?"))
                assert (result["status"], "not saved yet" in result["warnings"][-1]) == ("answered", True)
                connection.execute("ALTER TABLE away RENAME TO run_terms")
            wait_until(lambda: saved(run_id))
    assert len(model.requests) == 6
