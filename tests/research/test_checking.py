"""The checker inside a run, and repair. Its rules and judges have their own tests."""

import pytest

from agent.export.bundle import verify_bundle
from agent.export.formats import export
from agent.grounding.cases import OUT_OF_TIME
from tests.servers.judge import DROP, KEEP, correct, lines, read_prompt, ruling
from tests.servers.model import calls, fetch, refusal, search, slow
from tests.servers.web import Page

SOUND = "The Karsund Bridge is 1,280 metres long."
INVENTED = "The Karsund Bridge carries 97,500 vehicles a day."
CORRECTED = "The Karsund Bridge carries 42,000 vehicles a day."


@pytest.fixture
def bridge(fake_web):
    return f"{fake_web.url}/bridge"


@pytest.fixture(autouse=True)
def every_result_makes_an_intact_bundle(ask):
    yield
    assert verify_bundle(export(ask.record.result, ask.record.evidence, "json")).problems == []


def verdicts(result):
    return [claim.verdict for claim in result.claims]


async def test_repair_patches_one_sentence_and_only_that_is_judged_again(ask, model, bridge):
    model.script = [fetch(bridge), f"{SOUND}  {INVENTED} {bridge}", correct(f"{CORRECTED} {bridge}")]
    result = await ask()
    assert (result.report, verdicts(result)) == (f"{SOUND}  {CORRECTED} {bridge}", ["supported"] * 2)
    sources, sentences = read_prompt(model.requests[-1])
    assert sources == read_prompt(model.judge_requests[0])[0] and len(sentences) == 1
    assert [line["claim"] for line in read_prompt(model.judge_requests[-1])[1]] == [CORRECTED]
    [revision] = result.revisions
    assert (revision.claim_id, revision.by) == (result.claims[1].id, "repair")
    assert (revision.before, revision.after) == (f"{INVENTED} {bridge}", f"{CORRECTED} {bridge}")
    assert "The check corrected 1 claim." in export(result, ask.record.evidence, "md").decode()


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("{bad} {good}", "{good}"),
        ("{good} {bad}", "{good}"),
        ("{good}\n\n{bad}\n\n{good}", "{good}\n\n{good}"),
        ("1. {bad}\n2. {good}", "2. {good}"),
        ("| Fact |\n|-|\n| {bad} |\n| {good} |", "| Fact |\n|-|\n| {good} |"),
    ],
)
async def test_removal_is_tidy_and_the_reader_is_told(ask, model, bridge, written, left):
    parts = {"good": f"{SOUND[:-1]} ([a]({bridge})).", "bad": f"{INVENTED[:-1]} ([a]({bridge}))."}
    model.script = [fetch(bridge), written.format(**parts), DROP]
    result = await ask()
    assert result.report == left.format(**parts)
    assert [(each.before, each.after) for each in result.revisions] == [(parts["bad"], "")]
    assert (
        "**Removed:** “The Karsund Bridge carries 97,500"
        in export(result, ask.record.evidence, "md").decode()
    )


@pytest.mark.parametrize(
    "reply",
    [
        KEEP,
        "Sorry about that!",
        refusal(400),
        correct(INVENTED.replace("97", "98")),
        correct("Its engineers took bribes."),
    ],
)
async def test_what_repair_does_not_put_right_stays_flagged(ask, model, bridge, fake_web, reply):
    model.script = [fetch(bridge), f"{SOUND} {INVENTED[:-1]} ([report]({fake_web.url}/report-2026)).", reply]
    result = await ask()
    assert (result.status, result.flagged_claims, result.revisions) == ("answered", [INVENTED], [])
    assert "[CONTRADICTED:" in result.report and "report-2026" not in result.model_dump_json()


async def test_good_patch_is_kept_beside_a_bad_one(ask, model, bridge):
    patches = lines(
        {"id": 1, "action": "correct", "text": "It has 77 towers."},
        {"id": 2, "action": "correct", "text": CORRECTED},
    )
    model.script = [fetch(bridge), f"The Karsund Bridge has 55 towers. {INVENTED} {bridge}", patches]
    result = await ask()
    assert [claim.text for claim in result.claims] == ["The Karsund Bridge has 55 towers.", CORRECTED]
    assert verdicts(result)[1] == "supported" and len(result.revisions) == len(result.flagged_claims) == 1


async def test_repair_cannot_drop_the_whole_answer(ask, model, bridge):
    model.script = [fetch(bridge), INVENTED, DROP]
    assert (await ask()).flagged_claims == [INVENTED]


