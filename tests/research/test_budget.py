import asyncio
import itertools
import threading

import pytest

from agent.grounding.judges import local
from tests.servers.model import calls, cut_off, fetch, refusal, search, slow
from tests.servers.web import Page

ANSWER = "The Karsund Bridge is 1,280 metres long."
NO_WAIT = {"retry-after": "3600"}


def searches_for_ever():
    numbers = itertools.count()
    return lambda _: search(f"Karsund Bridge length {next(numbers)}")


def searches_until_told_to_stop():
    endless = searches_for_ever()
    return lambda body: endless(body) if len(body.get("tools", ())) > 1 else ANSWER


async def test_model_that_calls_tools_for_ever_gives_a_partial_result_from_the_evidence(ask, model):
    model.always = searches_for_ever()
    result = await ask()
    assert (result.status, result.stop_reason, result.iterations_used) == ("partial", "turn_limit", 8)
    assert len(model.requests) == 8
    assert "1,280 metres" in result.report
    assert "turn limit" in result.report


async def test_model_that_calls_tools_but_never_searches_still_leaves_extracts(ask, model):
    model.always = calls(("get_current_date", {}))
    result = await ask()
    assert (result.status, result.stop_reason) == ("partial", "repeating")
    assert "1,280 metres" in result.report


async def test_thirty_fetches_under_a_cap_of_five(ask, model, fake_web):
    fake_web.pages |= {f"/p{n}": Page(f"Page {n}", ANSWER) for n in range(30)}
    model.script = [fetch(*(f"{fake_web.url}/p{n}" for n in range(30))), ANSWER]
    result = await ask(max_tool_calls=5)
    assert (len(fake_web.fetched), result.usage.tool_calls) == (5, 5)
    assert model.prompt().count("Not run") == 25
    assert (result.status, result.stop_reason) == ("answered", "tool_call_limit")


async def test_calculate_stays_when_retrieval_is_withdrawn(ask, model, fake_web):
    model.script = [
        fetch(f"{fake_web.url}/bridge"),
        calls(("calculate", {"expression": "42000 * 365"}), ("web_search", {"query": "more"})),
        "The Karsund Bridge is 1,280 metres long and carries 42,000 vehicles a day, or 15,330,000 a year.",
    ]
    result = await ask(max_tool_calls=1)
    assert fake_web.queries == []
    # The list stays the same for the provider's cache, until the model asks for what is withdrawn.
    assert (model.tools(1), model.tools(2)) == (model.tools(0), ["calculate"])
    assert "15330000" in model.prompt()
    assert [claim.verdict for claim in result.claims] == ["derived"]


@pytest.mark.parametrize("cap", [0.012, 0.02, 0.05])
async def test_dollar_limit_is_never_passed_and_still_leaves_an_answer(ask, model, cap):
    model.always = searches_until_told_to_stop()
    prices = {
        "LLM_PRICE_INPUT": 2,
        "LLM_PRICE_OUTPUT": 3,
        "GROUNDWIRE_MAX_TURNS": 50,
        "GROUNDWIRE_MAX_TOOL_CALLS": 50,
    }
    result = await ask(max_cost_usd=cap, GROUNDWIRE_JUDGE="model", **prices)
    assert (result.status, result.stop_reason) == ("answered", "cost_limit")
    assert 0 < result.usage.cost_usd <= cap
    assert all(request["max_tokens"] * 3e-6 <= cap for request in model.requests)


async def test_token_limit_is_independent_of_dollars(ask, model):
    model.always = searches_until_told_to_stop()
    result = await ask(GROUNDWIRE_MAX_TOKENS=7000, LLM_MODEL="unpriced")
    assert (result.status, result.stop_reason, result.usage.cost_usd) == ("answered", "token_limit", None)
    assert result.usage.input_tokens + result.usage.output_tokens <= 7000


async def test_budget_too_small_for_any_call_spends_nothing_and_gives_extracts(ask, model):
    result = await ask(max_cost_usd=0)
    assert (result.status, result.stop_reason, model.requests) == ("partial", "cost_limit", [])
    assert "1,280 metres" in result.report


