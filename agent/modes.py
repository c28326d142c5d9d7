"""The modes: rows of data over the one loop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from agent.budget import Limits
from agent.job import Job
from agent.result import ModeName
from agent.settings import Settings

_LOCAL_MODEL_SLOWDOWN = 10
_Number = TypeVar("_Number", int, float)


@dataclass(frozen=True)
class Mode:
    name: ModeName
    label: str
    prompt: str
    limits: Limits
    # The prompt of the tool-free pass that follows the research, if there is one.
    finishing_pass: str | None = None
    seeks_community: bool = False


_LONG = Limits(turns=12, tool_calls=40, tokens=300_000, cost_usd=0.50, seconds=600)

MODES: Mapping[ModeName, Mode] = {
    mode.name: mode
    for mode in (
        Mode("ask", "Ask a question", "ask", Limits(8, 24, 200_000, 0.50, 300)),
        Mode("quick", "Quick answer", "quick", Limits(8, 16, 100_000, 0.25, 120), "pass_distil"),
        Mode(
            "topic",
            "Topic report",
            "topic",
            Limits(10, 30, 200_000, 0.50, 300),
            "pass_sections",
            seeks_community=True,
        ),
        Mode("article", "Research an article", "article", _LONG),
        Mode("write", "Write an article", "article", _LONG, "pass_article"),
        Mode("check", "Check my draft", "check", _LONG),
    )
}


def limits_for(job: Job, settings: Settings, *, local_model: bool) -> Limits:
    """The mode's limits, then the operator's, then the caller's."""
    usual, request = MODES[job.request.mode].limits, job.request

    def pick(default: _Number, configured: _Number | None, asked: _Number | None) -> _Number:
        allowed = default if configured is None else configured
        if asked is None:
            return allowed
        return asked if job.may_raise_limits else min(asked, allowed)

    seconds = usual.seconds * (_LOCAL_MODEL_SLOWDOWN if local_model else 1)
    return Limits(
        turns=settings.max_turns or usual.turns,
        tool_calls=pick(usual.tool_calls, settings.max_tool_calls, request.max_tool_calls),
        tokens=settings.max_tokens or usual.tokens,
        cost_usd=pick(usual.cost_usd, settings.max_cost_usd, request.max_cost_usd),
        seconds=pick(seconds, settings.max_seconds, request.deadline_s),
    )
