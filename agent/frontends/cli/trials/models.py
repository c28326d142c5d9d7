"""Each configured model, with a tool call and with a judge's ruling."""

import asyncio

import prompts
from agent.frontends.cli.trials.finding import Finding
from agent.grounding.rows import ClaimRow
from agent.llm.endpoint import Endpoint, configured_providers, default_provider, endpoint_for
from agent.llm.messages import Message, ModelFailure
from agent.llm.providers import NO_PROVIDER
from agent.research.budget import Budget, Limits
from agent.research.finish.extracts import ADD_A_MODEL
from agent.research.services import Services
from agent.research.tool_calls.table import WEB_SEARCH
from agent.research.verifier import Verifier
from agent.settings import ConfigError, Settings

_SECONDS = 45
_LOCAL_SECONDS = 300
# Room for a model that thinks before it calls.
_REPLY_TOKENS = 1000
# They describe the default provider alone.
_OVERRIDES = (
    *("llm_model", "llm_base_url", "llm_api_key", "finish_model"),
    *("price_input", "price_output", "context_tokens"),
)
_SOURCE = "The Karsund Bridge opened in 1994, and the council paid for it. The bridge is 1,280 metres long."
# The first is not the source's own wording, so only a judge can confirm it. The second is false.
_ROWS = [
    ClaimRow(
        id="true", claim="The Karsund Bridge, which opened in 1994, is 1,280 metres long.", evidence=[_SOURCE]
    ),
    ClaimRow(id="false", claim="The council refused to pay for the Karsund Bridge.", evidence=[_SOURCE]),
]
_REMEDIES = {
    "key": "Paste the provider's key into .env again.",
    "balance": "Add credit at the provider.",
    "rejected": "Check LLM_MODEL and LLM_BASE_URL against the provider's list of models.",
}
_UNREACHED = "Check LLM_BASE_URL, the network and the provider's status page, and try again."
_OTHER_JUDGE = "Set a stronger LLM_FINISH_MODEL, or another GROUNDWIRE_JUDGE."


async def try_models(services: Services) -> list[Finding]:
    settings = services.settings
    names = [name for name in configured_providers(settings) if name != NO_PROVIDER]
    found = [
        each for group in await asyncio.gather(*(_provider(services, n) for n in names)) for each in group
    ]
    if not names:
        found.append(Finding("model", NO_PROVIDER, "off", f"Answers are extracts. {ADD_A_MODEL}"))
    if settings.judge == "nli":
        found.append(await _ruling(services, settings, "nli", _LOCAL_SECONDS))
    elif settings.judge == "none" or not names:
        found.append(Finding("judge", "none", "off", "Only a source's own words count as supported."))
    return found


async def _provider(services: Services, name: str) -> list[Finding]:
    settings = services.settings
    if name != default_provider(settings):
        settings = settings.model_copy(update={"llm_provider": name, **dict.fromkeys(_OVERRIDES)})
    try:
        endpoint = endpoint_for(settings)
    except ConfigError as error:
        return [Finding("model", name, "fail", str(error), "Correct that setting in .env.")]
    assert endpoint
    seconds = _LOCAL_SECONDS if endpoint.is_local else _SECONDS
    called = await _tool_call(services, endpoint, seconds)
    if called.outcome == "fail" or settings.judge not in (None, "model"):
        return [called]
    return [called, await _ruling(services, settings, name, seconds)]


async def _tool_call(services: Services, endpoint: Endpoint, seconds: float) -> Finding:
    name, asked = endpoint.provider.name, [Message(role="user", text=prompts.render("doctor"))]
    reply = await services.models.complete(endpoint, asked, [WEB_SEARCH.spec], _REPLY_TOKENS, seconds)
    if not isinstance(reply, ModelFailure) and reply.message.calls:
        # Providers are strictest about how a call and its result are sent back.
        nothing = prompts.render("observations.no_results")
        calls = tuple(
            call.model_copy(update={"id": call.id or f"call0000{number}"})
            for number, call in enumerate(reply.message.calls)
        )
        asked.append(reply.message.model_copy(update={"calls": calls}))
        asked += [Message(role="tool", text=nothing, call_id=call.id) for call in calls]
        reply = await services.models.complete(endpoint, asked, [WEB_SEARCH.spec], _REPLY_TOKENS, seconds)
    if isinstance(reply, ModelFailure):
        return Finding("model", name, "fail", reply.message, _REMEDIES.get(reply.cause, _UNREACHED))
    if len(asked) == 1:
        detail = f"{endpoint.model} answers, but did not call the tool, so code will choose its searches."
        return Finding("model", name, "warn", detail, "Set LLM_MODEL to a model that can call tools.")
    if endpoint.price is None:
        detail = f"{endpoint.model} calls tools, but its price is unknown."
        return Finding(
            "model", name, "warn", detail, "Set LLM_PRICE_INPUT and LLM_PRICE_OUTPUT to cap dollars."
        )
    return Finding("model", name, "ok", f"{endpoint.model} called a tool and took its result.")


async def _ruling(services: Services, settings: Settings, name: str, seconds: float) -> Finding:
    budget = Budget(Limits(turns=2, tool_calls=0, tokens=50_000, cost_usd=0.25, seconds=seconds))
    verifier = Verifier(settings, services.models, budget)
    true, false = await verifier.verify(_ROWS)
    if verifier.warnings:
        return Finding("judge", name, "fail", " ".join(verifier.warnings), _OTHER_JUDGE)
    if false.verdict == "supported":
        return Finding("judge", name, "fail", "It confirmed a false claim.", _OTHER_JUDGE)
    if true.verdict != "supported":
        return Finding("judge", name, "fail", f"It did not confirm a true claim: {true.reason}", _OTHER_JUDGE)
    return Finding("judge", name, "ok", "It confirmed a true claim, and not a false one.")
