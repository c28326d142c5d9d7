from datetime import UTC, datetime, timedelta

from tests.servers.model import calls, researcher
from tools.types import Document


def hours_ago(hours):
    return {"created_at": datetime.now(UTC) - timedelta(hours=hours)}


async def test_repeated_question_costs_nothing_whatever_its_limits(ask, model, fake_web):
    model.always = researcher(fake_web.url)
    first = await ask()
    again = await ask(deadline_s=30, max_cost_usd=0.1, provider="deepseek")
    assert (again.report, again.claims, again.cached_at) == (first.report, first.claims, first.created_at)
    assert (again.usage.cost_usd, again.usage.model_calls, len(model.requests)) == (0, 0, 3)
    assert again.id != first.id
    assert ask.record.evidence.documents


async def test_whatever_could_change_the_answer_misses_the_cache(ask, model, fake_web):
    model.always = researcher(fake_web.url)
    await ask()
    for change in (
        {"fresh": True},
        {"mode": "quick"},
        {"context": "for children"},
        {"exclude_domains": ["example.org"]},
        {"LLM_MODEL": "deepseek-v4-pro"},
    ):
        assert (await ask(**change)).cached_at is None, change


async def test_answers_expire_and_news_expires_sooner(ask, model, fake_web):
    model.always = researcher(fake_web.url)
    await ask("old", job=hours_ago(25))
    await ask("recent", job=hours_ago(2))
    model.script = [calls(("news_search", {"query": "Karsund Bridge"})), "The Karsund Bridge opened in 1994."]
    await ask("news", job=hours_ago(2))
    served = [(await ask(question)).cached_at is not None for question in ("old", "recent", "news")]
    assert served == [False, True, False]


async def test_run_on_someones_documents_is_served_to_nobody_else(ask, model, fake_web):
    model.always = researcher(fake_web.url)
    documents = (Document(url="doc://memo", text="A private memo.", fetched_at=datetime.now(UTC)),)
    results = [await ask(job={"documents": documents, "owner": owner}) for owner in "aba"]
    assert [result.cached_at is not None for result in results] == [False, False, True]
    assert (await ask()).cached_at is None


async def test_answer_that_a_limit_cut_short_is_served_only_under_the_same_limits(ask, model, fake_web):
    model.always = researcher(fake_web.url)
    served = [(await ask(max_tool_calls=calls)).cached_at is not None for calls in (2, 2, 24, 24, 3)]
    assert served == [False, True, False, True, True]
