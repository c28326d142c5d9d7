"""A deep report from its start to its end: plan, sections, a second round, and the closing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from agent.annotations.marks import mark_of, marked
from agent.annotations.text import CheckedText, joined
from agent.llm.messages import ModelFailure
from agent.offload import compute
from agent.research.budget import Limits
from agent.research.context import Run
from agent.research.deep import layout
from agent.research.deep.brief import brief_for
from agent.research.deep.closing import close
from agent.research.deep.commons import Commons
from agent.research.deep.conclusion import STOPPED, conclusion
from agent.research.deep.earlier import earlier_section
from agent.research.deep.layout import Chapter, Closing, Trouble
from agent.research.deep.planning import NEEDS_A_MODEL, USUAL_WORDS, own_title, propose
from agent.research.deep.repeats import without_repeats
from agent.research.deep.second_round import read_together
from agent.research.deep.section import Assignment, Outcome
from agent.research.deep.team import Team
from agent.research.ending import Ending, failed
from agent.research.finish.answer import Answer
from agent.research.steps import Stopped
from agent.schema.activities import SectionStage, SectionState
from agent.schema.outline import Section
from agent.schema.result import Claim
from tools.text.plaintext import escape_markdown

# Each round's share of the budget that is left when it starts.
_FIRST_SHARE, _SECOND_SHARE = 0.7, 0.5
_SECOND_TURNS = 4
# Shares of the report's length: for all the sections together, and the least for a second round's addition.
_BODY_SHARE, _ADDITION_SHARE = 0.85, 0.05
_LEAST_WORDS = 80


async def write_report(run: Run) -> Answer:
    if run.endpoint is None:
        return Answer.notice("failed", "needs_model", NEEDS_A_MODEL)
    sections = run.request.outline
    if sections is None:
        proposal = await propose(run)
        if isinstance(proposal, ModelFailure):
            ending = failed(run, proposal)
            return Answer.notice("failed", ending.stop_reason, ending.why_unfinished)
        sections = proposal.sections
    commons = Commons.of(run.job.id)
    commons.budgets[""] = run.budget
    try:
        return await _Report(run, Team(run, commons), _chapters(run, sections)).write()
    finally:
        commons.close()


def _chapters(run: Run, sections: Sequence[Section]) -> list[Chapter]:
    chapters = []
    for number, section in enumerate(sections, 1):
        heading, body = CheckedText(f"## {escape_markdown(section.title)}"), None
        if earlier := earlier_section(run, section.title):
            # A title that the model chose keeps its verdict, as the body does.
            name = f"kept-{number}"
            heading = layout.with_ids(earlier.heading, name) if earlier.heading.claims else heading
            body = None if section.action == "write" else layout.with_ids(earlier.body, name)
        chapters.append(Chapter(number, section, heading, body))
    return chapters


class _Task(NamedTuple):
    chapter: Chapter
    questions: list[str]
    words: int


@dataclass
class _Report:
    run: Run
    team: Team
    chapters: list[Chapter]
    _stop_reason: str = "finished"
    _rounds: int = 0
    _closing: Closing = field(default_factory=Closing)
    # Why there is no summary.
    _unclosed: Trouble | None = None

    async def write(self) -> Answer:
        try:
            await self._first_round()
            if any(each.body for each in self.chapters):
                await self._second_round()
                closing = await close(self.run, self.chapters)
                if isinstance(closing, Ending):
                    self._unclosed = Trouble(closing.stop_reason, closing.why_unfinished)
                else:
                    self._closing = closing
        except Stopped:
            self._unclosed = STOPPED
            for each in self.chapters:
                each.trouble = each.trouble or (None if each.body or each.is_not_found else STOPPED)
        return await compute(
            conclusion, self.run, self.chapters, self._closing, self._unclosed, self._stop_reason
        )

    async def _first_round(self) -> None:
        """If the budget covers only some sections, the rest get what those leave."""
        waiting = [each for each in self.chapters if each.body is None or each.section.action == "extend"]
        await self.run.tell(*(_state(each, "waiting" if each in waiting else None) for each in self.chapters))
        while waiting and (
            slices := self.team.slices(len(waiting), _FIRST_SHARE, self.run.budget.limits.turns)
        ):
            await self._round(
                [_Task(each, each.section.questions, self._words_each) for each in waiting], slices
            )
            waiting = waiting[len(slices) :]
        for each in waiting:
            each.trouble = _limit_reached(self.run)
        await self.run.tell(*map(_state, waiting))

    async def _second_round(self) -> None:
        findings = await read_together(self.run, self.chapters, self._words_each)
        gaps = [
            # A section that fell short may make up its length.
            _Task(
                each,
                findings.questions[each.number],
                max(self._words(_ADDITION_SHARE), round(self._words_each - each.words, -1)),
            )
            for each in self.chapters
            # What the user asked to keep is left as it is.
            if each.number in findings.questions and each.section.action != "keep" and not each.trouble
        ]
        if slices := self.team.slices(len(gaps), _SECOND_SHARE, _SECOND_TURNS):
            await self._round(gaps, slices, is_optional=True)
        bodies = await compute(without_repeats, self.chapters, findings.repeats)
        for each in self.chapters:
            each.body = bodies.get(each.number)

    async def _round(
        self, tasks: Sequence[_Task], slices: Sequence[Limits], *, is_optional: bool = False
    ) -> None:
        self._rounds += 1
        assignments = list(map(self._assignment, tasks, slices))

        def after(assignment: Assignment, outcome: Outcome) -> Chapter:
            return _with_outcome(
                self.chapters[assignment.number - 1], assignment, outcome, is_optional=is_optional
            )

        await self.run.tell(*(_state(self.chapters[each.number - 1], "working") for each in assignments))
        try:
            await self.team.work(assignments, lambda *given: _state(after(*given)))
        finally:
            for each in assignments:
                if outcome := self.team.outcomes.get(each.name):
                    self.chapters[each.number - 1] = after(each, outcome)
                    if outcome.stop_reason != "finished" and not is_optional:
                        self._stop_reason = outcome.stop_reason

    def _assignment(self, task: _Task, limits: Limits) -> Assignment:
        chapter, questions, words = task
        run, title = self.run, chapter.section.title
        return Assignment(
            job=run.job.model_copy(update={"documents": (), "history": ()}),
            name=f"{self._rounds}-{chapter.number}",
            number=chapter.number,
            title=title,
            checks_title=run.request.outline is None and chapter.body is None and title != own_title(run),
            brief=brief_for(run, self.chapters, chapter, questions, words),
            focus=" ".join([title, *(questions or [run.subject])]),
            limits=limits,
            known=run.evidence,
            given_urls=run.given_urls,
        )

    @property
    def _words_each(self) -> int:
        return self._words(_BODY_SHARE / len(self.chapters))

    def _words(self, share: float) -> int:
        return max(_LEAST_WORDS, int(round(share * (self.run.request.words or USUAL_WORDS), -1)))


def _with_outcome(
    chapter: Chapter, assignment: Assignment, outcome: Outcome, *, is_optional: bool
) -> Chapter:
    """The chapter with what was written for it. An optional addition that fails takes nothing from it."""
    unanswered = [*chapter.unanswered, *outcome.unanswered]
    if outcome.text is None or (is_optional and outcome.trouble):
        if is_optional:
            return replace(chapter, unanswered=unanswered)
        return replace(
            chapter, unanswered=unanswered, is_not_found=outcome.is_not_found, trouble=outcome.trouble
        )
    heading, text = chapter.heading, layout.with_ids(outcome.text, assignment.name)
    if assignment.checks_title:
        end = len(text.text.partition("\n")[0]) if text.text.startswith("## ") else 0
        heading, text = (
            text[:end] if end else CheckedText(f"## Section {chapter.number}"),
            text[end:].stripped(),
        )
    body = joined([*filter(None, [chapter.body]), layout.as_subsections(text)], "\n\n")
    return Chapter(chapter.number, chapter.section, heading, body, unanswered, trouble=outcome.trouble)


def _state(chapter: Chapter, state: SectionStage | None = None) -> SectionState:
    ended: SectionStage = "done" if chapter.body else "not_found" if chapter.is_not_found else "failed"
    return SectionState(
        number=chapter.number,
        title=chapter.section.title,
        state=state or ended,
        markdown=marked(chapter.body.text, chapter.body.claims, _bold_mark)
        if chapter.body and not state
        else "",
    )


def _bold_mark(claim: Claim) -> str:
    return f"**{mark_of(claim)}**" if claim.is_flagged else mark_of(claim)


def _limit_reached(run: Run) -> Trouble:
    assert run.endpoint
    left = run.budget.left(run.effects.elapsed)
    if left.seconds <= 0:
        return Trouble("time_limit", "The time limit was reached. Try again, or ask for less.")
    if left.tool_calls <= 2 and not (run.job.documents or run.request.urls):
        return Trouble("tool_call_limit", "The limit on searches and pages was reached. Raise it.")
    return Trouble(run.budget.tightest(run.endpoint.price), "The budget does not cover more. Raise it.")
