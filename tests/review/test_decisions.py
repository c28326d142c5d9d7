import threading
from concurrent.futures import ThreadPoolExecutor

from tests.server.ledger import database, ledger
from tests.servers.app import OTHER_API_KEY, wait_until
from tests.servers.judge import honest_judge
from tests.servers.model import held, refusal
from tests.servers.web import Page

OPENED = "The Karsund Bridge opened in 1994."
WRONG = "The bridge is 1,820 metres long."
RIGHT = "The bridge is 1,280 metres long."
LIGHTHOUSE = "Hollin Lighthouse stands 47 metres tall."
DRAFT = f"# Notes\n\n{OPENED} {WRONG}\n\n- {LIGHTHOUSE}\n- Its maintenance crew has 40 staff."
TEXTS = ("report", "texts", "claims", "flagged_claims", "revisions", "sources")


def words(result):
    return {
        each["id"]: result["texts"][each["field"]][each["start"] : each["end"]] for each in result["claims"]
    }


def test_each_decision_is_checked_keeps_the_ids_and_can_be_undone_in_any_order(desk):
    run = desk(text=DRAFT)
    first = run.result
    wrong, lighthouse, crew, opened = (run.claim(each)["id"] for each in ("1,820", "Hollin", "crew", "1994"))
    assert (first["flagged_claims"], run.claim("1,820")["suggestion"]) == ([WRONG, LIGHTHOUSE], RIGHT)

    result = run.decide(wrong, "accept")
    assert [run.claim("1,280")[name] for name in ("id", "verdict", "decision")] == [
        wrong,
        "supported",
        "accept",
    ]
    assert [(r["claim_id"], r["before"], r["after"], r["by"]) for r in result["revisions"]] == [
        (wrong, WRONG, RIGHT, "editor")
    ]
    result = run.decide(lighthouse, "dismiss", note="I <b>measured</b> it")
    assert (run.claim("Hollin")["verdict"], result["flagged_claims"]) == ("unsupported", [])
    assert "UNVERIFIED" not in result["report"]
    for format in ("md", "html"):
        exported = run.export(format).text
        assert "1 dismissed by the editor" in exported
        assert "Dismissed by the editor: I" in exported
        assert "<b>" not in exported.replace("\\<", "")

    result = run.decide(opened, "edit", text=f"{OPENED} It cost 99 million euros.")
    assert (run.claim("99 million")["id"], result["flagged_claims"]) == (
        f"{opened}.2",
        ["It cost 99 million euros."],
    )
    result = run.decide(crew, "edit", text="")
    assert result["texts"]["report"].endswith(f"- {LIGHTHOUSE}")
    assert all(words(result)[each["id"]].startswith(each["text"][:-1]) for each in result["claims"])
    assert run.problems() == []

    run.decide(f"{opened}.2", "edit", text="")
    assert run.export(view="clean").text == f"# Notes\n\n{OPENED} {RIGHT}\n\n- {LIGHTHOUSE}\n"
    for claim_id in (wrong, opened, crew, lighthouse, f"{opened}.2"):
        result = run.decide(claim_id, "undo")
    assert [result[name] for name in TEXTS] == [first[name] for name in TEXTS]
    assert result["version"] == 10
    assert result["usage"]["model_calls"] > first["usage"]["model_calls"]


def test_what_cannot_be_done_is_refused_and_changes_nothing(desk, fake_web):
    run = desk(text=f"{WRONG} {OPENED}\n\n| Crossing | Staff |\n|---|---|\n| Karsund Bridge | 45 |")
    wrong, opened, row = (run.claim(each)["id"] for each in ("1,820", "1994", "45"))
    for claim_id, action, fields, status, why in (
        ("report-99", "dismiss", {}, 404, "no such claim"),
        (wrong, "approve", {}, 422, "action"),
        (wrong, "edit", {}, 422, "needs its text"),
        (wrong, "edit", {"text": "x" * 5000}, 422, "4,000"),
        (wrong, "edit", {"text": WRONG}, 422, "changes nothing"),
        (wrong, "edit", {"text": "The bridge is long and"}, 422, "full stop"),
        (wrong, "edit", {"text": f"It is long ([a]({fake_web.url}/gone))."}, 422, "could not be read"),
        (row, "edit", {"text": "Karsund Bridge has 40"}, 422, "2 cells"),
        (wrong, "undo", {}, 422, "no decision"),
        (opened, "accept", {}, 422, "no suggestion"),
        (opened, "dismiss", {}, 422, "nothing to dismiss"),
        (wrong, "dismiss", {"version": 3}, 409, "another tab"),
        (wrong, "dismiss", {"headers": {"X-API-Key": OTHER_API_KEY}}, 404, "no such run"),
    ):
        reply = run.ask(claim_id, action, **fields)
        assert (reply.status_code, why in reply.json()["detail"]) == (status, True), reply.text
    assert run.app.run(run.result["id"]) == run.result
    run.decide(row, "edit", text="Karsund Bridge | 40")
    assert run.export(view="clean").text.endswith("| Karsund Bridge | 40 |\n")


