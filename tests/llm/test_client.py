from datetime import UTC, datetime

import pytest
from aiohttp import web

from agent.llm.endpoint import configured_providers, endpoint_for
from agent.llm.providers import PROVIDERS
from agent.settings import ConfigError, load_settings
from tests.servers.model import refusal, search

ANSWER = "The Karsund Bridge is 1,280 metres long."
LEAKED = '<tool_call>{"name": "search", "arguments": {"q": "Karsund Bridge"}}</tool_call>'


async def test_rejected_key_is_one_line_that_names_the_setting_and_hides_the_key(ask):
    result = await ask(DEEPSEEK_API_KEY="sk-wrong-0123456789")
    assert (result.status, result.stop_reason) == ("failed", "model_key")
    assert result.report == "deepseek rejected the API key. Check DEEPSEEK_API_KEY."


@pytest.mark.parametrize("reply", [refusal(402), refusal(429, code="insufficient_quota_error")])
async def test_empty_balance_is_not_retried(ask, model, reply):
    model.script = [reply]
    assert "Top it up" in (await ask()).report


@pytest.mark.parametrize(
    "glitch",
    [
        refusal(503),
        refusal(200, "upstream error"),
        lambda _: web.Response(text="\n\n", content_type="application/json"),
        lambda _: web.Response(text="<html>Gateway</html>", content_type="text/html"),
        "",
    ],
)
async def test_passing_glitch_is_retried(ask, model, glitch):
    model.script = [search("Karsund Bridge"), glitch, ANSWER]
    assert (await ask()).status == "answered"


async def test_200_that_is_never_a_completion_is_a_clear_error(ask, model):
    model.always = lambda _: web.json_response({"choices": None})
    result = await ask()
    assert result.status == "failed"
    assert "not a completion" in result.report


async def test_model_without_native_tools_runs_the_same_loop_as_text(ask, model, fake_web):
    model.native_tools = False
    model.script = [LEAKED, ANSWER]
    result = await ask()
    assert (result.status, fake_web.queries) == ("answered", ["Karsund Bridge"])
    assert [message["role"] for message in model.requests[1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]
    assert "fetch_page(url, focus" in model.prompt(0)


@pytest.mark.parametrize("model", ["groq"], indirect=True)
async def test_call_inside_groqs_400_is_recovered(ask, model, fake_web):
    model.script = [refusal(400, code="tool_use_failed", failed_generation=LEAKED), ANSWER]
    assert ((await ask()).status, fake_web.queries) == ("answered", ["Karsund Bridge"])


async def test_leaked_call_to_a_withdrawn_tool_is_neither_run_nor_shown(ask, model, fake_web):
    model.script = [search("Karsund Bridge length"), *[f"One more look. {LEAKED[:-14]}"] * 2]
    result = await ask(max_tool_calls=1)
    assert (result.status, len(fake_web.queries)) == ("partial", 1)
    assert "<tool_call" not in result.report


async def test_characters_that_cannot_be_stored_are_dropped(ask, model):
    model.script = [search("Karsund Bridge \ud83d"), f"{ANSWER}\ud83d\0"]
    result = await ask()
    assert (result.status, result.warnings) == ("answered", [])


def test_cached_and_off_peak_tokens_cost_less():
    price = PROVIDERS["deepseek"].prices["deepseek-flash"]
    monday_peak, sunday = datetime(2026, 12, 21, 2, tzinfo=UTC), datetime(2026, 12, 20, 2, tzinfo=UTC)
    assert price.charge(2_000_000, 1_000_000, 1_000_000, monday_peak) == pytest.approx(1.506)
    assert price.charge(2_000_000, 1_000_000, 1_000_000, sunday) == pytest.approx(0.753)


def test_offer_lapses_into_the_list_price():
    price = PROVIDERS["sarvam"].prices["sarvam-105b"]
    days = datetime(2026, 12, 31, tzinfo=UTC), datetime(2027, 1, 1, tzinfo=UTC)
    assert [price.charge(1_000_000, 0, 0, day) for day in days] == [0.106, 0.17]


def test_overrides_reach_only_the_default_provider():
    keys = {"GROQ_API_KEY": "g", "SARVAM_API_KEY": "s"}
    settings = load_settings(keys | {"LLM_API_KEY": "mine", "LLM_BASE_URL": "http://127.0.0.1:1/v1"})
    assert configured_providers(settings) == ["sarvam", "groq", "none"]
    assert endpoint_for(settings).key == "mine"
    other = endpoint_for(settings, "groq")
    assert (other.key, other.base_url) == ("g", PROVIDERS["groq"].base_url)


@pytest.mark.parametrize("name", ["openai", "ollama", "custom", "nonsense"])
def test_unconfigured_provider_is_refused(name):
    with pytest.raises(ConfigError):
        endpoint_for(load_settings({"GROQ_API_KEY": "g"}), name)
