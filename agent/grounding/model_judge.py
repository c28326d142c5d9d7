"""A language model as the judge: one call for all the claims."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

import regex
from pydantic import BaseModel, ValidationError, field_validator

import prompts
from agent.grounding.judges import Case, Ruling

Complete = Callable[[str, str], Awaitable[str | None]]

# Each object is read by itself, so fences, chatter and a reply that was cut short lose nothing else.
_OBJECT = regex.compile(r'\{(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}')


class _Answer(BaseModel):
    id: int
    verdict: Literal["supported", "analysis", "unsupported", "contradicted"]
    quote: str | None = None
    reason: str | None = None

    @field_validator("verdict", mode="before")
    @classmethod
    def _any_case(cls, verdict: object) -> str:
        return str(verdict).strip().lower()


class ModelJudge:
    def __init__(self, complete: Complete, max_chars: int = 24_000) -> None:
        """`complete` takes the system and user messages, and gives None if the call failed."""
        self._complete = complete
        self._max_chars = max_chars

    async def rule(self, cases: Sequence[Case]) -> Sequence[Ruling | None]:
        system = prompts.render("judge")
        lines = _fitting(cases, self._max_chars - len(system))
        reply = await self._complete(system, "\n".join(lines.values())) if lines else None
        # A small model may copy the prompt's examples, which are no rulings.
        examples = _answers(system).values()
        answers = {number: said for number, said in _answers(reply or "").items() if said not in examples}
        return [answers.get(number) if number in lines else None for number in range(1, len(cases) + 1)]


def _fitting(cases: Sequence[Case], room: int) -> dict[int, str]:
    """A line of JSON for each case. If not all fit, those the rules are least sure of go first."""
    lines = {}
    for number, case in sorted(enumerate(cases, 1), key=lambda pair: pair[1].score):
        titles = [title[:100] for title in dict.fromkeys(case.titles) if title]
        shown = {"id": number, "claim": case.claim, "passages": case.passages} | (
            {"pages": titles} if titles else {}
        )
        line = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
        if len(line) < room:
            lines[number] = line
            room -= len(line) + 1
    return dict(sorted(lines.items()))


def _answers(reply: str) -> dict[int, Ruling]:
    answers = {}
    for found in _OBJECT.finditer(reply):
        try:
            answer = _Answer.model_validate_json(found[0])
        except ValidationError:
            continue
        answers[answer.id] = Ruling(answer.verdict, answer.quote or "", answer.reason or "")
    return answers
