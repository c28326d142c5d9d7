"""One try at a model call, under a total deadline. The only importer of `openai`."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from agent.llm import errors
from agent.llm.dialect import read_bill, read_reply, request_body
from agent.llm.endpoint import Endpoint
from agent.llm.messages import Message, ModelFailure, Reply, ToolSpec, prompt_tokens
from agent.llm.stream import BrokenStream, StreamReader

if TYPE_CHECKING:
    import openai

_PATH = "/chat/completions"
_CONNECT_SECONDS = 10.0
# A connection can be used again only if its reply is read to the end.
_CLOSING_SECONDS = 0.5
_NEVER_SENT = ("ConnectError", "ConnectTimeout", "PoolTimeout", "ProxyError", "UnsupportedProtocol")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

# Told the pieces of a reply's text so far, as they arrive. Each try has a list of its own.
Listener = Callable[[Sequence[str]], None]


@dataclass(frozen=True)
class _Call:
    endpoint: Endpoint
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    max_tokens: int
    patience: float | None
    listener: Listener


class ModelClient:
    """One for each process: it keeps connections, and remembers what each model refuses."""

    def __init__(self) -> None:
        self._sdks: dict[tuple[str, str], openai.AsyncOpenAI] = {}
        self._opening = threading.Lock()
        self._without_tools: set[tuple[str, str]] = set()
        # For each address and model, the request fields that it refused, with their values.
        self._refused: dict[tuple[str, str], list[tuple[str, Any]]] = {}

    async def warm_up(self, endpoint: Endpoint) -> "openai.AsyncOpenAI":
        # Importing the SDK and loading its certificates would block the loop for about a second.
        ready = self._sdks.get((endpoint.base_url, endpoint.key))
        return ready or await asyncio.to_thread(self._open, endpoint)

    async def close(self) -> None:
        for sdk in self._sdks.values():
            await sdk.close()

    async def complete(
        self,
        endpoint: Endpoint,
        messages: Sequence[Message],
        tools: Sequence[ToolSpec],
        max_tokens: int,
        seconds: float,
        *,
        patience: float | None = None,
        listener: Listener = lambda _: None,
    ) -> Reply | ModelFailure:
        """At most one request that may be billed. Trying again is for the caller, who must pay for it.

        `patience` is how many seconds the model may go without sending anything.
        """
        call = _Call(endpoint, messages, tools, max_tokens, patience, listener)
        try:
            # The SDK's own timeout is for each read, which keep-alive bytes defeat.
            async with asyncio.timeout(seconds):
                return await self._attempt(call, self._refused.get((endpoint.base_url, endpoint.model), []))
        except TimeoutError:
            message = f"{endpoint.provider.name} did not answer before the deadline. Try again later."
            return ModelFailure(cause="deadline", message=message, may_be_billed=seconds > 0)

    async def _attempt(self, call: _Call, refused: list[tuple[str, Any]]) -> Reply | ModelFailure:
        endpoint = call.endpoint
        sdk = await self.warm_up(endpoint)
        import httpx2
        import openai

        name, model = endpoint.provider.name, (endpoint.base_url, endpoint.model)
        native = model not in self._without_tools
        body = _without(
            refused, request_body(endpoint, call.messages, call.tools, call.max_tokens, native=native)
        )
        completion: Any = None
        try:
            completion = await _post(sdk, body, call)
        except openai.APIStatusError as refusal:
            status = refusal.status_code
            if errors.failed_generation(refusal.body) is not None:
                completion = refusal.body
            elif field := errors.refused_field(status, refusal.body, body):
                return await self._attempt(call, [*refused, (field, body[field])])
            elif call.tools and native and errors.lacks_tools(status, refusal.body):
                self._without_tools.add(model)
                return await self._attempt(call, refused)
            else:
                asked = refusal.response.headers.get("retry-after", "")
                return errors.explain(endpoint, status, refusal.body, call.max_tokens, asked)
        except (openai.APIConnectionError, httpx2.RequestError, BrokenStream) as error:
            if type(error.__cause__).__name__ in _NEVER_SENT:
                message = f"Could not reach {name}. Check the network, and LLM_BASE_URL if it is set."
                return ModelFailure(cause="unavailable", message=message)
            message = f"The connection to {name} broke before its reply was complete. Try again."
            return ModelFailure(cause="unavailable", message=message, may_be_billed=True)
        except TimeoutError:
            silence = call.patience or 0.0
            message = f"{name} sent nothing for {silence:.0f} seconds. Try again, or choose another provider."
            return ModelFailure(
                cause="unavailable", message=message, may_be_billed=True, silent_seconds=silence
            )
        except _MALFORMED:
            pass  # `_outcome` reports it.
        if isinstance(outcome := _outcome(call, completion), ModelFailure):
            return outcome
        # Only now, since a refusal that named a field may have been about something else.
        if refused:
            self._refused[model] = refused
        must_think = any(field in refused for field in endpoint.provider.thinking_off.items())
        return outcome.model_copy(update={"must_think": must_think})

    def _open(self, endpoint: Endpoint) -> "openai.AsyncOpenAI":
        import openai

        header = endpoint.provider.key_header
        with self._opening:
            if (endpoint.base_url, endpoint.key) not in self._sdks:
                self._sdks[endpoint.base_url, endpoint.key] = openai.AsyncOpenAI(
                    base_url=endpoint.base_url,
                    api_key=endpoint.key,
                    default_headers={header: endpoint.key} if header else None,
                    max_retries=0,
                    timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
                )
            return self._sdks[endpoint.base_url, endpoint.key]


def _without(refused: list[tuple[str, Any]], wanted: dict[str, Any]) -> dict[str, Any]:
    body = {field: value for field, value in wanted.items() if (field, value) not in refused}
    if "max_tokens" in wanted and any(field == "max_tokens" for field, _ in refused):
        body.pop("max_tokens", None)
        body["max_completion_tokens"] = wanted["max_tokens"]
    if "stream" not in body:
        body.pop("stream_options", None)
    return body


async def _post(sdk: "openai.AsyncOpenAI", body: dict[str, Any], call: _Call) -> Any:
    """Raises TimeoutError if the model falls silent, which can be told only of a stream."""
    import httpx2
    import openai

    patience = call.patience if "stream" in body else None
    reader, clock = StreamReader(), asyncio.get_running_loop().time
    try:
        async with asyncio.timeout(patience) as silence:
            # The typed call walks every message and chunk in Python; this costs a fraction of the CPU.
            kind = openai.AsyncStream[object]
            async with await sdk.post(
                _PATH, body=body, cast_to=object, stream=True, stream_cls=kind
            ) as reply:
                async for data in reply.response.aiter_bytes():
                    if reader.feed(data):
                        wait = _CLOSING_SECONDS if reader.is_done else patience
                        silence.reschedule(wait and clock() + wait)
                        call.listener(reader.content)
    except (TimeoutError, httpx2.RequestError):
        if not reader.is_done:
            raise
    return reader.completion()


def _outcome(call: _Call, completion: Any) -> Reply | ModelFailure:
    endpoint = call.endpoint
    if (written := errors.failed_generation(completion)) is not None:
        completion = {"choices": [{"message": {"content": written}}]}
    try:
        return read_reply(endpoint, completion, prompt_tokens(call.messages, call.tools))
    except _MALFORMED:
        failure = errors.explain(endpoint, errors.status_in(completion), completion, call.max_tokens)
    if failure.cause == "rejected":
        name = endpoint.provider.name
        message = f"{name} sent something that is not a completion. Try again, or check LLM_BASE_URL."
        failure = ModelFailure(cause="unavailable", message=message)
    return failure.model_copy(update={"may_be_billed": True, "bill": read_bill(endpoint, completion)})
