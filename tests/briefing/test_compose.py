import asyncio

import pytest

from agent.briefing.latest import edition_as_run, editions
from agent.briefing.layout import to_text
from agent.briefing.repeats import Pair, Referee
from agent.research.services import open_services
from agent.research.verifier import Verifier
from agent.settings import load_settings
from tests.servers.judge import honest_judge, lines, read_prompt
from tests.servers.model import cut_off, refusal, search, slow

TRAFFIC = "The Karsund Bridge carries 42,000 vehicles a day."
MORE_TRAFFIC = "The Karsund Bridge carries 45,000 vehicles a day."
STRIKE = "Toll collectors on the Karsund Bridge began a strike over night shifts."
DEAR = {"LLM_PRICE_INPUT": "10", "LLM_PRICE_OUTPUT": "10"}


def lead(briefing):
    return to_text(briefing).partition("## What changed")[2].partition("\n## ")[0]


def new_in(briefing, topic=0):
    return [claim.text for claim in briefing.topics[topic].changes.new]


async def test_day_two_leads_with_the_one_new_item_and_cached_text_shows_its_age(brief, news, file):
    file.write_text(
        '[[topics]]\nquestion = "Velmar Tunnel"\ncache_hours = 48\n[[topics]]\nquestion = "Karsund Bridge"\n'
    )
    first = await brief(hours_ago=24)
    assert lead(first).count("First run") == 2

    reworded = "Each day, 42,000 vehicles use the Karsund Bridge."
    news.publish("Karsund", reworded, STRIKE)
    second = await brief()

    assert lead(second).strip().startswith(f"### Karsund Bridge\n\n- **New:** {STRIKE}")
    assert f"{news.web.url}/karsund/1" in lead(second)
    assert "42,000" not in lead(second)
    assert "1 repeated claim folded away" in lead(second)
    assert "cached 1 day ago" in to_text(second)
    tunnel, bridge = (topic.result.usage.cost_usd for topic in second.topics)
    assert tunnel == 0
    assert second.cost_usd == pytest.approx(bridge + second.comparison_cost_usd)
    assert bridge > 0 < second.comparison_cost_usd


@pytest.mark.parametrize("judge", ["model", "none"])
async def test_same_figure_in_another_fact_is_news(brief, news, model, judge):
    diverted = "The closure of the Karsund Bridge diverted 42,000 vehicles."

    def careful(body):
        sources, claims = read_prompt(body)
        if [each["text"] for each in sources.values()] != [TRAFFIC] or claims[0]["claim"] != diverted:
            return honest_judge(body)
        compared.append(body)
        return lines({"id": claims[0]["id"], "verdict": "unsupported", "reason": "no closure is told of"})

    compared, model.judge = [], careful
    await brief(hours_ago=24, GROUNDWIRE_JUDGE=judge)
    news.publish("Karsund", diverted)
    assert new_in(await brief(GROUNDWIRE_JUDGE=judge)) == [diverted]
    assert bool(compared) == (judge == "model")


async def test_judge_is_not_asked_about_repeats_past_the_cap(env, model):
    pairs = [Pair("Each day, 42,000 vehicles use the Karsund Bridge.", TRAFFIC)]
    async with open_services(load_settings(env)) as services:
        poor, rich = (Referee(services, Verifier.verify, left) for left in (0.0, 1.0))
        assert not await poor.confirmed(pairs, None) and not model.judge_requests
        assert "repeats may be shown as news" in poor.warnings[0]
        assert await rich.confirmed(pairs, None) == set(pairs)
    assert rich.left_usd == pytest.approx(1 - rich.spent_usd) and rich.spent_usd > 0


