"""The checker inside a run. Its rules have their own tests."""

from tests.servers.model import calls, fetch, refusal, search

SOUND = "The Karsund Bridge is 1,280 metres long."
INVENTED = "The Karsund Bridge carries 97,500 vehicles a day."


async def test_invented_figure_is_repaired_once(ask, model, fake_web):
    corrected = "The Karsund Bridge carries 42,000 vehicles a day."
    model.script = [fetch(f"{fake_web.url}/bridge"), f"{SOUND} {INVENTED}", f"{SOUND} {corrected}"]
    result = await ask()
    assert [claim.verdict for claim in result.claims] == ["supported", "supported"]
    assert "42,000" in model.prompt()
    assert model.tools() == []


async def test_what_still_fails_after_repair_is_marked(ask, model, fake_web):
    cited = f"{INVENTED[:-1]} ([report]({fake_web.url}/report-2026))."
    model.script = [fetch(f"{fake_web.url}/bridge"), f"{SOUND} {cited}", f"{SOUND}\n\n{cited}"]
    result = await ask()
    assert (result.status, result.flagged_claims) == ("answered", [INVENTED])
    assert "[UNVERIFIED:" in result.report or "[CONTRADICTED:" in result.report
    assert "report-2026" not in result.model_dump_json()


async def test_repair_that_throws_the_answer_away_is_not_used(ask, model, fake_web):
    model.script = [fetch(f"{fake_web.url}/bridge"), f"{SOUND} {INVENTED}", "Sorry about that!"]
    assert "1,280" in (await ask()).report


async def test_sound_report_spends_no_repair_turn(ask, model, fake_web):
    bridge, tunnel = f"{fake_web.url}/bridge", f"{fake_web.url}/tunnel"
    model.script = [
        fetch(bridge, tunnel),
        f"The Velmar Tunnel, at 2,560 metres ([a]({tunnel})), is twice as long "
        "as the Karsund Bridge, at 1,280 metres "
        f"([b]({bridge})).\n\nThis suggests that the tunnel is probably the harder one to maintain.",
    ]
    assert (await ask()).flagged_claims == []


async def test_page_seen_only_as_a_snippet_is_read_before_a_claim_is_flagged(ask, model, fake_web):
    answer = f"Building the Karsund Bridge cost 25 million euros ([source]({fake_web.url}/bridge))."
    model.script = [search("Karsund Bridge"), answer]
    [claim] = (await ask()).claims
    assert (claim.verdict, claim.from_snippet, fake_web.fetched) == ("supported", False, ["/bridge"])


async def test_question_calculator_and_failed_fetch_are_not_evidence(ask, model, fake_web):
    model.script = [
        calls(
            ("fetch_page", {"url": f"{fake_web.url}/bridge"}),
            ("fetch_page", {"url": f"{fake_web.url}/carries-97500-vehicles"}),
            ("calculate", {"expression": "97500 * 1"}),
        ),
        INVENTED,
        INVENTED,
    ]
    assert (await ask("Does the Karsund Bridge carry 97,500 vehicles a day?")).flagged_claims == [INVENTED]


async def test_failed_judge_leaves_the_rules_verdicts_and_a_warning(ask, model, fake_web):
    model.script = [fetch(f"{fake_web.url}/bridge"), SOUND, refusal(400, "no")]
    result = await ask(GROUNDWIRE_JUDGE="model")
    assert (result.status, result.claims[0].verdict) == ("answered", "supported")
    assert "judge did not run" in result.warnings[0]


async def test_judge_is_one_call_and_is_paid_from_the_budget(ask, model, fake_web):
    model.script = [
        fetch(f"{fake_web.url}/bridge"),
        f"{SOUND} It opened in 1994. Its crew has 40 staff.",
        "{}",
    ]
    result = await ask(GROUNDWIRE_JUDGE="model")
    assert (result.usage.model_calls, result.iterations_used, model.tools()) == (3, 2, [])
