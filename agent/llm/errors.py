"""What a provider's refusal means, and what to tell the person."""

import json
import re
from collections.abc import Mapping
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
_CONTENT = re.compile(
    r"content exists risk|content[ _](filter|policy|management policy|moderation)|data_?inspection_?failed"
    r"|inappropriate content|prohibited_content|(input|prompt) was flagged",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"model.{0,120}(not (found|exist|supported|a valid)|decommissioned)|(invalid|unknown|a valid) model"
    r"|model_not_",
    re.IGNORECASE,
)
_UNWANTED = re.compile(
    r"unsupported|(not|n't) (support|permitted|allowed|enabled)|unrecogni[sz]ed|unknown|mandatory|deprecated"
    r"|cannot be disabled|invalid|must be one of|must be verified",
    re.IGNORECASE,
)
# The request fields that a run can do without, by the words that a refusal uses for them.
_OPTIONAL = {
    "reasoning_effort": re.compile(r"reasoning[ ._]?effort|\b(reasoning|thinking)\b", re.IGNORECASE),
    "reasoning": re.compile(r"\breasoning\b", re.IGNORECASE),
    "thinking": re.compile(r"\bthinking\b", re.IGNORECASE),
    "temperature": re.compile(r"\btemperature\b", re.IGNORECASE),
    "stream_options": re.compile(r"\bstream_options\b|\binclude_usage\b", re.IGNORECASE),
    "stream": re.compile(r"\bstream(ing)?\b", re.IGNORECASE),
    "max_tokens": re.compile(r"\bmax_tokens\b.{0,100}\buse\W+max_completion_tokens\b", re.IGNORECASE),
}
_A_MINUTE = re.compile(
    r"too large.{0,300}?tokens per min.{0,30}?limit:? (\d{3,9})", re.IGNORECASE | re.DOTALL
)
_OUTPUT_LIMIT = re.compile(r"max_(completion_)?tokens|subscription tier", re.IGNORECASE)
_A_DAY = re.compile(r"per[ -]?day", re.IGNORECASE)
_WAIT = re.compile(r'(?:"retryDelay": "|retry in |try again in )(\d{1,6}(?:\.\d+)?)s', re.IGNORECASE)
# A gateway gave up on, or lost, a reply that the model may have gone on to write.
_LOST_ON_THE_WAY = (408, 502, 504, 520, 524)


def lacks_tools(status: int, body: Any) -> bool:
    return status != 429 and _NO_TOOLS.search(str(body)) is not None


def status_in(completion: Any) -> int:
    """A stream opens with status 200, so an error in the middle of one can only name its own."""
    error = _error(completion)
    named = (error.get("status_code"), error.get("code"))
    return next((status for status in named if isinstance(status, int) and 400 <= status < 600), 200)


def failed_generation(body: Any) -> str | None:
    """Groq answers a malformed tool call with a 400 that holds what the model wrote."""
    error = _error(body)
    return str(error.get("failed_generation") or "") if error.get("code") == "tool_use_failed" else None


def refused_field(status: int, body: Any, request: Mapping[str, Any]) -> str | None:
    """The optional field of the request that this refusal blames."""
    error = _error(body)
    said = f"{error.get('param') or ''} {error.get('message') or body}"
    if status not in (400, 422) or not _UNWANTED.search(said):
        return None
    return next((name for name, words in _OPTIONAL.items() if name in request and words.search(said)), None)


def explain(
    endpoint: Endpoint, status: int, body: Any, max_tokens: int, retry_after: str = ""
) -> ModelFailure:
    name, text = endpoint.provider.name, json.dumps(body, default=str)
    said = " ".join(
        str(_error(body).get("message", "no reason given")).replace(endpoint.key, "[hidden]").split()
    )
    if limit := _A_MINUTE.search(said):
        message = (
            f"Your {name} plan takes {int(limit[1]):,} tokens a minute, which is too few for this input. "
            "Shorten it, or raise the plan."
        )
        return ModelFailure(cause="too_long", message=message, most_tokens=int(limit[1]))
    most_output = _allowed_output(said, max_tokens) if status in (400, 402, 422) else None
    if status == 402 or _NO_BALANCE.search(text):
        message = f"The {name} account has no balance left. Top it up, or choose another provider."
        return ModelFailure(cause="balance", message=message, most_output=most_output)
    if status < 500 and _CONTENT.search(text):
        message = f"{name}'s content filter refused the text. Reword the request, or choose another provider."
        return ModelFailure(cause="content", message=message)
    if status == 403 and "Inference Providers" in said:
        message = (
            f"{endpoint.key_name} lacks the permission to call Inference Providers. Make one that has it."
        )
        return ModelFailure(cause="key", message=message)
    # Providers quote part of a rejected key, so their words are left out.
    if status in (401, 403) or _BAD_KEY.search(text):
        return ModelFailure(cause="key", message=f"{name} rejected the API key. Check {endpoint.key_name}.")
    in_body = _WAIT.search(text)
    wait = float(retry_after) if retry_after.isdecimal() else float(in_body[1]) if in_body else 0.0
    if status == 429 and _A_DAY.search(text):
        message = f"Your {name} plan's allowance for the day is used up. Wait, or choose another provider."
        return ModelFailure(cause="balance", message=message)
    if status == 429:
        message = f"{name} is limiting requests (429). Wait a minute and try again."
        return ModelFailure(cause="unavailable", message=message, wait_seconds=wait)
    if _error(body).get("code") == "output_parse_failed":
        message = f"{name} could not read what {endpoint.model} wrote. Try again, or use another model."
        return ModelFailure(cause="unavailable", message=message, may_be_billed=True)
    if not most_output and (status == 413 or _TOO_LONG.search(text)):
        message = f"The prompt is too long for {endpoint.model}. Shorten the input, or use a larger model."
        return ModelFailure(cause="too_long", message=message)
    if status >= 500 or status in (408, 409):
        message, lost = f"{name} is failing ({status}). Try again shortly.", status in _LOST_ON_THE_WAY
        return ModelFailure(cause="unavailable", message=message, wait_seconds=wait, may_be_billed=lost)
    is_misaddressed = status in (404, 405) or _NO_MODEL.search(text)
    advice = "Check LLM_MODEL and LLM_BASE_URL." if is_misaddressed else "Try another model or provider."
    message = f"{name} refused the request ({status}: {said[:200]}). {advice}"
    return ModelFailure(cause="rejected", message=message, most_output=most_output)


def _allowed_output(said: str, max_tokens: int) -> int | None:
    """A refusal of `max_tokens` names the most that is allowed, in words that differ with every host."""
    if not _OUTPUT_LIMIT.search(said) or "context" in said.lower():
        return None
    numbers = map(int, re.findall(r"(?<![\w.-])\d{3,6}\b", said))
    return max((number for number in numbers if number < max_tokens), default=None)


def _error(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}
