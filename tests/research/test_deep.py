import asyncio
import json
import threading

import pytest

from agent.export.audit import broken_references, recheck
from agent.jobs.admission import Caller, Refused, ticket_for
from agent.research.steps import DirectJournal, StoppableJournal
from agent.schema.job import Job
from agent.schema.outline import read_outline
from agent.schema.request import Request
from agent.settings import load_settings
from tests.servers.judge import correct
from tests.servers.model import fetch, held, refusal
from tests.servers.reporter import Reporter, place_of

QUESTION = "How can the strait be crossed?"


@pytest.fixture
def reporter(model, fake_web):
    model.always = Reporter(fake_web.url)
    return model.always


def headings(result):
    return [line for line in result.report.splitlines() if line.startswith("#")]


def is_sound(record):
    result = record.result
    spans = [(claim, result.texts["report"][claim.start : claim.end]) for claim in result.claims]
    assert all(span.startswith(claim.text[:12]) for claim, span in spans)
    assert broken_references(result, record.evidence) == recheck(result, record.evidence)[1] == []
    return True


async def test_report_is_planned_written_by_section_and_closed(ask, reporter, model, fake_web):
    notes = []
    result = await ask(QUESTION, mode="deep", journal=DirectJournal(notes.append))
    assert (result.status, result.warnings) == ("answered", [])
    assert headings(result) == [
        "# Crossings",
        "## Summary",
        "## Bridge",
        "## Tunnel",
        "## Ferry",
        "## References",
    ]
    assert [claim.verdict for claim in result.claims] == ["supported"] * 5
    assert result.sources == [fake_web.url + path for path in ("/bridge", "/tunnel", "/ferry")]
    assert result.usage.model_calls == len(model.requests) + len(model.judge_requests)
    assert result.usage.tool_calls == 6
    tunnel = [
        note.activity for note in notes if note.activity.kind == "section" and note.activity.number == 2
    ]
    assert [each.state for each in tunnel] == ["waiting", "working", "done"]
    assert tunnel[-1].markdown.startswith("The Velmar Tunnel opened in 2008")
    assert {note.section for note in notes if note.stage == "searching"} == {1, 2, 3}
    assert is_sound(ask.record)


async def test_sections_work_at_once_and_a_page_is_fetched_once_for_all(ask, reporter, fake_web):
    everyone = asyncio.Barrier(3)

    async def together(_):
        await everyone.wait()
        return fetch(f"{fake_web.url}/bridge")

    titles = ["Costs in 2030 and after", "Its length", "Its age"]
    reporter.sections = dict.fromkeys(titles, reporter.sections["Bridge"])
    reporter.steps = {(title, 1): together for title in titles}
    result = await ask(QUESTION, mode="deep", outline=titles, fresh=True)
    assert fake_web.fetched == ["/bridge"]
    assert "plan" not in reporter.asked
    assert headings(result)[2:5] == [f"## {title}" for title in titles]
    assert result.report.count("opened in 1994") == 1
    assert {each.reason for each in result.revisions} == {"section 1 says this already"}
    assert is_sound(ask.record)


async def test_invention_in_a_title_a_section_or_the_summary_reaches_no_reader_unmarked(ask, reporter):
    title, notes = "The tunnel cost 730 million euros", []
    reporter.sections[title] = ("/tunnel", "The Velmar Tunnel has 19 lanes ([x](https://invented.example/)).")
    reporter.steps["closing"] = "The ferry carries 8,800 cars.\n\n**Gaps**\n- I could not find the toll."
    result = await ask(QUESTION, mode="deep", journal=DirectJournal(notes.append))
    assert [text.split()[-2] for text in result.flagged_claims] == ["8,800", "million", "19"]
    assert "## What could not be found\n\n- I could not find the toll." in result.report
    [early] = [note.activity.markdown for note in notes if note.text == f"Section 4, done: {title}"]
    assert "[UNVERIFIED" in early or "[CONTRADICTED" in early
    assert "invented.example" not in early + result.report
    assert is_sound(ask.record)


