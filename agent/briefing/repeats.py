"""Who decides that a claim is no news. Code can propose it; only the same words, or the judge, settle it."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from agent.briefing.facts import Fact, repeats
from agent.grounding.rows import ClaimRow, VerdictRow
from agent.llm.endpoint import endpoint_for
from agent.research.budget import Budget, Limits
from agent.research.services import Services
from agent.research.verifier import Verifier
from agent.schema.result import CONFIRMED

Verify = Callable[[Verifier, Sequence[ClaimRow]], Awaitable[list[VerdictRow]]]

# For one topic.
_LIMITS = Limits(turns=0, tool_calls=0, tokens=100_000, cost_usd=0.05, seconds=120)


class Pair(NamedTuple):
    new: str
    # The earlier claims that seem to have told it.
    told: str


@dataclass
class Repeats:
    # None takes every proposal as right, which finds the pairs to put to the judge.
    confirmed: Collection[Pair] | None = ()
    proposed: list[Pair] = field(default_factory=list)

    def of(self, new: Fact, known: Sequence[Fact], topic_terms: frozenset[str]) -> list[Fact]:
        """The known facts that already told this one."""
        if same := [old for old in known if new.is_worded_as(old)]:
            return same[:1]
        if not (told := repeats(new, known, topic_terms)):
            return []
        pair = Pair(new.text.strip(), "\n\n".join(old.text.strip() for old in told))
        self.proposed.append(pair)
        return told if self.confirmed is None or pair in self.confirmed else []


@dataclass
class Referee:
    """Asks the judge whether an earlier claim says all that a new one does, and keeps count of the cost."""

    services: Services
    verify: Verify
    # What is left of the briefing's cap, from which the topics' research is taken too.
    left_usd: float | None
    spent_usd: float = 0.0
    warnings: list[str] = field(default_factory=list)

    def charge(self, usd: float) -> None:
        self.left_usd = None if self.left_usd is None else max(0.0, self.left_usd - usd)

    async def confirmed(self, pairs: Sequence[Pair], provider: str | None) -> set[Pair]:
        if not pairs:
            return set()
        settings = self.services.settings
        allowed = _LIMITS.cost_usd if self.left_usd is None else min(_LIMITS.cost_usd, self.left_usd)
        endpoint = endpoint_for(settings, provider, finishing=True)
        # A budget holds only a model whose price is known.
        if endpoint and endpoint.price is None and not allowed:
            return set()
        budget = Budget(replace(_LIMITS, cost_usd=allowed))
        verifier = Verifier(settings, self.services.models, budget, provider=provider)
        rows = [ClaimRow(id=n, claim=pair.new, evidence=[pair.told]) for n, pair in enumerate(pairs)]
        verdicts = await self.verify(verifier, rows)
        self.charge(allowed if budget.charge is None else budget.charge)
        self.spent_usd += budget.usage.cost_usd or 0.0
        self.warnings += [f"Some repeats may be shown as news. {warning}" for warning in verifier.warnings]
        return {
            pair
            for pair, row in zip(pairs, verdicts, strict=False)
            if row.verdict in CONFIRMED and row.checked_by != "rules"
        }
