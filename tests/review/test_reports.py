"""Decisions on a deep report, and on the values of checked data."""

import json

import pytest

from tests.servers.model import fetch
from tests.servers.reporter import Reporter
from tests.servers.web import Page

WRONG = "The Velmar Tunnel has 19 lanes"
TABLE = "| Crossing | Takes |\n|---|---|\n| The ferry | 53 minutes ({link}) |"


@pytest.fixture
def reporter(model, fake_web):
    model.always = Reporter(fake_web.url)
    return model.always


def listed(result):
    return result["report"].partition("## References")[2]


def exports_every_view(run):
    for view, format in (("checked", "html"), ("clean", "md"), ("tracked", "md"), ("tracked", "docx")):
        run.export(format, view=view)
    return run.problems() == []


def test_deep_report_is_edited_anywhere_and_its_references_follow(desk, reporter, fake_web):
    reporter.sections["Tunnel"] = ("/tunnel", f"{WRONG} ({{link}}).")
    reporter.sections["Ferry"] = ("/ferry", TABLE)
    reporter.sections["The toll is 730 euros"] = ("/bridge", "Building it cost 25 million euros ({link}).")
    run = desk("deep", question="How can the strait be crossed?")
    first = run.result
    tunnel, row, title, summary = (run.claim(each)["id"] for each in (WRONG, "53", "730", "1,280"))
    assert len(first["flagged_claims"]) == 3

    fake_web.pages["/mill"] = Page("Arden Mill", "Arden Mill grinds 12 tonnes of flour a day.")
    run.decide(tunnel, "edit", text=f"Arden Mill grinds 12 tonnes of flour a day ({reporter.link('/mill')}).")
    assert f"[Arden Mill]({fake_web.url}/mill)" in listed(run.result)
    assert f"{fake_web.url}/tunnel" not in run.result["report"] + str(run.result["sources"])
    run.decide(title, "edit", text="Its cost")
    run.decide(row, "dismiss", note="I timed it")
    result = run.decide(summary, "edit", text="")
    assert ("\n## Its cost\n" in result["report"], result["flagged_claims"]) == (True, [])
    assert "Unverified, but dismissed by the editor" in run.export("csv").text.replace(
        "Contradicted", "Unverified"
    )
    assert exports_every_view(run)

    for claim_id in (title, summary, tunnel, row):
        result = run.decide(claim_id, "undo")
    assert [result[name] for name in ("report", "claims", "sources")] == [
        first[name] for name in ("report", "claims", "sources")
    ]


def test_flagged_value_can_be_dismissed_but_stays_null_and_is_never_reworded(desk, model, fake_web):
    model.script += [
        fetch(f"{fake_web.url}/bridge"),
        f"The Karsund Bridge opened in 1994 ([source]({fake_web.url}/bridge)).",
        json.dumps({"bridge_opened": 1994, "toll": 77.5}),
    ]
    run = desk("research", question="When did it open?", output_schema={"type": "object"})
    first, toll = run.result, run.claim("77.5")["id"]
    for action, text, why in (("edit", "", "value"), ("edit", "9", "value"), ("recheck", None, "value")):
        reply = run.ask(toll, action, text=text)
        assert (reply.status_code, why in reply.json()["detail"]) == (422, True)
    assert run.ask(toll, "accept").status_code == 422

    run.decide("report-1", "edit", text="Its maintenance crew has 40 staff.")
    result = run.decide(toll, "dismiss", note="I paid it")
    assert (result["data"], result["flagged_claims"]) == ({"bridge_opened": 1994, "toll": None}, [])
    assert [run.claim("77.5")[name] for name in ("id", "path", "dismissed")] == [toll, "/toll", "I paid it"]
    assert exports_every_view(run)
    assert run.decide(toll, "undo")["claims"][1:] == first["claims"][1:]