async def test_repair_in_a_later_section_points_at_its_own_claim(ask, reporter):
    right = f"The Velmar Tunnel opened in 2008 ({reporter.link('/tunnel')})."
    reporter.sections["Tunnel"] = ("/tunnel", right.replace("2008", "2003"))
    reporter.steps["repair"] = correct(right)
    result = await ask(QUESTION, mode="deep")
    [revision] = result.revisions
    assert [claim.text for claim in result.claims if claim.id == revision.claim_id] == [
        "The Velmar Tunnel opened in 2008."
    ]


async def test_second_round_fills_a_gap_and_cuts_only_true_repeats(ask, reporter, fake_web):
    reporter.sections["Ferry"] = (
        "/bridge",
        "In 1994 the Karsund Bridge opened ({link}). "
        "Building the Karsund Bridge cost 25 million euros ({link}).",
    )
    reporter.sections["Tunnel again"] = ("/tunnel", "The Velmar Tunnel employs 400 staff ({link}).")
    repeats = [{"cut": "3-1", "keep": "1-1"}, {"cut": "3-2", "keep": "1-1"}, {"cut": "9-9", "keep": []}]
    reporter.steps["review"] = json.dumps(
        {"research": [{"section": 2, "question": "Staff?"}], "repeats": repeats}
    )
    result = await ask(QUESTION, mode="deep")
    assert "employs 400 staff" in result.report.partition("## Tunnel")[2].partition("## Ferry")[0]
    assert "## Ferry\n\nBuilding the Karsund Bridge cost 25 million" in result.report
    assert fake_web.fetched.count("/tunnel") == 1
    assert is_sound(ask.record)


async def test_repeat_stays_if_the_next_sentence_leans_on_it(ask, reporter):
    leaning = "The Karsund Bridge opened in 1994 ({link}). It is 1,280 metres long ({link})."
    reporter.sections["Ferry"] = ("/bridge", leaning)
    result = await ask(QUESTION, mode="deep", outline=["Bridge", "Ferry"])
    assert "## Ferry\n\nThe Karsund Bridge opened" in result.report


async def test_failed_and_empty_sections_are_named_and_the_rest_is_kept(ask, reporter):
    reporter.steps = {("Tunnel", 1): refusal(400, "no"), ("Ferry", 2): "NOT_FOUND"}
    result = await ask(QUESTION, mode="deep")
    assert (result.status, result.stop_reason) == ("partial", "model_rejected")
    assert "Not finished: “Tunnel”" in result.report
    assert "I could not find anything on “Ferry”" in result.report
    assert "opened in 1994" in result.report
    assert is_sound(ask.record)


async def test_stop_gives_the_finished_sections_and_counts_what_the_others_used(ask, reporter):
    def stop_after_two(note):
        done.extend([note] * (", done" in note.text))
        if len(done) == 2:
            journal.stop.cancel()

    done, journal, release = [], StoppableJournal(stop_after_two), threading.Event()
    reporter.steps["Tunnel", 2] = held(release, "")
    result = await ask(QUESTION, mode="deep", journal=journal)
    release.set()
    assert result.status == "cancelled"
    assert headings(result)[1:] == ["## Bridge", "## Ferry", "## References"]
    assert "Not finished: “Tunnel”" in result.report
    assert result.usage.tool_calls == 6


@pytest.mark.parametrize(
    ("limit", "reason"), [({"max_tool_calls": 5}, "tool_call_limit"), ({"max_cost_usd": 0.012}, "cost_limit")]
)
async def test_limit_holds_for_the_whole_and_buys_fewer_sections(ask, reporter, limit, reason):
    result = await ask(QUESTION, mode="deep", LLM_PRICE_INPUT=0.25, LLM_PRICE_OUTPUT=0.5, **limit)
    assert (result.status, result.stop_reason) == ("partial", reason)
    assert "## Bridge" in result.report
    assert "“Ferry”" in result.report.partition("## Summary")[0]
    assert result.usage.tool_calls <= limit.get("max_tool_calls", 150)
    assert result.usage.cost_usd <= limit.get("max_cost_usd", 2)


