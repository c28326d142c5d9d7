import threading
from collections import Counter

from tests.servers.app import wait_until
from tests.servers.model import held
from tests.servers.reporter import Reporter


def test_sections_outlast_a_crash_and_one_can_be_redone(new_app, postgres, model, fake_web):
    model.always = reporter = Reporter(fake_web.url)
    release = threading.Event()
    reporter.steps["Tunnel", 2] = held(release, reporter.usual(("Tunnel", 2)))
    with new_app(GROUNDWIRE_DATABASE_URL=postgres.new_database()) as app:
        run_id = app.submit(mode="deep", question="How is it crossed?", outline=["Bridge", "Tunnel"])
        with app.http.stream("GET", f"/api/runs/{run_id}/events") as stream:
            assert any("Section 1, done" in line for line in stream.iter_lines())
        wait_until(lambda: ("Tunnel", 2) in reporter.asked)
        app.kill()
        release.set()
        app.start()
        first = app.ended(run_id)
        assert (first["status"], "Tunnel opened in 2008" in first["report"]) == ("answered", True)
        assert [place for place, times in Counter(reporter.asked).items() if times > 1] == [("Tunnel", 2)]

        reporter.steps, reporter.asked = {}, []
        reporter.sections["Tunnel"] = ("/tunnel", "The Velmar Tunnel employs 400 staff ({link}).")
        outline = [{"title": "Bridge", "action": "keep"}, "Tunnel"]
        asked = {"question": "Redo the tunnel", "outline": outline, "follows": run_id}
        again = app.ended(app.submit(mode="deep", **asked))
    assert [claim["text"] for claim in again["claims"]] == [
        claim["text"].replace("opened in 2008", "employs 400 staff") for claim in first["claims"]
    ]
    assert {place[0] for place in reporter.asked if isinstance(place, tuple)} == {"Tunnel"}