def test_looking_again_reads_new_sources_and_a_failure_clears_no_flag(desk, model, fake_web):
    run = desk(text=f"{OPENED} {LIGHTHOUSE}")
    claim_id = run.claim("Hollin")["id"]
    fake_web.pages["/light"] = Page("Hollin Lighthouse", f"{LIGHTHOUSE} It was lit in 1871.")
    model.always = "Done."
    model.judge = refusal(400)
    assert run.ask(claim_id, "recheck").status_code == 502
    model.judge, fake_web.search_status = honest_judge, 200

    result = run.decide(claim_id, "recheck")
    url = f"{fake_web.url}/light"
    assert [run.claim("Hollin")[name] for name in ("id", "verdict", "source_url")] == [
        claim_id,
        "supported",
        url,
    ]
    assert (url in result["sources"], result["revisions"], run.problems()) == (True, [], [])
    assert run.decide(claim_id, "undo")["flagged_claims"] == [LIGHTHOUSE]
    assert (url in run.result["sources"], run.problems()) == (False, [])


def test_looking_again_keeps_the_context_and_filters_of_the_request(desk, model, fake_web):
    run = desk(text=LIGHTHOUSE, context="It is the one in Norway.", recency="year")
    fake_web.pages["/light"] = Page("Hollin Lighthouse", f"{LIGHTHOUSE} It was lit in 1871.", "2001-05-01")
    model.always, model.requests = "Done.", []
    assert run.decide(run.claim("Hollin")["id"], "recheck")["flagged_claims"] == [LIGHTHOUSE]
    assert "It is the one in Norway." in model.requests[0]["messages"][-1]["content"]


def test_a_link_in_an_edit_is_read_and_an_answers_other_texts_follow(desk, fake_web):
    run = desk("concise", question="How long?")
    fake_web.pages["/mill"] = Page("Mill", "Arden Mill grinds 12 tonnes of flour a day.")
    text = f"Arden Mill grinds 12 tonnes of flour a day ([mill]({fake_web.url}/mill)). ![x](http://x.invalid/a.png)"
    result = run.decide("report-1", "edit", text=text)
    assert (result["claims"][0]["verdict"], result["sources"]) == ("supported", [f"{fake_web.url}/mill"])
    assert result["answer"] == result["report"] == text.partition(" ![")[0]
    assert run.problems() == []


def test_an_articles_headline_and_a_framed_report_can_be_edited(desk, model, app):
    model.answer = f"{OPENED}\n\n{RIGHT}"
    article = desk("article", title="Queues", body="Long queues formed at the bridge.")
    headline = next(each for each in article.result["claims"] if each["field"] == "hindi_article")
    result = article.decide(headline["id"], "edit", text="The Karsund Bridge opened in 1899")
    assert result["hindi_article"].startswith("The Karsund Bridge opened in 1899 [")
    assert article.export(view="clean").text.startswith(
        "# The Karsund Bridge opened in 1899\n\nThe bridge is"
    )
    topic = type(article)(app, app.ended(app.submit(mode="topic", question="Bridges")))
    topic.decide(topic.claim("1994")["id"], "edit", text="Its maintenance crew has 40 staff.")
    assert (topic.claim("crew")["verdict"], topic.problems(), article.problems()) == ("supported", [], [])


def test_a_check_is_reserved_like_a_run_and_a_second_tab_is_turned_away(desk, app, model):
    run = desk(text=f"{OPENED} {WRONG} {LIGHTHOUSE}")
    wrong, before, release = run.claim("1,820")["id"], ledger(app), threading.Event()

    async def slow_judge(body):
        await held(release, None)(body)
        return honest_judge(body)

    model.judge, asked = slow_judge, len(model.judge_requests)
    with ThreadPoolExecutor() as pool:
        accepting = pool.submit(run.ask, wrong, "accept")
        wait_until(lambda: len(model.judge_requests) > asked)
        [work] = ledger(app).keys() - before.keys()
        reserved, second = ledger(app)[work], run.ask(wrong, "dismiss")
        release.set()
    assert (reserved, second.status_code, accepting.result().status_code) == ((0.25, True), 409, 200)
    assert 0 < ledger(app)[work][0] < 0.01

    with database(app) as connection:
        connection.execute("UPDATE admissions SET usd = 5 WHERE run_id = ?", [work])
    try:
        calls = len(model.judge_requests)
        assert [run.ask(wrong, action, text=WRONG).status_code for action in ("edit", "recheck", "undo")] == [
            429,
            429,
            200,
        ]
        assert len(model.judge_requests) == calls
    finally:
        with database(app) as connection:
            connection.execute("DELETE FROM admissions WHERE run_id = ?", [work])


def test_decisions_and_links_survive_a_restart_and_never_reach_the_cache(desk, app):
    run = desk("research", question="How long is it?", context="Shared")
    first = run.result
    run.decide("report-1", "edit", text="Its maintenance crew has 40 staff.")
    link = app.http.post(f"{run.path}/share").json()["url"]
    app.restart()
    assert app.run(first["id"]) == run.result
    assert "maintenance crew" in app.http.get(link).text
    assert [each["id"] for each in app.http.get("/api/runs?q=maintenance&limit=1").json()["runs"]] == [
        first["id"]
    ]
    body = {"question": "How long is it?", "context": "Shared"}
    again = app.http.post("/api/research", json=body, headers={"X-API-Key": OTHER_API_KEY}).json()
    assert (bool(again["cached_at"]), again["report"], again["version"]) == (True, first["report"], 0)
