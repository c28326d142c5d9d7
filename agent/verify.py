"""The checker on its own: verdicts for claims that come with their evidence."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from agent.budget import Budget
from agent.grounding.judges import Judge
from agent.grounding.model_judge import Complete
from agent.grounding.rows import ClaimRow, VerdictRow, verify_rows
from agent.judging import Deadline, judge_named
from agent.llm.client import ModelClient
from agent.llm.endpoint import Endpoint, endpoint_for
from agent.llm.messages import Message, Reply, prompt_tokens
from agent.settings import Settings

_OUTPUT_TOKENS = 4096


@dataclass
class Verifier:
    settings: Settings
    models: ModelClient
    budget: Budget
    # Why the judge stopped, if it did. The rules' verdicts then stand.
    problem: str | None = None
    _started: float = field(default_factory=time.monotonic)

    async def verify(self, rows: Sequence[ClaimRow]) -> list[VerdictRow]:
        return await verify_rows(rows, self.judge(), today=datetime.now(UTC).date())

    def judge(self) -> Judge | None:
        endpoint = endpoint_for(self.settings, finishing=True)
        deadline = Deadline(self._seconds_left, self._stop_judging)
        if endpoint is None:
            return judge_named(self.settings.judge, deadline)
        return judge_named(self.settings.judge, deadline, self._completer(endpoint), endpoint.context_tokens)

    def _seconds_left(self) -> float:
        return self.budget.call_deadline - (time.monotonic() - self._started)

    def _stop_judging(self, problem: str) -> None:
        self.problem = problem

    def _completer(self, endpoint: Endpoint) -> Complete:
        async def complete(system: str, user: str) -> str | None:
            messages = [Message(role="system", text=system), Message(role="user", text=user)]
            size, output = prompt_tokens(messages, ()), min(_OUTPUT_TOKENS, endpoint.context_tokens // 4)
            if self.budget.short_of(endpoint.price, size, output):
                self.problem = "The budget ran out."
            if self.problem:
                return None
            reserved = self.budget.reserve(endpoint.price, size, output)
            reply = await self.models.complete(endpoint, messages, (), output, self._seconds_left())
            self.budget.settle(reserved, reply)
            if isinstance(reply, Reply):
                return reply.message.text
            self.problem = reply.message
            return None

        return complete