async def test_draft_is_never_changed_and_its_correction_is_a_checked_suggestion(ask, model, bridge):
    draft = f"{INVENTED} {bridge}"
    for text, suggestion in (
        (f"{CORRECTED} {bridge}", f"{CORRECTED} {bridge}"),
        (f"{CORRECTED} https://fake.example/", None),
    ):
        model.script = [correct(text)]
        result = await ask("", mode="check", text=draft, fresh=True, GROUNDWIRE_SEARCH="none")
        assert (result.texts["report"], result.revisions, result.claims[0].suggestion) == (
            draft,
            [],
            suggestion,
        )


async def test_sound_report_spends_one_judge_call_and_no_repair(ask, model, bridge):
    model.script = [fetch(bridge), f"{SOUND} It opened in 1994.\n\nThis suggests that it is due for work."]
    result = await ask()
    assert verdicts(result) == ["supported", "supported", "analysis"]
    assert (result.usage.model_calls, result.iterations_used, len(model.judge_requests)) == (3, 2, 1)


async def test_page_seen_only_as_a_snippet_is_read_before_a_claim_is_flagged(ask, model, fake_web, bridge):
    model.script = [
        search("Karsund Bridge"),
        f"Building the Karsund Bridge cost 25 million euros ([source]({bridge})).",
    ]
    [claim] = (await ask()).claims
    assert (claim.verdict, claim.from_snippet, fake_web.fetched) == ("supported", False, ["/bridge"])


async def test_question_calculator_and_failed_fetch_are_not_evidence(ask, model, fake_web, bridge):
    made = calls(
        ("fetch_page", {"url": bridge}),
        ("fetch_page", {"url": f"{fake_web.url}/carries-97500-vehicles"}),
        ("calculate", {"expression": "97500 * 1"}),
    )
    model.script = [made, INVENTED, KEEP]
    assert (await ask("Does the Karsund Bridge carry 97,500 vehicles a day?")).flagged_claims == [INVENTED]


@pytest.mark.parametrize(
    "judge", ["Nonsense.", refusal(400), ruling(verdict="contradicted", quotes=["it is short"])]
)
async def test_failed_judge_confirms_nothing_and_its_run_is_not_cached(ask, model, bridge, judge):
    model.judge, model.script = judge, [fetch(bridge), SOUND] * 2
    for _ in range(2):
        result = await ask()
        assert (result.status, verdicts(result), result.cached_at) == ("answered", ["weak"], None)
        assert "judge" in result.warnings[0]


async def test_claims_that_the_deadline_keeps_from_the_judge_are_unchecked(ask, model, bridge):
    model.judge, model.script = slow(60, ""), [fetch(bridge), SOUND]
    result = await ask(deadline_s=8)
    assert verdicts(result) == ["unchecked"] and "did not rule on 1 of 1 claim" in result.warnings[0]


async def test_claims_that_the_rules_do_not_reach_in_time_are_unchecked(ask, monkeypatch, fake_web):
    monkeypatch.setattr("agent.research.finish.checking._seconds_for_rules", lambda run: -1)
    result = await ask(
        "", mode="check", text=f"{INVENTED} {fake_web.url}/bridge", provider="none", GROUNDWIRE_SEARCH="none"
    )
    assert [(claim.verdict, claim.reason) for claim in result.claims] == [("unchecked", OUT_OF_TIME)]
    assert "Time ran out" in result.warnings[0]


async def test_not_found_gives_what_was_found_and_where_to_look(ask, model, fake_web, bridge):
    written = f"NOT_FOUND\nThe Karsund Bridge opened in 1994. {INVENTED}"
    written += f"\n\nThe toll is probably given at {fake_web.url}/ferry"
    model.script = [fetch(bridge, f"{fake_web.url}/ferry"), written]
    result = await ask("What is the toll on the Karsund Bridge?")
    assert (result.status, result.sources) == ("not_found", [bridge])
    found, _, leads = result.report.partition("Where to look next")
    assert "could not find" in found and "opened in 1994" in found and "/ferry" in leads
    assert "97,500" not in result.model_dump_json() and "spelling" not in result.report


async def test_findings_may_correct_the_article_and_the_new_one_takes_the_correction(ask, model, fake_web):
    council = f"{fake_web.url}/council"
    fake_web.pages["/council"] = Page(
        "Pool", "The council has agreed on its plans. The new pool will cost £48 million."
    )
    finding = (
        f"The pool will cost £48 million ([council]({council})), not £38 million ([article](doc://original))."
    )
    right = f"The new pool will cost £48 million ([council]({council}))."
    model.script = [
        fetch(council),
        finding,
        f"New pool will open\n\n{right.replace('48', '38')}",
        correct(right),
    ]
    result = await ask(
        "", mode="write", text="The new pool will open soon. The pool will cost £38 million.", language="en"
    )
    assert (verdicts(result), result.hindi_article) == (["supported"] * 3, f"New pool will open\n\n{right}")
    assert result.revisions[0].claim_id == result.claims[2].id
