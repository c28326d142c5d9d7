"""What a mode is. The modes themselves are in `modes/`."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from agent.research.budget import Limits
from agent.schema.job import Job
from agent.schema.request import split_article
from agent.schema.result import ModeName
from agent.settings import Settings

if TYPE_CHECKING:
    from agent.research.context import Run
    from agent.research.finish.answer import Answer

_LOCAL_MODEL_SLOWDOWN = 10
_Number = TypeVar("_Number", int, float)


@dataclass(frozen=True)
class Input:
    """What a mode is given."""

    noun: str
    # It can be pasted, linked or attached, and becomes the run's `original`.
    is_text: bool = False
    # Its own links are read, it is never evidence, and it is never rewritten.
    is_under_check: bool = False

    def fields(self, words: str) -> dict[str, str | None]:
        """The request's fields for these words."""
        if not self.is_text:
            return {"question": words}
        title, body = (None, words) if self.is_under_check else split_article(words)
        return {"title": title, "text": body}


QUESTION = Input("question")
ARTICLE = Input("article", is_text=True)
DRAFT = Input("draft", is_text=True, is_under_check=True)


@dataclass(frozen=True, kw_only=True)
class Mode:
    name: ModeName
    # How the chat offers it: a label, a line, an icon from Lucide, and examples by their labels.
    label: str
    about: str
    icon: str
    starters: Mapping[str, str]
    input: Input
    limits: Limits
    prompt: str
    # From the given input and pages to a checked answer.
    work: Callable[["Run"], Awaitable["Answer"]]
    # The prompt of the tool-free pass that follows the research, if there is one.
    finishing_pass: str | None = None
    seeks_community: bool = False
    # The request's `language` is for the finishing pass alone.
    translates: bool = False
    # The result gives its report as `answer` too, with a `category`.
    has_short_answer: bool = False
    # Code puts a title above the report, and the sources and the date in a last section.
    is_framed: bool = False
    # It is planned, takes minutes, and builds on an earlier report. A public server keeps it from visitors.
    has_sections: bool = False

    def limits_for(self, job: Job, settings: Settings, *, local_model: bool) -> Limits:
        """The mode's limits, then the operator's, then the caller's."""
        usual, request = self.limits, job.request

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
