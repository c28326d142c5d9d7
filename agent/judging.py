"""The judge that the settings ask for."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agent.grounding.judges import Case, Judge, Ruling
from agent.grounding.model_judge import Complete, ModelJudge
from agent.grounding.nli_judge import NliJudge

_PROMPT_CHARS = 24_000


@dataclass(frozen=True)
class Deadline:
    seconds_left: Callable[[], float]
    # Told why, when time runs out.
    report: Callable[[str], None]


@dataclass(frozen=True)
class _InTime:
    """A model call keeps the deadline by itself. A local judge has to be held to it."""

    judge: Judge
    deadline: Deadline

    async def rule(self, cases: Sequence[Case]) -> Sequence[Ruling | None]:
        try:
            async with asyncio.timeout(self.deadline.seconds_left()):
                return await self.judge.rule(cases)
        except TimeoutError:
            self.deadline.report("The time limit was reached. Allow more time.")
            return [None] * len(cases)


def judge_named(
    name: str | None,
    deadline: Deadline,
    complete: Complete | None = None,
    context_tokens: int = _PROMPT_CHARS,
) -> Judge | None:
    """With no name the model judges, if there is one to call."""
    if name == "nli":
        return _InTime(NliJudge(), deadline)
    if name == "none" or complete is None:
        return None
    # A character a token leaves a small context room for the reply.
    return ModelJudge(complete, max_chars=min(_PROMPT_CHARS, context_tokens))
