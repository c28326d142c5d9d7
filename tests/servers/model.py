"""A scripted model behind an OpenAI-compatible address that enforces each provider's rules."""

import asyncio
import inspect
import itertools
import json

from aiohttp import web

from agent.llm.providers import PROVIDERS
from tests.servers.base import LoopbackServer
from tests.servers.judge import honest_judge

KEY = "model-key-0123456789"

BREAK = object()
_SENT_IN_PIECES = ("content", "tool_calls")


class Written:
    """A reply that is sent part by part. A part is text, a condition to wait for, or BREAK."""

    def __init__(self, *parts, finish_reason="stop"):
        self.parts = parts
        text = "".join(part for part in parts if isinstance(part, str))
        self.message = {"content": text, "finish_reason": finish_reason}


def calls(*made):
    """A turn of tool calls, each given as (name, arguments)."""
    return {
        "content": None,
        "tool_calls": [{"name": name, "arguments": json.dumps(args)} for name, args in made],
    }


def search(*queries):
    return calls(*(("web_search", {"query": query}) for query in queries))


def fetch(*urls):
    return calls(*(("fetch_page", {"url": url}) for url in urls))


def cut_off(text):
    return {"content": text, "finish_reason": "length"}


def refusal(status, message="refused", headers=None, **fields):
    return lambda _: web.json_response(
        {"error": {"message": message, **fields}}, status=status, headers=headers
    )


def broken_off(_):
    """A reply that was generated, but whose body ends early."""
    response = web.Response(
        body=b'{"choices": [{"mess', headers={"Content-Length": "900"}, content_type="application/json"
    )
    response.force_close()
    return response


def slow(seconds, step):
    async def later(_):
        await asyncio.sleep(seconds)
        return step

    return later


def held(release, step):
    """A step that waits until the test sets the `threading.Event`."""

    async def when_released(_):
        while not release.is_set():
            await asyncio.sleep(0.02)
        return step

    return when_released