async def test_caller_cannot_raise_the_operators_limit(ask, model):
    model.always = searches_until_told_to_stop()
    assert (await ask(max_tool_calls=99, GROUNDWIRE_MAX_TOOL_CALLS=2)).usage.tool_calls == 2


async def test_deadline_during_the_answer_gives_extracts(ask, model):
    model.script = [search("Karsund Bridge"), slow(600, ANSWER)]
    result = await ask(deadline_s=4)
    assert (result.status, result.stop_reason) == ("partial", "time_limit")
    assert "1,280 metres" in result.report


async def test_slow_pages_do_not_use_up_the_time_to_answer(ask, model, fake_web):
    fake_web.page_delay = 600
    model.script = [search("Karsund Bridge"), fetch(f"{fake_web.url}/bridge"), ANSWER]
    result = await ask(deadline_s=5)
    assert (result.status, result.stop_reason) == ("answered", "time_limit")


async def test_prompt_rejected_as_too_long_is_shrunk_and_retried(ask, model, fake_web):
    too_long = refusal(400, "This model's maximum context length is 1000 tokens")
    model.script = [fetch(f"{fake_web.url}/bridge"), too_long, ANSWER]
    assert (await ask()).status == "answered"
    assert len(model.prompt(2)) < len(model.prompt(1))
    assert f"{fake_web.url}/bridge" in model.prompt(2)


async def test_prompts_are_sized_to_a_small_context(ask, model, fake_web):
    text = "\n\n".join(
        f"Span {n} of the Karsund Bridge is {n + 40} metres long and was repainted." for n in range(300)
    )
    fake_web.pages |= {f"/p{n}": Page(f"Page {n}", f"{ANSWER}\n\n{text}") for n in range(12)}
    model.script = [
        *(fetch(*(f"{fake_web.url}/p{n}" for n in range(t, t + 3))) for t in (0, 3, 6, 9)),
        ANSWER,
    ]
    await ask(LLM_CONTEXT_TOKENS=3000)
    assert all(
        len(model.prompt(n)) / 3 + request["max_tokens"] <= 3000 for n, request in enumerate(model.requests)
    )


async def test_one_429_on_the_final_call_is_retried(ask, model):
    model.script = [search("Karsund Bridge"), refusal(429), ANSWER]
    assert (await ask()).status == "answered"


async def test_endless_429_on_the_final_call_gives_the_best_passages(ask, model):
    model.script = [search("Karsund Bridge"), refusal(429), refusal(429, headers=NO_WAIT)]
    result = await ask()
    assert (result.status, result.stop_reason) == ("partial", "model_unavailable")
    assert "1,280 metres" in result.report
    assert "429" in result.report


async def test_cut_off_answer_gets_one_shorter_try(ask, model):
    model.script = [search("Karsund Bridge"), cut_off("The Karsund Bridge is"), ANSWER]
    assert (await ask()).status == "answered"
    assert "ran out of room" in model.prompt()


async def test_answer_cut_off_twice_is_marked_and_not_cached(ask, model):
    model.script = [search("Karsund Bridge"), cut_off(f"{ANSWER} It"), cut_off(f"{ANSWER} And")] * 2
    for _ in range(2):
        result = await ask()
        assert (result.status, result.stop_reason, result.cached_at) == ("partial", "cut_off", None)
        assert result.report.startswith("**Cut off.**")


async def test_local_judge_that_hangs_leaves_the_rules_verdicts_and_a_warning(ask, model, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(local, "load", lambda *_: release.wait(60))
    model.script = [search("Karsund Bridge"), "The length of the Karsund Bridge is 1,280 metres."]
    try:
        async with asyncio.timeout(60):
            result = await ask(deadline_s=10, GROUNDWIRE_JUDGE="nli")
    finally:
        release.set()
    assert (result.status, [claim.verdict for claim in result.claims]) == ("answered", ["weak"])
    assert any("did not rule on 1 of 1 claim. The time limit" in warning for warning in result.warnings)
