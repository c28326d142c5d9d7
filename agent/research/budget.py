"""The five limits of a run, checked before anything is spent."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from agent.llm.messages import ModelFailure, Reply
from agent.llm.providers import Price
from agent.schema.result import Usage

SpendingLimit = Literal["token_limit", "cost_limit"]


@dataclass(frozen=True)
class Limits:
    turns: int
    tool_calls: int
    tokens: int
    cost_usd: float
    seconds: float


@dataclass(frozen=True)
class Reservation:
    """The worst case of one call."""

    usd: float
    tokens: int
    is_priced: bool = True


@dataclass(frozen=True)
class Spending:
    """What a slice of a budget came to. Its calls in flight count at their worst case."""

    usd: float
    tokens: int
    usage: Usage = field(default_factory=Usage)
    turns: int = 0
    has_pinched: bool = False
    unpriced_calls: int = 0


def total(usages: Iterable[Usage]) -> Usage:
    usages = list(usages)
    costs = [each.cost_usd for each in usages if each.cost_usd is not None]
    return Usage(
        model_calls=sum(each.model_calls for each in usages),
        tool_calls=sum(each.tool_calls for each in usages),
        input_tokens=sum(each.input_tokens for each in usages),
        output_tokens=sum(each.output_tokens for each in usages),
        cost_usd=round(sum(costs), 8) if len(costs) == len(usages) else None,
    )


@dataclass
class Budget:
    limits: Limits
    usage: Usage = field(default_factory=Usage)
    turns: int = 0
    # The dollar or token limit has shortened or refused a call.
    has_pinched: bool = False
    # Worst cases of calls in flight.
    unsettled_usd: float = 0.0
    _unsettled_tokens: int = 0
    _unpriced_calls: int = 0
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
        if self.usage.cost_usd is None or self._unpriced_calls:
            return None
        return round(self._spent_usd + max(0.0, self.unsettled_usd), 10)

    @property
    def spending(self) -> Spending:
        usd, tokens = self._spent_usd + self.unsettled_usd, self._spent_tokens + self._unsettled_tokens
        return Spending(
            usd, tokens, self.usage.model_copy(), self.turns, self.has_pinched, self._unpriced_calls
        )

    def left(self, elapsed: float) -> Limits:
        """What there is to give out in slices. The limit on turns holds for each."""
        return replace(
            self.limits,
            tool_calls=self.tool_calls_left,
            tokens=max(0, self._tokens_left),
            cost_usd=max(0.0, self._dollars_left),
            seconds=self.call_deadline - elapsed,
        )

    def take_in(self, spending: Spending) -> None:
        self.usage = total([self.usage, spending.usage])
        self.turns += spending.turns
        self.has_pinched |= spending.has_pinched
        self._unpriced_calls += spending.unpriced_calls
        self._spent_usd += spending.usd
        self._spent_tokens += spending.tokens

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

    def reserve(self, price: Price | None, input_tokens: int, output_tokens: int) -> Reservation:
        usd = price.worst_case(input_tokens, output_tokens) if price else 0.0
        reserved = Reservation(usd, input_tokens + output_tokens, is_priced=price is not None)
        self.unsettled_usd += reserved.usd
        self._unsettled_tokens += reserved.tokens
        self._unpriced_calls += not reserved.is_priced
        return reserved

    def release(self, reserved: Reservation) -> None:
        self.unsettled_usd -= reserved.usd
        self._unsettled_tokens -= reserved.tokens
        self._unpriced_calls -= not reserved.is_priced

    def settle(self, reserved: Reservation, outcome: Reply | ModelFailure) -> None:
        """Replace a reservation with what was used: nothing if refused, and all of it if nobody said."""
        self.release(reserved)
        if isinstance(outcome, ModelFailure) and not outcome.may_be_billed:
            return
        bill = outcome if isinstance(outcome, Reply) else outcome.bill
        usd = reserved.usd if reserved.is_priced else None
        if bill and not (isinstance(bill, Reply) and bill.is_estimate):
            usd = bill.cost_usd
        self._spent_usd += usd or 0.0
        self._spent_tokens += (
            bill.input_tokens - bill.cached_tokens + bill.output_tokens if bill else reserved.tokens
        )
        self.usage.model_calls += isinstance(outcome, Reply)
        if bill:
            self.usage.input_tokens += bill.input_tokens
            self.usage.output_tokens += bill.output_tokens
        known = usd is not None and self.usage.cost_usd is not None
        self.usage.cost_usd = round(self._spent_usd, 8) if known else None

    @property
    def _dollars_left(self) -> float:
        return self.limits.cost_usd - self._spent_usd - self.unsettled_usd

    @property
    def _tokens_left(self) -> int:
        return self.limits.tokens - self._spent_tokens - self._unsettled_tokens
