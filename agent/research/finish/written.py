"""Research by the model, then what every mode does with what it wrote."""

from collections.abc import Awaitable, Callable

from agent.offload import compute
from agent.research.context import Run
from agent.research.ending import Ending
from agent.research.finish import checking
from agent.research.finish.absence import mentions, nothing_found, unseen_designations
from agent.research.finish.answer import Answer
from agent.research.finish.extracts import extracts, gather, how_to_get_a_model
from agent.research.finish.live.text import Layout, LiveText
from agent.research.finish.tags import Tagged, read_tags
from agent.research.loop import Loop
from agent.research.opening import opening, task
from agent.schema.result import FLAGGED

CUT_OFF = "The model ran out of room, so this stops short. Ask a narrower question."
_UNRESEARCHED = "The model answered from memory, and no source backs this. Ask again, or use another model."
_NO_ALLOWANCE = "The limit of 0 searches and pages allowed no research, so no source backs this. Raise it."
_PLAIN = Layout()

Finish = Callable[[Run, Tagged, LiveText], Awaitable[Answer]]


async def _as_written(run: Run, tagged: Tagged, live: LiveText) -> Answer:
    return Answer.of(await live.checked(tagged.text))


async def research_and_finish(
    run: Run, finish: Finish = _as_written, layout: Layout | None = _PLAIN
) -> Answer:
    """`finish` is the mode's own way from a researched text to its checked answer.

    With no `layout` that text is only notes, which nobody is shown.
    """
    if run.endpoint is None:
        await gather(run)
        return await extracts(run, how_to_get_a_model(run))
    live, messages = LiveText(run, layout), await opening(run, run.endpoint, task(run))
    ending = await Loop(run, run.endpoint, messages, live.write if layout else None).research()
    tagged = read_tags(ending.text)
    if not tagged.text and not tagged.not_found:
        return await _assembled(run, ending)
    if not run.evidence.documents and not run.searches:
        return await _unresearched(run, tagged)
    if not run.evidence.documents or await _invents_its_subject(run, tagged):
        return nothing_found(run)
    if tagged.not_found:
        return await _what_was_found(run, tagged.text)
    answer = await finish(run, tagged, live)
    report = answer.report
    if not report.claims and not answer.sources and "could not find" in report.text.lower():
        return nothing_found(run)
    if ending.cut_off:
        answer.mark_partial("cut_off", "Cut off", CUT_OFF)
    elif answer.status == "answered":
        answer.stop_reason = ending.stop_reason
    return answer


async def _assembled(run: Run, ending: Ending) -> Answer:
    """The model gave no answer. What was paid for is not thrown away."""
    why = ending.why_unfinished
    if ending.failure and ending.failure.cause != "budget" and not (run.evidence.documents or run.searches):
        return Answer.notice("failed", ending.stop_reason, why)
    await gather(run)
    answer = await extracts(run, why)
    if answer.status == "answered":
        answer.status, answer.stop_reason = "partial", ending.stop_reason
    elif answer.status == "not_found" and (run.evidence.documents or ending.failure):
        # The research was cut short, so finding nothing proves nothing.
        report = f"{why} Nothing retrieved by then bears on the question."
        return Answer.notice("partial", ending.stop_reason, report)
    return answer


async def _unresearched(run: Run, tagged: Tagged) -> Answer:
    no_allowance = None if run.budget.limits.tool_calls else _NO_ALLOWANCE
    if tagged.not_found:
        report = no_allowance or "The model gave up without searching. Ask again, or use another model."
        return Answer.notice("failed", "unresearched", report)
    answer = Answer.of(await checking.annotated(run, await checking.by_rules(run, tagged.text)))
    answer.mark_partial("unresearched", "Unresearched", no_allowance or _UNRESEARCHED)
    return answer


async def _what_was_found(run: Run, text: str) -> Answer:
    examination = await checking.judged(run, await checking.by_rules(run, text))
    return nothing_found(run, await checking.annotated(run, examination))


async def _invents_its_subject(run: Run, tagged: Tagged) -> bool:
    """A model that should have said NOT_FOUND: no source names the thing, and nothing said of it holds."""
    if run.original or tagged.not_found:
        return False
    if not (unseen := await compute(unseen_designations, run.subject, run.evidence.documents)):
        return False
    claims = (await checking.annotated(run, await checking.by_rules(run, tagged.text))).claims
    about_it = [claim for claim in claims if mentions(claim.text, unseen)] or claims
    return all(claim.verdict in FLAGGED or claim.score < 0.5 for claim in about_it)
