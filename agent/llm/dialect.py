"""Our messages into one provider's request body, and its reply back into ours."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import prompts
from agent.llm.endpoint import Endpoint
from agent.llm.leaks import parse_arguments, split_leaked_calls
from agent.llm.messages import Bill, Message, Reply, ToolCall, ToolSpec, estimate_tokens
from agent.llm.stream import text_of

_INTERRUPTED = ("length", "insufficient_system_resource", "aborted", "content_filter")
# A lone surrogate is legal in JSON but cannot be encoded, stored or printed; nor can NUL be stored.
_UNWRITABLE = re.compile("[\ud800-\udfff\0]")


def request_body(
    endpoint: Endpoint,
    messages: Sequence[Message],
    tools: Sequence[ToolSpec],
    max_tokens: int,
    *,
    native: bool,
) -> dict[str, Any]:
    provider = endpoint.provider
    thinking = endpoint.thinking and (provider.thinks_with_tools or not tools)
    if tools and not native:
        messages, tools = _calls_as_text(messages, tools), ()
    body: dict[str, Any] = {
        "model": endpoint.model,
        "messages": [_wire_message(endpoint, message) for message in messages],
        provider.max_tokens_field: max_tokens,
        **(provider.thinking_on if thinking else provider.thinking_off),
        "stream": True,
    }
    if provider.takes_stream_options:
        body["stream_options"] = {"include_usage": True}
    if provider.temperature is not None:
        body["temperature"] = provider.temperature
    if tools:
        body["tools"] = [_wire_tool(tool) for tool in tools]
    return body


def read_reply(endpoint: Endpoint, completion: Any, estimated_input: int) -> Reply:
    """Raises ValueError, LookupError, TypeError or AttributeError if this is not a completion."""
    choice = completion["choices"][0]
    raw = choice["message"]
    text, leaked = split_leaked_calls(text_of(raw.get("content") or ""))
    native = [
        ToolCall(
            id=call.get("id") or "",
            name=call["function"].get("name") or "unreadable",
            arguments=parse_arguments(call["function"].get("arguments")),
            echo=_present(call, endpoint.provider.call_echo),
        )
        for call in raw.get("tool_calls") or ()
    ]
    said = Message(
        role="assistant",
        text=_UNWRITABLE.sub("", text),
        calls=tuple(native or leaked),
        echo=_present(raw, endpoint.provider.message_echo),
    )
    bill = read_bill(endpoint, completion)
    written = estimate_tokens(json.dumps(raw, ensure_ascii=False))
    return Reply(
        message=Message.model_validate_json(
            _UNWRITABLE.sub("", json.dumps(said.model_dump(), ensure_ascii=False))
        ),
        cut_off=choice.get("finish_reason") in _INTERRUPTED,
        is_estimate=bill is None,
        **dict(bill or _priced(endpoint, estimated_input, 0, written)),
    )


def prose_in(content: str) -> str:
    """What `read_reply` would take for the text of a reply that has got this far."""
    return _UNWRITABLE.sub("", split_leaked_calls(content)[0])


def read_bill(endpoint: Endpoint, completion: Any) -> Bill | None:
    """None unless the body says, credibly, what was used."""
    try:
        usage = completion["usage"]
        input_tokens = int(usage["prompt_tokens"])
        # Gemini counts thinking in the total alone.
        output_tokens = max(
            int(usage["completion_tokens"]), int(usage.get("total_tokens") or 0) - input_tokens
        )
        details = usage.get("prompt_tokens_details") or {}
        cached = int(usage.get("prompt_cache_hit_tokens") or details.get("cached_tokens") or 0)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None
    if input_tokens <= 0 or min(output_tokens, cached) < 0:
        return None
    bill, cost = _priced(endpoint, input_tokens, min(cached, input_tokens), output_tokens), usage.get("cost")
    is_stated = isinstance(cost, int | float) and 0 <= cost < math.inf
    return bill.model_copy(update={"cost_usd": cost}) if is_stated else bill


def _priced(endpoint: Endpoint, input_tokens: int, cached: int, output_tokens: int) -> Bill:
    price = endpoint.price
    cost = price.charge(input_tokens, cached, output_tokens, datetime.now(UTC)) if price else None
    return Bill(input_tokens=input_tokens, cached_tokens=cached, output_tokens=output_tokens, cost_usd=cost)


def _present(source: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    return {name: source[name] for name in names if source.get(name)}


def _echoed(kept: Mapping[str, Any], stand_ins: Mapping[str, Any]) -> dict[str, Any]:
    return _present({**stand_ins, **kept}, stand_ins)


def _wire_message(endpoint: Endpoint, message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        wire["tool_call_id"] = message.call_id
    if message.role == "assistant":
        wire |= _echoed(message.echo, endpoint.provider.message_echo)
    if message.calls:
        wire["content"] = message.text or endpoint.provider.no_text
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
                # Of calls made side by side Gemini signs only the first, and wants them back as they were.
                **(_present if place else _echoed)(call.echo, endpoint.provider.call_echo),
            }
            for place, call in enumerate(message.calls)
        ]
    return wire


def _wire_tool(tool: ToolSpec) -> dict[str, Any]:
    parameters = {
        "type": "object",
        "properties": {name: {"type": "string"} for name in tool.arguments},
        "required": list(tool.arguments[:1]),
    }
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _calls_as_text(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> list[Message]:
    """The same conversation for a model with no native tools."""
    listing = "\n".join(f"- {tool.name}({', '.join(tool.arguments)}): {tool.description}" for tool in tools)
    turns = []
    for message in messages:
        parts = [message.text]
        if message.role == "system":
            parts.append(prompts.render("text_tools", tools=listing))
        for call in message.calls:
            written = json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)
            parts.append(f"<tool_call>{written}</tool_call>")
        turns.append(("user" if message.role == "tool" else message.role, "\n".join(parts).strip()))
    # Many chat templates insist that roles alternate.
    return [
        Message(role=role, text="\n\n".join(text for _, text in run))
        for role, run in groupby(turns, key=lambda turn: turn[0])
    ]