class FakeModel(LoopbackServer):
    """Each request takes the next step of `script`, or else `always`.

    A step is text, a message from the helpers above, an HTTP response, or a function from the request's
    body to one of those. A request with no step left, or that breaks a rule, is noted in `faults`.
    The judge's requests are kept apart, and answered by the step `judge` unless that is None.
    """

    def __init__(self, provider="deepseek"):
        self.provider = provider
        self.script = []
        self.always = None
        self.requests = []
        self.judge = honest_judge
        self.judge_requests = []
        self.faults = []
        self.native_tools = True
        self._call_numbers = itertools.count()

    @property
    def env(self):
        key_name = PROVIDERS[self.provider].key_name
        chosen = {key_name: KEY} if key_name else {"LLM_PROVIDER": self.provider, "LLM_MODEL": "small"}
        return {"LLM_BASE_URL": f"{self.url}/v1", **chosen}

    def prompt(self, number=-1):
        return "\n".join(message["content"] or "" for message in self.requests[number]["messages"])

    def tools(self, number=-1):
        return [tool["function"]["name"] for tool in self.requests[number].get("tools", ())]

    async def handle(self, request):
        body = await request.json()
        if PROVIDERS[self.provider].key_name and request.headers.get("Authorization") != f"Bearer {KEY}":
            return refusal(401, f"Incorrect API key: {request.headers.get('Authorization')}")(body)
        if "tools" in body and not self.native_tools:
            return refusal(400, "registry/small does not support tools")(body)
        is_judging = self.judge and body["messages"][0]["content"].startswith("You are the fact-checker")
        (self.judge_requests if is_judging else self.requests).append(body)
        self.http_request = request
        fault = next(self._broken_rules(body, request.headers), None)
        step = self.judge if is_judging else self.script.pop(0) if self.script else self.always
        if fault or step is None:
            self.faults.append(fault or f"unexpected call: {body['messages'][-1]['content'][:200]}")
            return refusal(400, self.faults[-1])(body)
        while callable(step):
            step = step(body)
            step = await step if inspect.isawaitable(step) else step
        if isinstance(step, web.StreamResponse):
            return step
        if isinstance(step, Written):
            return await self._stream(request, body, self._completion(body, step.message), step.parts)
        completion = self._completion(body, step)
        if not body.get("stream"):
            return web.json_response(completion)
        return await self._stream(request, body, completion, [completion["choices"][0]["message"]["content"]])

    async def _stream(self, request, body, completion, parts):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)

        async def send(*chunks):
            await response.write("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode())

        def chunk(finish_reason=None, **delta):
            return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

        choice = completion["choices"][0]
        fields = {name: value for name, value in choice["message"].items() if name not in _SENT_IN_PIECES}
        await response.write(b": keep-alive\n\n")
        await send(chunk(**fields))
        for part in filter(None, parts):
            if part is BREAK:
                request.transport.abort()
                return response
            if callable(part):
                while not part():
                    await asyncio.sleep(0.02)
            else:
                await send(*(chunk(content=part[at : at + 40]) for at in range(0, len(part), 40)))
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            place = {} if self.provider == "gemini" else {"index": index}
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            await send(
                chunk(tool_calls=[call | place | {"function": {"name": name, "arguments": arguments[:5]}}]),
                chunk(tool_calls=[place | {"function": {"arguments": arguments[5:]}}]),
            )
        await send(chunk(choice["finish_reason"]))
        if self.provider == "sarvam" or body.get("stream_options", {}).get("include_usage"):
            await send({"choices": [], "usage": completion["usage"]})
        await response.write(b"data: [DONE]\n\n")
        return response

    def _completion(self, body, step):
        message = {"role": "assistant", **({"content": step} if isinstance(step, str) else step)}
        finish_reason = message.pop("finish_reason", "tool_calls" if "tool_calls" in message else "stop")
        if "tool_calls" in message:
            message["tool_calls"] = [
                {"id": f"call_{next(self._call_numbers)}", "type": "function", "function": function}
                for function in message["tool_calls"]
            ]
            if self.provider == "gemini":
                message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "sig"}}
        if self.provider == "groq" or (self.provider == "deepseek" and self._thinks(body)):
            message["reasoning_content"] = "Let me think."
        if self.provider == "openrouter":
            message["reasoning_details"] = [{"type": "reasoning.text", "text": "Let me think."}]
        usage = {
            "prompt_tokens": len(json.dumps(body, ensure_ascii=False)) // 4,
            "completion_tokens": len(str(step)) // 4 + 1,
        }
        return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], "usage": usage}

    @staticmethod
    def _thinks(body):
        return body.get("thinking", {}).get("type") != "disabled"

    def _broken_rules(self, body, headers):
        messages = body["messages"]
        said = [message for message in messages if message["role"] == "assistant"]
        made = [call for message in said for call in message.get("tool_calls", ())]
        answered = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
        rules = {
            "every tool call needs one result": [call["id"] for call in made] != answered,
            "contents must be strings": not all(
                isinstance(m["content"], str) or (self.provider == "anthropic" and "tool_calls" in m)
                for m in messages
            ),
            "only the first message may be the system's": any(m["role"] == "system" for m in messages[1:]),
            "this model takes no tool messages": bool(answered) and not self.native_tools,
        }
        rules |= {
            "deepseek": {
                "reasoning_content must be passed back": self._thinks(body)
                and "tools" in body
                and not all(message.get("reasoning_content") for message in said),
                "use max_tokens": "max_tokens" not in body,
            },
            "sarvam": {
                "Tool messages found but no tools provided": bool(answered) and "tools" not in body,
                "exceeds the subscription tier (starter): 4096": body.get("max_tokens", 0) > 4096,
                "api-subscription-key is missing": headers.get("api-subscription-key") != KEY,
                "stream_options is not a field": "stream_options" in body,
                "reasoning would use up max_tokens": "reasoning_effort" not in body,
            },
            "openai": {
                "use max_completion_tokens": "max_tokens" in body or "temperature" in body,
                "tools need reasoning_effort none": "tools" in body
                and body.get("reasoning_effort") != "none",
            },
            "groq": {
                "reasoning_content is unsupported": any("reasoning_content" in message for message in said)
            },
            "anthropic": {"text content blocks must be non-empty": any(m["content"] == "" for m in said)},
            "gemini": {
                "only the first of a turn's calls has a thought_signature": any(
                    ("extra_content" in call) != (place == 0)
                    for message in said
                    for place, call in enumerate(message.get("tool_calls", ()))
                )
            },
            "openrouter": {
                "reasoning_details must be passed back": not all(
                    "reasoning_details" in m for m in said if "tool_calls" in m
                )
            },
            "ollama": {"tool_choice is unsupported": "tool_choice" in body},
        }.get(self.provider, {})
        return (rule for rule, broken in rules.items() if broken)


def researcher(web_url, answer=None):
    """A step for `always` that needs no script: it searches, reads the bridge's page, then answers.

    It reads its place from the conversation, so it serves many runs at once and resumes after a crash.
    """
    page = f"{web_url}/bridge"
    answer = answer or f"The Karsund Bridge is 1,280 metres long ([source]({page}))."

    def step(body):
        turns = sum("tool_calls" in message for message in body["messages"])
        if len(body.get("tools", ())) < 2 or turns >= 2:
            return answer
        return fetch(page) if turns else search("Karsund Bridge length")

    return step