async def test_follow_up_extends_one_section_and_researches_no_other(ask, reporter):
    first = await ask(QUESTION, mode="deep")
    plan = [
        {"title": "Bridge", "action": "keep"},
        {"title": "Tunnel", "action": "extend"},
        {"title": "Ferry", "action": "keep"},
    ]
    reporter.sections["Tunnel again"] = ("/tunnel", "The Velmar Tunnel employs 400 staff ({link}).")
    reporter.steps["plan"], reporter.asked = json.dumps({"sections": plan}), []
    result = await ask("Say more of the tunnel", mode="deep", job={"follows": first.id})
    assert {place[0] for place in reporter.asked if isinstance(place, tuple)} == {"Tunnel again"}
    assert {claim.text for claim in result.claims} == {
        *(claim.text for claim in first.claims),
        "The Velmar Tunnel employs 400 staff.",
    }
    assert is_sound(ask.record)


async def test_follow_up_redoes_one_section_and_the_rest_keeps_its_words_and_flags(ask, reporter, model):
    title = "The ferry cost 730 million euros"
    reporter.sections[title] = reporter.sections.pop("Ferry")
    reporter.steps["closing"] = f"{reporter.usual('closing')}\n\n## Gaps\n- I could not find the toll."
    first = await ask(QUESTION, mode="deep")
    plan = [{"title": "Bridge", "action": "keep"}, "Tunnel", {"title": title, "action": "keep"}]
    repeat = reporter.sections[title][1].format(link=reporter.link("/ferry"))
    reporter.sections["Tunnel"] = ("/tunnel", f"The Velmar Tunnel employs 400 staff ({{link}}). {repeat}")
    reporter.steps["plan"], reporter.asked, model.requests = json.dumps({"sections": plan}), [], []
    result = await ask("Redo the second section", mode="deep", job={"follows": first.id})
    assert {place[0] for place in reporter.asked if isinstance(place, tuple)} == {"Tunnel"}
    assert [claim.text for claim in result.claims] == [
        claim.text.replace("opened in 2008", "employs 400 staff") for claim in first.claims
    ]
    assert result.flagged_claims == first.flagged_claims == [title]
    told = {place_of(body): body["messages"][1]["content"] for body in model.requests}
    assert all(
        words in told["Tunnel", 0] for words in (QUESTION, "Your text replaces it", "opened in 2008 ([")
    )
    assert all(words in told["closing"] for words in (QUESTION, "could not find the toll"))
    assert is_sound(ask.record)


async def test_short_section_is_named_to_the_editor_and_may_make_up_its_length(ask, reporter, model):
    reporter.sections["Tunnel again"] = ("/tunnel", "The Velmar Tunnel employs 400 staff ({link}).")
    reporter.steps["review"] = json.dumps({"research": [{"section": 2, "question": "Staff?"}]})
    await ask(QUESTION, mode="deep", outline=["Bridge", "Tunnel"], words=2000)
    told = {place_of(body): body["messages"][1]["content"] for body in model.requests}
    assert "Tunnel (6 words, of 850 asked for)" in told["review"]
    assert "Write 840 words" in told["Tunnel again", 0]


async def test_without_a_model_search_or_a_plan_it_says_why(ask, reporter, fake_web):
    assert "needs a model" in (await ask(mode="deep", provider="none")).report
    fake_web.search_status = 500
    reporter.steps = {("Bridge", 1): "NOT_FOUND", "plan": "I would rather not."}
    assert (await ask(mode="deep", outline=["Bridge"])).status == "search_unavailable"
    unplanned = await ask("Bridge", mode="deep")
    assert "gave no outline" in unplanned.warnings[0]


@pytest.mark.parametrize(
    "typed",
    [
        "Costs\n  Who pays?\nRisks",
        "\ufeff## Costs\r\n\r\n- Who pays?\r\n## Risks\r\n",
        "- Costs\n\t- Who pays?\n- Risks",
        "1. Costs\n   * Who pays?\n2) Risks",
    ],
)
def test_outline_is_read_as_people_type_it(typed):
    assert read_outline(typed) == [
        {"title": "Costs", "questions": ["Who pays?"]},
        {"title": "Risks", "questions": []},
    ]


def test_public_server_keeps_deep_reports_from_visitors_unless_it_is_opened():
    job, visitor = Job(request=Request(mode="deep", question=QUESTION)), Caller("o", "s", "visitor")
    with pytest.raises(Refused, match="login or a key"):
        ticket_for(job, visitor, load_settings({}), None, public=True)
    assert ticket_for(job, visitor, load_settings({"GROUNDWIRE_VISITOR_DEEP": "true"}), None, public=True)
