"""Model calls, with retries, under a total deadline. The only importer of `openai`."""

import asyncio
import random
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from agent.llm import errors
from agent.llm.dialect import read_reply, request_body
from agent.llm.endpoint import Endpoint
from agent.llm.messages import Message, ModelFailure, Reply, ToolSpec, prompt_tokens

if TYPE_CHECKING:
    import openai

_RETRY_PAUSES = (0.5, 1.5, 4.0)
_LONGEST_PAUSE = 60.0
_CONNECT_SECONDS = 10.0


class ModelClient:
    """One for each process: it keeps connections, and remembers which models lack native tools."""

    def __init__(self) -> None:
        self._sdks: dict[tuple[str, str], openai.AsyncOpenAI] = {}
        self._opening = threading.Lock()
        self._without_tools: set[tuple[str, str]] = set()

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
    ) -> Reply | ModelFailure:
        loop = asyncio.get_running_loop()
        end = loop.time() + seconds
        try:
            # The SDK's own timeout is for each read, which keep-alive bytes defeat.
            async with asyncio.timeout_at(end):
                for usual_pause in (*_RETRY_PAUSES, float("inf")):
                    outcome, asked_pause = await self._attempt(endpoint, messages, tools, max_tokens)
                    if isinstance(outcome, Reply) or outcome.cause != "unavailable":
                        break
                    pause = max(usual_pause * random.uniform(0.7, 1.3), asked_pause)
                    if pause > min(_LONGEST_PAUSE, end - loop.time()):
                        break
                    await asyncio.sleep(pause)
                return outcome
        except TimeoutError:
            message = (
                f"{endpoint.provider.name} did not answer before the deadline. Try again, or allow more time."
            )
            return ModelFailure(cause="deadline", message=message)

    async def _attempt(
        self, endpoint: Endpoint, messages: Sequence[Message], tools: Sequence[ToolSpec], max_tokens: int
    ) -> tuple[Reply | ModelFailure, float]:
        """The outcome, and the pause that the provider asked for."""
        sdk = await self.warm_up(endpoint)
        import openai

        name, model = endpoint.provider.name, (endpoint.base_url, endpoint.model)
        native = model not in self._without_tools
        body = request_body(endpoint, messages, tools, max_tokens, native=native)
        completion: Any = None
        try:
            # The typed call walks every message in Python; the plain one costs a fraction of the CPU.
            completion = await sdk.post("/chat/completions", body=body, cast_to=object)
        except openai.APIStatusError as refusal:
            if tools and native and errors.lacks_tools(refusal.status_code, refusal.body):
                self._without_tools.add(model)
                return await self._attempt(endpoint, messages, tools, max_tokens)
            written = errors.failed_generation(refusal.body)
            if written is None:
                asked = refusal.response.headers.get("retry-after", "")
                failure = errors.explain(endpoint, refusal.status_code, refusal.body)
                return failure, float(asked) if asked.isdecimal() else 0
            completion = {"choices": [{"message": {"content": written}}]}
        except openai.APIConnectionError:
            message = f"Could not reach {name}. Check the network, and LLM_BASE_URL if it is set."
            return ModelFailure(cause="unavailable", message=message), 0
        except (ValueError, RecursionError):
            pass  # The body was not JSON, which the next lines report.
        try:
            return read_reply(endpoint, completion, prompt_tokens(messages, tools)), 0
        except (ValueError, LookupError, TypeError, AttributeError):
            failure = errors.explain(endpoint, 200, completion)
            if failure.cause == "rejected":
                message = f"{name} sent something that is not a completion. Try again, or check LLM_BASE_URL."
                failure = ModelFailure(cause="unavailable", message=message)
            return failure, 0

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
