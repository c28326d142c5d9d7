"""The five limits of a run, checked before anything is spent."""

from dataclasses import dataclass, field
from typing import Literal

from agent.llm.messages import ModelFailure, Reply
from agent.providers import Price
from agent.result import Usage

SpendingLimit = Literal["token_limit", "cost_limit"]


@dataclass(frozen=True)
class Limits:
    turns: int
    tool_calls: int
    tokens: int
    cost_usd: float
    seconds: float


@dataclass
class Budget:
    limits: Limits
    usage: Usage = field(default_factory=Usage)
    turns: int = 0
    # Worst cases of calls in flight, or lost to a deadline: the provider may bill for those too.
    unsettled_usd: float = 0.0
    _spent_usd: float = 0.0
    _spent_tokens: int = 0

    @property
    def tool_calls_left(self) -> int:
        return max(0, self.limits.tool_calls - self.usage.tool_calls)

    @property
    def call_deadline(self) -> float:
        """Seconds into the run by which every call must end, leaving time to check and save."""
        return self.limits.seconds - min(5.0, 0.1 * self.limits.seconds)

    @property
    def research_deadline(self) -> float:
        """Seconds into the run by which retrieval must end, leaving time to write."""
        return 0.7 * self.limits.seconds

    @property
    def charge(self) -> float | None:
        """The most that the provider may bill. None if its price is unknown."""
        return None if self.usage.cost_usd is None else self._spent_usd + max(0.0, self.unsettled_usd)

    def short_of(self, price: Price | None, input_tokens: int, output_tokens: int) -> SpendingLimit | None:
        """The limit that these tokens would break, if any."""
        if price and price.worst_case(input_tokens, output_tokens) > self._dollars_left:
            return "cost_limit"
        return "token_limit" if input_tokens + output_tokens > self._tokens_left else None

    def tightest(self, price: Price | None) -> SpendingLimit:
        """The limit that runs out first."""
        return self.short_of(price, 0, self._tokens_left) or "token_limit"

    def affordable_output(self, price: Price | None, input_tokens: int) -> int:
        """The longest reply that fits after a prompt of this size, none of it cached."""
        tokens = self._tokens_left - input_tokens
        if price:
            dollars = self._dollars_left - price.worst_case(input_tokens, 0)
            if dollars < 0:
                return 0
            if price.output:
                tokens = min(tokens, int(dollars * 1e6 / price.output))
        return max(0, tokens)

    def reserve(self, price: Price | None, input_tokens: int, output_tokens: int) -> float:
        reserved = price.worst_case(input_tokens, output_tokens) if price else 0.0
        self.unsettled_usd += reserved
        return reserved

    def settle(self, reserved: float, reply: Reply | ModelFailure) -> None:
        """Replace a reservation with what was used. A refused call used nothing."""
        if isinstance(reply, ModelFailure):
            self.unsettled_usd -= 0 if reply.cause == "deadline" else reserved
            return
        self.unsettled_usd -= reserved
        self._spent_tokens += reply.input_tokens - reply.cached_tokens + reply.output_tokens
        self._spent_usd += reply.cost_usd or 0.0
        self.usage.model_calls += 1
        self.usage.input_tokens += reply.input_tokens
        self.usage.output_tokens += reply.output_tokens
        known = reply.cost_usd is not None and self.usage.cost_usd is not None
        self.usage.cost_usd = round(self._spent_usd, 8) if known else None

    @property
    def _dollars_left(self) -> float:
        return self.limits.cost_usd - self._spent_usd - self.unsettled_usd

    @property
    def _tokens_left(self) -> int:
        return self.limits.tokens - self._spent_tokens
