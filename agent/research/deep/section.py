"""One section's work: the usual loop in a run of its own, and then the check of what it wrote.

It is given all that it needs as JSON and gives JSON back, so that it can be a workflow by itself.
"""

import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from pydantic import TypeAdapter

from agent.annotations.text import CheckedText
from agent.llm.client import ModelClient
from agent.llm.transcript import ModelCall
from agent.research.budget import Limits, Spending, total
from agent.research.context import Run, new_run
from agent.research.deep.commons import Commons
from agent.research.deep.layout import Trouble
from agent.research.finish import checking
from agent.research.finish.tags import read_tags
from agent.research.loop import Loop
from agent.research.mode import Mode
from agent.research.opening import opening, task
from agent.research.steps import Branch, Journal, Stopped
from agent.schema.events import Progress
from agent.schema.evidence import Evidence
from agent.schema.job import Job
from agent.schema.result import CONFIRMED
from agent.settings import Settings
from tools.text.words import words
from tools.types import Failure, Value

if TYPE_CHECKING:
    from tools.web import Web

_T = TypeVar("_T")

# The share of a section's tokens and dollars for research. The rest is kept for judging what it wrote.
_RESEARCH_SHARE = 0.7
_UNANSWERED = re.compile(r"(?m)^[ \t>*_#-]*UNANSWERED\b[*_: ]*(.*)$")
_OWN_TITLE = re.compile(r"\A(?:#{1,2} .*|(?:#{3,6} |\*\*)(.*))\n+")
_OWN_LIST = re.compile(
    r"(?im)^(?:#{1,6} +|\*\*)(?:sources|references|स्रोत)[:* ]*\n(?:(?:[-*]|\d+\.) .*\n?|\n)*\Z"
)
BROKEN = Trouble("internal_error", "Something went wrong inside Groundwire; the log has the details.")

_log = logging.getLogger("groundwire.run")


class Assignment(Value):
    job: Job
    # Unique within the run.
    name: str
    number: int
    title: str
    # The model chose the title, so it is checked with the text.
    checks_title: bool
    brief: str
    # What its passages are chosen for.
    focus: str
    limits: Limits
    known: Evidence
    given_urls: list[str]


class Outcome(Value):
    text: CheckedText | None = None
    unanswered: list[str] = []
    is_not_found: bool = False
    trouble: Trouble | None = None
    # What ended its searching.
    stop_reason: str = "finished"
    found: Evidence = Evidence()
    searches: dict[str, Failure | None] = {}
    used_news: bool = False
    warnings: list[str] = []
    judge_failed: bool = False
    # None if the section was lost, and what it spent is unknown.
    spending: Spending | None = None
    calls: list[ModelCall] = []


async def work_on(
    assignment: Assignment, mode: Mode, settings: Settings, web: "Web", models: ModelClient, journal: Journal
) -> str:
    """The outcome as JSON. Raises Stopped, and nothing else."""
    commons, known = Commons.of(assignment.job.id), assignment.known
    noted = _SectionJournal(journal, assignment.number, commons)
    run = new_run(assignment.job, mode, settings, web, models, noted, assignment.limits)
    run.evidence, run.given_urls = known.model_copy(deep=True), assignment.given_urls
    run.brief, run.focus, run.commons = assignment.brief, assignment.focus, commons
    commons.budgets[assignment.name] = run.budget
    try:
        outcome = await _written(run, assignment)
    except Stopped:
        raise
    except Exception:
        _log.exception("run=%s section %s crashed", run.job.id, assignment.name)
        outcome = Outcome(trouble=BROKEN)
    found = Evidence(
        documents=[held for held in run.evidence.documents if held not in known.documents],
        calculations=run.evidence.calculations[len(known.calculations) :],
        failures=run.evidence.failures,
    )
    gathered = {
        "found": found,
        "searches": run.searches,
        "used_news": run.used_news,
        "warnings": [*run.warnings, *run.calls.warnings],
        "judge_failed": run.judge_failed,
        "spending": run.budget.spending,
        "calls": run.calls.transcript.calls,
    }
    return outcome.model_copy(update=gathered).model_dump_json()


async def _written(run: Run, assignment: Assignment) -> Outcome:
    assert run.endpoint
    whole = run.budget.limits
    run.budget.limits = replace(
        whole, tokens=int(whole.tokens * _RESEARCH_SHARE), cost_usd=whole.cost_usd * _RESEARCH_SHARE
    )
    ending = await Loop(run, run.endpoint, await opening(run, run.endpoint, task(run))).research()
    run.budget.limits = whole
    tagged = read_tags(ending.text)
    if not tagged.text and not tagged.not_found:
        return Outcome(trouble=Trouble(ending.stop_reason, ending.why_unfinished))
    if not run.evidence.documents:
        if not run.searches:
            return Outcome(trouble=Trouble("unresearched", "The model did no research."))
        return _nothing_found(run, [])
    unanswered = list(filter(None, _UNANSWERED.findall(tagged.text)))
    if not (body := _body(tagged.text, assignment.title)):
        return _nothing_found(run, unanswered)
    heading = f"## {assignment.title}\n\n" * assignment.checks_title
    text = await checking.check_and_repair(run, heading + body)
    if not text.claims or (tagged.not_found and not any(each.verdict in CONFIRMED for each in text.claims)):
        return _nothing_found(run, unanswered)
    return Outcome(
        text=text,
        unanswered=unanswered,
        stop_reason=ending.stop_reason,
        trouble=Trouble("cut_off", "The model ran out of room, so it stops short.")
        if ending.cut_off
        else None,
    )


def _nothing_found(run: Run, unanswered: list[str]) -> Outcome:
    if run.searches and all(run.searches.values()):
        return Outcome(trouble=Trouble("search_unavailable", "Search was unavailable."))
    return Outcome(is_not_found=True, unanswered=unanswered)


def _body(written: str, title: str) -> str:
    """Without the title and the list of sources that models add unasked."""
    text = _UNANSWERED.sub("", written).strip()
    if (own := _OWN_TITLE.match(text)) and (own[1] is None or words(own[1]) == words(title)):
        text = text[own.end() :]
    return _OWN_LIST.sub("", text).strip()


@dataclass
class _SectionJournal:
    """Its notes name their section, and give what the whole run has used."""

    inner: Journal
    number: int
    commons: Commons

    async def step(self, name: str, shape: TypeAdapter[_T], work: Callable[[], Awaitable[_T]]) -> _T:
        return await self.inner.step(name, shape, work)

    async def branch(self, name: str, given: str, work: Branch) -> Awaitable[str]:
        return await self.inner.branch(name, given, work)

    async def publish(self, notes: Sequence[Progress]) -> None:
        usage = total(budget.usage for budget in self.commons.budgets.values())
        await self.inner.publish(
            [each.model_copy(update={"section": self.number, "usage": usage}) for each in notes]
        )
