"""The checker on its own: verdicts for claims that come with their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from agent.grounding.cases import OUT_OF_TIME
from agent.grounding.rows import ClaimRow, VerdictRow, examine_rows, verdict_rows
from agent.llm.client import ModelClient
from agent.llm.endpoint import endpoint_for
from agent.offload import WorkerLost, isolated
from agent.research.budget import Budget
from agent.research.judging import Judging
from agent.research.model_calls import ModelCalls
from agent.settings import Settings

# Rows are taken a part at a time, so that a deadline costs only the later ones.
_ROWS_AT_ONCE = 200
_CHARS_AT_ONCE = 2_000_000


@dataclass
class Verifier:
    settings: Settings
    models: ModelClient
    budget: Budget
    # Whose model judges, if not the default provider's.
    provider: str | None = None
    # Why some claims went unjudged, if any did.
    warnings: list[str] = field(default_factory=list)

    async def verify(self, rows: Sequence[ClaimRow], today: date | None = None) -> list[VerdictRow]:
        calls = ModelCalls("verify", self.settings, self.models, self.budget)
        judging = Judging(calls, endpoint_for(self.settings, self.provider, finishing=True), self._warn)
        verdicts: list[VerdictRow] = []
        try:
            while part := _next_part(rows[len(verdicts) :]):
                seconds = self.budget.call_deadline - calls.effects.live_elapsed()
                examination, counts = await isolated(
                    examine_rows, part, today or datetime.now(UTC).date(), seconds=seconds
                )
                examination = await judging.rule(examination)
                verdicts += await judging.pure(verdict_rows, [row.id for row in part], examination, counts)
        except (TimeoutError, WorkerLost):
            self._warn(
                f"Time or memory ran out after {len(verdicts)} of {len(rows)} rows. Send fewer at a time."
            )
        unchecked = {
            "verdict": "unchecked",
            "score": 0,
            "passage": None,
            "reason": OUT_OF_TIME,
            "checked_by": "rules",
        }
        return verdicts + [
            VerdictRow.model_validate({"id": row.id, **unchecked}) for row in rows[len(verdicts) :]
        ]

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _next_part(rows: Sequence[ClaimRow]) -> Sequence[ClaimRow]:
    chars = 0
    for count, row in enumerate(rows[:_ROWS_AT_ONCE], 1):
        if (chars := chars + 20 * len(row.claim) + sum(map(len, row.evidence))) > _CHARS_AT_ONCE:
            return rows[:count]
    return rows[:_ROWS_AT_ONCE]
