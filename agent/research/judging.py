"""Putting examined claims before the judge that the settings ask for. It fails closed."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import prompts
from agent.grounding.cases import OUT_OF_TIME, Examination
from agent.grounding.judges.briefs import Brief, Purpose, Room, briefs
from agent.grounding.judges.model import with_rulings
from agent.grounding.judges.premises import premises
from agent.llm.endpoint import Endpoint
from agent.llm.messages import BYTES_PER_TOKEN, Message, ModelFailure, Reply, estimate_tokens
from agent.offload import WorkerLost, isolated
from agent.research.budget import Budget
from agent.research.local_judge import confirmed_locally
from agent.research.model_calls import ModelCalls, Prompt
from agent.schema.activities import LookingAgain
from tools.text.plaintext import counted

_T = TypeVar("_T")

# A longer prompt reads worse, and a longer reply keeps the reader waiting.
_PROMPT_BYTES = 64_000
_CLAIMS_A_PROMPT = 20
_OUTPUT_A_CLAIM = 200
_CALLS_AT_ONCE = 32
# The rest of the budget is kept for the replies, the second look and the repair.
_FIRST_LOOK_SHARE = 0.6
# Work that follows a paid call gets this long even after the deadline, rather than being thrown away.
_LEAST_SECONDS = 20
# Judging by paragraph reads a source once for each. With less than this left, the text is judged whole.
_SPARE_TOKENS = 64_000


@dataclass
class Judging:
    calls: ModelCalls
    endpoint: Endpoint | None
    # Told, in a sentence for the reader, whatever kept a claim from being judged.
    warn: Callable[[str], None]
    wants_local: bool = False

    @property
    def judge(self) -> Literal["model", "nli", "none"]:
        named = self.calls.settings.judge
        if named in (None, "model") and self.endpoint:
            return "model"
        return "nli" if named == "nli" or self.wants_local else "none"

    @property
    def can_start_early(self) -> bool:
        """While the text is still being written. A local model answers one call at a time."""
        if self.endpoint is None or self.endpoint.provider.runs_locally:
            return False
        return self.calls.budget.short_of(self.endpoint.price, _SPARE_TOKENS, 0) is None

    async def rule(
        self, examination: Examination, numbers: Sequence[int] | None = None, *, look_again: bool = True
    ) -> Examination:
        cases = examination.cases
        numbers = [
            number
            for number in (range(len(cases)) if numbers is None else numbers)
            if cases[number].signals.sources and cases[number].signals.unread != OUT_OF_TIME
        ]
        if not numbers or self.judge == "none":
            return examination
        try:
            return await self._rule(examination, numbers, look_again=look_again)
        except (TimeoutError, WorkerLost):
            self.warn("Time or memory ran out while the claims were being judged. Send a shorter text.")
            return examination.with_cases(
                {number: replace(cases[number], missed="out_of_reach") for number in numbers}
            )

    async def _rule(
        self, examination: Examination, numbers: Sequence[int], *, look_again: bool
    ) -> Examination:
        if self.judge == "nli":
            return await confirmed_locally(
                self.calls, examination, await self.pure(premises, examination, numbers), self.warn
            )
        examination, failures = await self._hear(examination, numbers, "first_look", is_last=not look_again)
        # A call that failed has been retried already, unless it was only too long.
        again = [
            number
            for number in numbers
            if (
                (ruling := examination.cases[number].ruling) is None
                or ruling.finding in ("unsupported", "contradicted", "unproven")
            )
            and (number not in failures or failures[number].cause == "too_long")
        ]
        if again and look_again:
            was_too_long = any(number in failures for number in again)
            examination, later = await self._hear(
                examination, again, "second_look", is_last=True, halved=was_too_long
            )
            failures = {number: why for number, why in failures.items() if number not in again} | later
        self._report(examination, numbers, failures)
        return examination

    async def ask(
        self, examination: Examination, numbers: Sequence[int], purpose: Purpose, *, halved: bool = False
    ) -> tuple[Examination, list[tuple[Brief, Reply | ModelFailure]]]:
        assert self.endpoint
        system = Message(role="system", text=prompts.render("repair" if purpose == "repair" else "judge"))
        room = self._room(self.endpoint, system, purpose)
        room = room._replace(each_prompt=room.each_prompt // 2) if halved else room
        examination, planned = await self.pure(briefs, examination, numbers, room, purpose)
        if planned and purpose == "second_look":
            await self.calls.tell(LookingAgain(claims=sum(len(brief.numbers) for brief in planned)))
        batch = [
            Prompt(
                [system, Message(role="user", text=brief.text)],
                output=_OUTPUT_A_CLAIM * (len(brief.numbers) + 3),
            )
            for brief in planned
        ]
        # A local model answers one call at a time, and calls in its queue would all miss the deadline.
        at_once = 1 if self.endpoint.provider.runs_locally else _CALLS_AT_ONCE
        outcomes: list[Reply | ModelFailure] = []
        for start in range(0, len(batch), at_once):
            outcomes += await self.calls.call_together(self.endpoint, batch[start : start + at_once])
        return examination, list(zip(planned, outcomes, strict=True))

    async def pure(self, function: Callable[..., _T], *arguments: Any, **options: Any) -> _T:
        left = self.calls.budget.limits.seconds - self.calls.effects.live_elapsed()
        return await isolated(function, *arguments, seconds=max(left, _LEAST_SECONDS), **options)

    async def _hear(
        self,
        examination: Examination,
        numbers: Sequence[int],
        purpose: Purpose,
        *,
        is_last: bool,
        halved: bool = False,
    ) -> tuple[Examination, dict[int, ModelFailure]]:
        examination, outcomes = await self.ask(examination, numbers, purpose, halved=halved)
        replies = [(brief, outcome.message.text) for brief, outcome in outcomes if isinstance(outcome, Reply)]
        failures = {
            number: outcome
            for brief, outcome in outcomes
            if isinstance(outcome, ModelFailure)
            for number in brief.numbers
        }
        if replies:
            examination = await self.pure(with_rulings, examination, replies, is_last=is_last)
        missed = {
            number: replace(
                examination.cases[number],
                missed="out_of_reach" if why.cause in ("budget", "deadline", "too_long") else "failed",
            )
            for number, why in failures.items()
        }
        return examination.with_cases(missed), failures

    def _room(self, endpoint: Endpoint, system: Message, purpose: Purpose) -> Room:
        output = min(endpoint.provider.max_output_tokens, endpoint.context_tokens // 4)
        free = endpoint.context_tokens - output - estimate_tokens(system.text) - 250
        share = _FIRST_LOOK_SHARE if purpose == "first_look" else 0.7
        return Room(
            each_prompt=min(_PROMPT_BYTES, free * BYTES_PER_TOKEN),
            all_prompts=int(share * BYTES_PER_TOKEN * _affordable_input(self.calls.budget, endpoint)),
            claims_a_prompt=max(1, min(_CLAIMS_A_PROMPT, output // _OUTPUT_A_CLAIM)),
        )

    def _report(
        self, examination: Examination, numbers: Sequence[int], failures: dict[int, ModelFailure]
    ) -> None:
        cases = [examination.cases[number] for number in numbers]
        if unheard := sum(bool(case.missed) for case in cases):
            why = next(
                (failure.message for failure in failures.values()), "Its reply could not be understood."
            )
            self.warn(
                f"The judge did not rule on {unheard} of {counted(len(examination.cases), 'claim')}. {why}"
            )
        if unproven := sum(case.ruling is not None and case.ruling.finding == "unproven" for case in cases):
            self.warn(f"The judge's evidence did not hold up for {counted(unproven, 'claim')}.")


def _affordable_input(budget: Budget, endpoint: Endpoint) -> int:
    """The most prompt tokens that the budget still covers."""
    return bisect_left(
        range(budget.limits.tokens),
        True,
        key=lambda tokens: budget.short_of(endpoint.price, tokens, 0) is not None,
    )
