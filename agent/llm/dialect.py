"""Our messages into one provider's request body, and its reply back into ours."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import prompts
from agent.llm.endpoint import Endpoint
from agent.llm.leaks import parse_arguments, split_leaked_calls
from agent.llm.messages import Message, Reply, ToolCall, ToolSpec, estimate_tokens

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
    }
    if provider.temperature is not None:
        body["temperature"] = provider.temperature
    if tools:
        body["tools"] = [_wire_tool(tool) for tool in tools]
    return body


def read_reply(endpoint: Endpoint, completion: Any, estimated_input: int) -> Reply:
    """Raises ValueError, LookupError, TypeError or AttributeError if this is not a completion."""
    choice = completion["choices"][0]
    raw = choice["message"]
    content = raw.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    text, leaked = split_leaked_calls(content)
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
    usage = completion.get("usage") or {}
    input_tokens = int(usage.get("prompt_tokens") or estimated_input)
    output_tokens = int(
        usage.get("completion_tokens") or estimate_tokens(json.dumps(raw, ensure_ascii=False))
    )
    cached = usage.get("prompt_cache_hit_tokens") or (usage.get("prompt_tokens_details") or {}).get(
        "cached_tokens"
    )
    cached = min(int(cached or 0), input_tokens)
    cost = usage.get("cost")
    if not isinstance(cost, int | float):
        price = endpoint.price
        cost = price.charge(input_tokens, cached, output_tokens, datetime.now(UTC)) if price else None
    return Reply(
        message=Message.model_validate_json(
            _UNWRITABLE.sub("", json.dumps(said.model_dump(), ensure_ascii=False))
        ),
        cut_off=choice.get("finish_reason") in _INTERRUPTED,
        input_tokens=input_tokens,
        cached_tokens=cached,
        output_tokens=output_tokens,
        cost_usd=cost,
    )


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
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
                **_echoed(call.echo, endpoint.provider.call_echo),
            }
            for call in message.calls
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
