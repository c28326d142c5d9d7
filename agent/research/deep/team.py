"""Sections side by side, each on a slice of the run's one budget."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from agent.llm.transcript import Transcript
from agent.research.budget import Limits, Spending, total
from agent.research.context import Run
from agent.research.deep.commons import Commons
from agent.research.deep.section import BROKEN, Assignment, Outcome, work_on
from agent.research.steps import Stopped
from agent.schema.activities import Activity
from agent.schema.events import Progress

# Less than this buys no section that is worth reading, so fewer are started.
_LEAST_INPUT, _LEAST_OUTPUT, _LEAST_TOOL_CALLS = 24_000, 3_000, 2
# How long past its own deadline a section is waited for.
_GRACE_SECONDS = 90

_log = logging.getLogger("groundwire.run")


@dataclass
class Team:
    run: Run
    commons: Commons
    # By the assignment's name. A stopped run keeps those that had come in.
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    def slices(self, wanted: int, share: float, turns: int) -> list[Limits]:
        """Divide a share of the remaining budget among as many of the wanted sections as it can pay for."""
        run = self.run
        assert run.endpoint
        left = run.budget.left(run.effects.elapsed)
        tokens, dollars, calls = left.tokens * share, left.cost_usd * share, round(left.tool_calls * share)
        covered = [wanted, tokens // (_LEAST_INPUT + _LEAST_OUTPUT)]
        if run.endpoint.price and (least := run.endpoint.price.worst_case(_LEAST_INPUT, _LEAST_OUTPUT)):
            covered.append(dollars // least)
        # A section that has the user's own documents needs no tool calls.
        if not (run.job.documents or run.request.urls):
            covered.append(calls // _LEAST_TOOL_CALLS)
        count = int(min(covered)) if left.seconds > 0 else 0
        return [
            Limits(
                turns=min(turns, left.turns),
                tool_calls=calls // count + (place < calls % count),
                tokens=int(tokens / count),
                cost_usd=dollars / count,
                seconds=left.seconds * share,
            )
            for place in range(count)
        ]

    async def work(
        self, assignments: Sequence[Assignment], news: Callable[[Assignment, Outcome], Activity]
    ) -> None:
        """The run makes no call of its own meanwhile, so each slice is reserved whole."""
        run = self.run
        started: list[tuple[Assignment, Awaitable[str]]] = []

        async def hear(assignment: Assignment, reply: Awaitable[str]) -> Outcome:
            self.outcomes[assignment.name] = outcome = await self._outcome(assignment, reply)
            await self._tell(news(assignment, outcome))
            return outcome

        async def hear_all() -> list[Outcome]:
            return await asyncio.gather(*(hear(*each) for each in started))

        try:
            # One after another, since a replay matches each to its workflow by the order.
            for each in assignments:
                work = partial(work_on, each, run.mode, run.settings, run.web, run.calls.client)
                started.append(
                    (each, await run.effects.journal.branch(each.name, each.model_dump_json(), work))
                )
            outcomes = await run.effects.step("sections", list[Outcome], hear_all)
            self.outcomes |= {each.name: outcome for each, outcome in zip(assignments, outcomes, strict=True)}
        finally:
            for each, _ in started:
                self._take_in(each)

    async def _outcome(self, assignment: Assignment, reply: Awaitable[str]) -> Outcome:
        try:
            async with asyncio.timeout(assignment.limits.seconds + _GRACE_SECONDS):
                return Outcome.model_validate_json(await reply)
        except Stopped:
            raise
        except Exception:
            _log.exception("run=%s section %s was lost", self.run.job.id, assignment.name)
            return Outcome(trouble=BROKEN)

    async def _tell(self, activity: Activity) -> None:
        usage = total(budget.usage for budget in self.commons.budgets.values())
        await self.run.effects.journal.publish([Progress.of(activity, usage)])

    def _take_in(self, assignment: Assignment) -> None:
        run, limits = self.run, assignment.limits
        at_work, outcome = self.commons.budgets.pop(assignment.name, None), self.outcomes.get(assignment.name)
        if outcome is None and at_work:
            return run.budget.take_in(at_work.spending)
        outcome = outcome or Outcome()
        run.budget.take_in(outcome.spending or Spending(usd=limits.cost_usd, tokens=limits.tokens))
        for document in outcome.found.documents:
            run.evidence.add(document)
        run.evidence.calculations += outcome.found.calculations
        run.evidence.failures |= outcome.found.failures
        run.searches |= outcome.searches
        run.judge_failed |= outcome.judge_failed
        run.used_news |= outcome.used_news
        run.calls.transcript = Transcript(calls=[*run.calls.transcript.calls, *outcome.calls])
        for warning in outcome.warnings:
            run.warn(f"Section {assignment.number}: {warning}")
        return None
