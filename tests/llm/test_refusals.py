"""What real providers refuse, in their own words, and what each refusal may cost."""

import json

import pytest
from aiohttp import web

from agent.llm import errors
from agent.llm.dialect import read_bill
from agent.llm.endpoint import endpoint_for
from agent.settings import load_settings
from tests.servers.model import fetch, refusal, researcher, search
from tests.servers.web import Page

ANSWER = "The Karsund Bridge is 1,280 metres long."
GEMINI = endpoint_for(load_settings({"GEMINI_API_KEY": "gemini-key"}))


@pytest.mark.parametrize(
    ("model", "field", "words"),
    [
        ("openrouter", "reasoning", "Reasoning is mandatory for this endpoint and cannot be disabled."),
        ("ollama", "reasoning_effort", "Unsupported value: 'reasoning_effort' does not support 'none'."),
        ("ollama", "reasoning_effort", "Unrecognized request argument supplied: reasoning_effort"),
        ("deepseek", "temperature", "`temperature` is deprecated for this model."),
        ("custom", "max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ],
    indirect=["model"],
)
async def test_refused_parameter_is_left_out_from_then_on(ask, model, fake_web, field, words):
    model.always = lambda body: refusal(400, words) if field in body else researcher(fake_web.url)
    result = await ask(LLM_CONTEXT_TOKENS=64_000)
    assert (result.status, result.warnings) == ("answered", [])
    assert [field in body for body in model.requests] == [True, False, False, False]
    if field == "reasoning":
        assert model.requests[-1]["max_tokens"] > model.requests[0]["max_tokens"]


@pytest.mark.parametrize("model", ["groq"], indirect=True)
async def test_plan_that_counts_prompt_and_max_tokens_gets_requests_that_fit(ask, model, fake_web):
    def free_tier(body):
        asked = len(json.dumps(body)) // 4 + body["max_tokens"]
        words = f"Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested {asked}"
        return refusal(413, words, code="rate_limit_exceeded") if asked > 8000 else steps.pop(0)

    text = "\n\n".join(f"Span {n} of the Karsund Bridge is {n + 40} metres long." for n in range(300))
    fake_web.pages |= {f"/p{n}": Page(f"Page {n}", f"{ANSWER}\n\n{text}") for n in range(8)}
    steps, model.always = [fetch(*(f"{fake_web.url}/p{n}" for n in range(8))), ANSWER], free_tier
    assert (await ask()).status == "answered"
    assert [body["max_tokens"] for body in model.requests] == [4096, 4096, 2000]

    assert "8,000 tokens a minute" in (await ask(mode="article", text="A long story. " * 4000)).report


async def test_limit_on_max_tokens_is_taken_from_the_refusal(ask, model, fake_web):
    too_many = refusal(400, "Invalid max_tokens value 4096, the valid range of max_tokens is [1, 2048]")
    model.always = lambda body: too_many if body["max_tokens"] > 2048 else researcher(fake_web.url)
    assert (await ask()).status == "answered"
    assert [body["max_tokens"] for body in model.requests] == [4096, 2048, 2048, 2048]


async def test_page_that_trips_a_content_filter_costs_only_that_page(ask, model, fake_web):
    def filtered(body):
        if "forbidden" in json.dumps(body):
            return refusal(400, "Content Exists Risk")
        return steps.pop(0) if "tools" in body else "Yes"

    fake_web.pages["/news"] = Page("A forbidden headline", "The Karsund Bridge saw a forbidden protest.")
    steps, model.always = [fetch(f"{fake_web.url}/news", f"{fake_web.url}/bridge"), ANSWER], filtered
    result = await ask()
    assert (result.status, "1,280 metres" in model.prompt()) == ("answered", True)
    [warning] = result.warnings
    assert f"content filter refused text from {fake_web.url}/news" in warning

    result = await ask("A forbidden question?")
    assert (result.status, result.stop_reason) == ("failed", "model_content")
    assert "content filter" in result.report


@pytest.mark.parametrize("model", ["groq"], indirect=True)
async def test_output_that_the_host_could_not_parse_is_asked_for_again(ask, model):
    model.script = [
        search("Karsund Bridge"),
        refusal(400, "Parsing failed", code="output_parse_failed"),
        ANSWER,
    ]
    assert (await ask()).status == "answered"


@pytest.mark.parametrize("model", ["gemini", "anthropic", "huggingface"], indirect=True)
async def test_calls_made_side_by_side_go_back_as_the_provider_wants_them(ask, model):
    model.script = [search("Karsund Bridge", "Karsund Bridge length"), ANSWER]
    assert (await ask()).status == "answered"


def test_thinking_that_gemini_counts_only_in_the_total_is_paid_for():
    bill = read_bill(GEMINI, {"usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 1120}})
    assert (bill.output_tokens, bill.cost_usd) == (1020, pytest.approx(GEMINI.price.worst_case(100, 1020)))


@pytest.mark.parametrize("model", ["gemini"], indirect=True)
async def test_wait_that_gemini_gives_in_the_body_is_honoured(ask, model):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "59s"}]
    body = [{"error": {"code": 429, "message": "You exceeded your current quota.", "details": details}}]
    assert errors.explain(GEMINI, 429, body, 4096).wait_seconds == 59
    model.script = [lambda _: web.json_response(body, status=429)]
    assert (await ask(deadline_s=50)).stop_reason == "model_unavailable"


@pytest.mark.parametrize(
    ("status", "error", "advice"),
    [
        (400, {"message": "Model Not Exist"}, "Check LLM_MODEL"),
        (400, {"message": "No provider has it.", "code": "model_not_supported"}, "Check LLM_MODEL"),
        (404, "Not Found", "Check LLM_MODEL"),
        (400, {"message": "User location is not supported."}, "supported.). Try another model or provider"),
        (403, "This token has no permissions to call Inference Providers", "lacks the permission"),
        (403, {"message": "It requires moderation. Your input was flagged for violence"}, "content filter"),
        (429, {"details": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}, "for the day"),
        (529, {"type": "overloaded_error", "message": "Overloaded"}, "Try again shortly"),
    ],
)
def test_message_names_the_real_cause(status, error, advice):
    assert advice in errors.explain(GEMINI, status, {"error": error}, 4096).message
