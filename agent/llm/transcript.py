"""A run's model requests and replies, kept so that a bad answer can be traced."""

import json
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from pydantic import BaseModel, Field, PrivateAttr

from agent.llm.messages import Message, ModelFailure, Reply, ToolSpec
from agent.schema.request import Options
from tools.types import Value


class ModelCall(Value):
    model: str
    repeated: int = Field(description="How many messages of the call before open this request too.")
    messages: tuple[Message, ...] = Field(description="The rest of the request.")
    tools: tuple[str, ...]
    max_tokens: int
    outcome: Reply | ModelFailure


class Transcript(BaseModel):
    options: Options = Field(Options(), description="The request's, which a later look at a claim uses too.")
    calls: list[ModelCall] = []
    _last_request: Sequence[Message] = PrivateAttr(())

    def add(
        self,
        model: str,
        messages: Sequence[Message],
        tools: Sequence[ToolSpec],
        max_tokens: int,
        outcome: Reply | ModelFailure,
    ) -> None:
        pairs = zip(messages, self._last_request, strict=False)
        repeated = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        self._last_request = tuple(messages)
        self.calls.append(
            ModelCall(
                model=model,
                repeated=repeated,
                messages=tuple(messages[repeated:]),
                tools=tuple(tool.name for tool in tools),
                max_tokens=max_tokens,
                outcome=outcome,
            )
        )

    def redacted_json(self, redact: Callable[[str], str]) -> str:
        """Each string is redacted as itself, since JSON's escapes could disguise a key."""

        def hide(value: Any) -> Any:
            if isinstance(value, dict):
                return {redact(name): hide(each) for name, each in value.items()}
            if isinstance(value, list):
                return list(map(hide, value))
            return redact(value) if isinstance(value, str) else value

        return json.dumps(hide(self.model_dump(mode="json")), ensure_ascii=False)
