"""What a provider's refusal means, and what to tell the person."""

import json
import re
from typing import Any

from agent.llm.endpoint import Endpoint
from agent.llm.messages import ModelFailure

_NO_TOOLS = re.compile(
    r"(not|n't) support (native )?(tool|function)"
    r"|(tools?|function)( use| calling)?\W{0,2} (is|are) not supported"
    r"|no endpoints found.{0,60}tool|tools param requires|tool choice requires",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|too long|too large|maximum context|too many tokens|reduce the length"
    r"|token count.{0,30}exceeds",
    re.IGNORECASE,
)
_NO_BALANCE = re.compile(r"insufficient[ _](quota|balance|credits|funds)|credit balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"invalid[ _]api[ _]key|api[ _]key[ _](not valid|invalid)|valid api key", re.IGNORECASE)


def lacks_tools(status: int, body: Any) -> bool:
    return status != 429 and _NO_TOOLS.search(str(body)) is not None


def failed_generation(body: Any) -> str | None:
    """Groq answers a malformed tool call with a 400 that holds what the model wrote."""
    error = _error(body)
    return str(error.get("failed_generation") or "") if error.get("code") == "tool_use_failed" else None


def explain(endpoint: Endpoint, status: int, body: Any) -> ModelFailure:
    name, text = endpoint.provider.name, json.dumps(body, default=str)
    if status == 402 or _NO_BALANCE.search(text):
        message = f"The {name} account has no balance left. Top it up, or choose another provider."
        return ModelFailure(cause="balance", message=message)
    # Providers quote part of a rejected key, so their words are left out.
    if status in (401, 403) or _BAD_KEY.search(text):
        return ModelFailure(cause="key", message=f"{name} rejected the API key. Check {endpoint.key_name}.")
    if status == 429:
        message = f"{name} is limiting requests (429). Wait a minute and try again."
        return ModelFailure(cause="unavailable", message=message)
    if status == 413 or _TOO_LONG.search(text):
        message = f"The prompt is too long for {endpoint.model}. Shorten the input, or use a larger model."
        return ModelFailure(cause="too_long", message=message)
    if status >= 500 or status in (408, 409):
        return ModelFailure(cause="unavailable", message=f"{name} is failing ({status}). Try again shortly.")
    said = " ".join(
        str(_error(body).get("message", "no reason given")).replace(endpoint.key, "[hidden]").split()
    )
    message = f"{name} refused the request ({status}: {said[:200]}). Check LLM_MODEL and LLM_BASE_URL."
    return ModelFailure(cause="rejected", message=message)


def _error(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}