async def test_changed_figure_is_shown_old_and_new_with_both_sources(brief, news):
    await brief(hours_ago=2)
    news.publish("Karsund", STRIKE, MORE_TRAFFIC)
    text = lead(await brief())
    now, was = (next(line for line in text.split("\n") if label in line) for label in ("Now:", "Was:"))
    assert "Changed: 42,000 → 45,000" in text
    assert MORE_TRAFFIC in now and "/karsund/1" in now
    assert TRAFFIC in was and "/karsund/0" in was


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
async def test_cached_rerun_keeps_the_news_and_a_fresh_one_finds_none(brief, news, model, database, request):
    where = {}
    if database == "postgresql":
        where["GROUNDWIRE_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    await brief(hours_ago=24, **where)
    news.publish("Karsund", TRAFFIC, STRIKE)
    second = await brief(**where)
    calls = len(model.requests)

    again = await brief(**where)
    assert (len(model.requests), again.cost_usd) == (calls, 0)
    assert [topic.changes for topic in again.topics] == [topic.changes for topic in second.topics]
    assert new_in(again) == [STRIKE]

    fresh = await brief(fresh=True, **where)
    assert lead(fresh).count("Nothing new since") == 2
    assert fresh.topics[0].changes.since == second.topics[0].result.created_at


async def test_daily_run_that_starts_a_little_early_is_not_served_yesterdays_answer(brief, file):
    file.write_text('[[topics]]\nquestion = "Karsund Bridge"\ncache_hours = 24\n')
    await brief(hours_ago=23.9)
    assert (await brief()).topics[0].result.cached_at is None


async def test_overlapping_runs_do_not_take_each_others_news(brief, news, model):
    await brief(hours_ago=24)
    news.publish("Karsund", TRAFFIC, STRIKE)
    model.script = [slow(0.5, model.always)]
    both = await asyncio.gather(brief(fresh=True), brief(fresh=True))
    assert [new_in(each) for each in both] == [[STRIKE], [STRIKE]]


@pytest.mark.parametrize("status", ["failed", "partial"])
async def test_bad_day_loses_no_other_topic_and_spoils_no_comparison(brief, news, model, status):
    first = await brief(hours_ago=48)
    news.publish("Karsund", TRAFFIC, STRIKE)
    half = cut_off(news.answers["Karsund"])
    model.script = [refusal(402)] if status == "failed" else [search("Karsund"), half, half]
    second = await brief(hours_ago=24)
    assert [topic.result.status for topic in second.topics] == [status, "answered"]
    assert {"failed": "**Failed.**", "partial": "cut short"}[status] in lead(second)
    assert "employs 400 staff" in to_text(second)

    third = await brief()
    assert new_in(third) == [STRIKE]
    assert third.topics[0].changes.since == first.topics[0].result.created_at


async def test_flagged_claim_is_not_news_but_stays_visible(brief, news):
    await brief(hours_ago=24)
    invented = "Repairs to the Karsund Bridge will cost 310 million euros."
    news.publish("Karsund", TRAFFIC, STRIKE, written=[TRAFFIC, invented])
    second = await brief()
    assert "310" not in lead(second)
    assert "1 claim flagged" in lead(second)
    assert "[UNVERIFIED:" in to_text(second)


async def test_total_cap_holds_and_the_starved_topic_says_why(brief, file):
    topics = file.read_text() * 5
    file.write_text(f"[defaults]\ncache_hours = 0\n{topics}")
    uncapped = await brief(hours_ago=24, **DEAR)
    cap = round(uncapped.cost_usd * 0.7, 4)
    file.write_text(f"max_cost_usd = {cap}\n{file.read_text()}")
    capped = await brief(**DEAR)
    assert 0 < capped.cost_usd <= cap
    assert capped.cost_usd == pytest.approx(sum(topic.result.usage.cost_usd for topic in capped.topics))
    assert "cap left only" in to_text(capped)


async def test_call_lost_to_a_deadline_counts_against_the_cap(brief, file, model):
    file.write_text(
        'max_cost_usd = 0.2\n[[topics]]\nquestion = "Karsund Bridge"\ndeadline_s = 3\n'
        '[[topics]]\nquestion = "Velmar Tunnel"\n'
    )
    model.script = [slow(60, "too late")]
    briefing = await brief()
    assert briefing.topics[1].result.usage.model_calls == 0


async def test_unknown_price_is_said_and_uses_up_the_cap(brief, file, model):
    file.write_text("max_cost_usd = 0.5\n" + file.read_text())
    briefing = await brief(LLM_MODEL="unlisted")
    assert briefing.cost_usd is None
    assert [topic.result.status for topic in briefing.topics] == ["answered", "failed"]
    assert not any("Velmar" in model.prompt(number) for number in range(len(model.requests)))
    assert "price is unknown" in to_text(briefing)
    assert "| **unknown** |" in to_text(briefing)


async def test_each_topic_keeps_its_own_mode_sources_and_provider(brief, file):
    file.write_text(
        '[defaults]\nmode = "quick"\n[[topics]]\nquestion = "Karsund Bridge"\n'
        '[[topics]]\nquestion = "Karsund Bridge"\nmode = "ask"\ninclude_domains = ["example.org"]\n'
        '[[topics]]\nquestion = "Velmar Tunnel"\nprovider = "groq"\n'
    )
    usual, narrowed, unconfigured = (topic.result for topic in (await brief()).topics)
    assert (usual.mode, len(usual.sources)) == ("quick", 1)
    assert (narrowed.mode, narrowed.sources) == ("ask", [])
    assert (unconfigured.status, unconfigured.stop_reason) == ("failed", "not_configured")


async def test_markup_in_a_title_or_a_claim_stays_text(brief, news, file):
    file.write_text('title = "<b>x</b>"\n[[topics]]\ntitle = "![a](b) | c"\nquestion = "Karsund Bridge"\n')
    await brief(hours_ago=24)
    news.publish("Karsund", "A sign on the Karsund Bridge now reads <script>slow</script> in red.")
    text = to_text(await brief())
    assert "New:" in text
    assert not any(markup in text for markup in ("<b>", "<script", "![", ") | c"))


async def test_latest_briefing_is_shown_only_to_its_readers(brief, env, file, news):
    topics = file.read_text()
    settings = load_settings(env | {"GROUNDWIRE_BRIEFING_FILE": str(file)})
    async with open_services(settings) as services:

        async def who_sees(top):
            file.write_text(f"{top}\n{topics}")
            viewers = ("desk", "guest", None)
            return [name for name in viewers if await editions(services, name, public=True)]

        assert await editions(services, None, public=False) == {}
        await brief(hours_ago=24)
        news.publish("Karsund", STRIKE)
        await brief()
        newest, *_ = (await editions(services, None, public=False)).values()
        assert STRIKE[:-1] in (await edition_as_run(services, newest)).result.research_report
        assert await who_sees("") == []
        assert await who_sees('readers = ["desk"]') == ["desk"]
        assert await who_sees('readers = ["*"]') == ["desk", "guest", None]
        assert await who_sees('readers = ["*"') == []
