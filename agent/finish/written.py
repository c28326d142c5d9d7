"""From the model's draft to the checked answer of each mode."""

from collections.abc import Awaitable, Callable, Mapping

from agent.effects import compute
from agent.finish import checking, topic
from agent.finish.absence import mentions, nothing_found, unseen_designations
from agent.finish.answer import Answer
from agent.finish.extracts import extracts, gather
from agent.finish.links import without_original
from agent.finish.passes import finishing_pass
from agent.finish.tags import Tagged, read_tags
from agent.grounding.checker import Checked
from agent.languages import language_name
from agent.loop import Draft
from agent.plaintext import escape_markdown
from agent.result import ModeName
from agent.run import Run

_CUT_OFF = "The model ran out of room, so this stops short. Ask a narrower question."
_UNRESEARCHED = "The model answered from memory, and no source backs this. Ask again, or use another model."
_SECTION_SOURCE_CHARS = 14_000
_SIMPLE_ANSWER_CHARS = 600


async def finish(run: Run, draft: Draft) -> Answer:
    tagged = read_tags(draft.text)
    if not tagged.text and not tagged.not_found:
        return await _assembled(run, draft)
    if not run.evidence.documents and not run.searches:
        return await _unresearched(run, tagged)
    if tagged.not_found or not run.evidence.documents:
        return nothing_found(run)
    if await _invents_its_subject(run, tagged.text):
        return nothing_found(run)
    answer = await _WRITERS.get(run.request.mode, _report)(run, tagged)
    if not answer.claims and not answer.sources and "could not find" in answer.report.lower():
        return nothing_found(run)
    if draft.cut_off:
        answer.mark_partial("cut_off", "Cut off", _CUT_OFF)
    elif answer.status == "answered":
        answer.stop_reason = draft.stop_reason
    return answer


async def _assembled(run: Run, draft: Draft) -> Answer:
    """The model gave no answer. What was paid for is not thrown away."""
    why = _why(draft)
    if draft.failure and draft.failure.cause != "budget" and not (run.evidence.documents or run.searches):
        return Answer("failed", draft.stop_reason, why)
    await gather(run)
    answer = await extracts(run, why)
    if answer.status == "answered":
        answer.status, answer.stop_reason = "partial", draft.stop_reason
    elif answer.status == "not_found" and (run.evidence.documents or draft.failure):
        # The research was cut short, so finding nothing proves nothing.
        return Answer("partial", draft.stop_reason, f"{why} Nothing retrieved by then bears on the question.")
    return answer


async def _unresearched(run: Run, tagged: Tagged) -> Answer:
    if tagged.not_found:
        return Answer(
            "failed", "unresearched", "The model gave up without searching. Ask again, or use another model."
        )
    answer = _answer(await checking.by_rules(run, tagged.text))
    answer.mark_partial("unresearched", "Unresearched", _UNRESEARCHED)
    return answer


async def _invents_its_subject(run: Run, text: str) -> bool:
    """A model that should have said NOT_FOUND: no source names the thing, and nothing said of it holds."""
    unseen = [] if run.original else await compute(unseen_designations, run.subject, run.evidence.documents)
    if not unseen:
        return False
    claims = (await checking.by_rules(run, text)).claims
    about_it = [claim for claim in claims if mentions(claim.text, unseen)]
    return not checking.backed(claims) or (bool(about_it) and checking.flagged(about_it) == about_it)


async def _report(run: Run, tagged: Tagged) -> Answer:
    return _answer(await checking.fully(run, tagged.text))


async def _quick(run: Run, tagged: Tagged) -> Answer:
    category = tagged.category or ("simple" if len(tagged.text) <= _SIMPLE_ANSWER_CHARS else "complex")
    full = _answer(await checking.fully(run, tagged.text, simple=category == "simple"))
    full.category = category
    if category != "complex":
        return full
    full.research_report = full.report
    await run.tell("writing", "Distilling a short answer")
    distilled = await finishing_pass(run, full.report)
    if distilled.text and not distilled.cut_off:
        short = await checking.fully(run, distilled.text)
        full.report = short.markdown
        _merge(full, short, first=True)
    else:
        full.mark_partial(distilled.stop_reason, "The full report, not shortened", _why(distilled))
    return full


async def _topic(run: Run, tagged: Tagged) -> Answer:
    await run.tell("writing", "Writing the report")
    written = await finishing_pass(run, tagged.text, source_chars=_SECTION_SOURCE_CHARS)
    answer = _answer(await checking.fully(run, topic.arrange(written.text or tagged.text)))
    if written.cut_off:
        answer.mark_partial("cut_off", "Cut off", _CUT_OFF)
    elif not written.text:
        answer.mark_partial(written.stop_reason, "Research notes, not a finished report", _why(written))
    return answer


async def _write(run: Run, tagged: Tagged) -> Answer:
    # The one repair is kept for the article, which is what gets published.
    findings = _answer(await checking.fully(run, tagged.text, may_repair=False))
    language = language_name(run.request.language or "hi")
    await run.tell("writing", f"Writing the article in {language}")
    written = await finishing_pass(run, findings.report, language=language)
    if not written.text:
        findings.mark_partial(written.stop_reason, "Findings only, with no article", _why(written))
        return findings
    headline, _, body = written.text.partition("\n")
    # A headline is read more than any sentence, so it is checked as one and not skipped as a heading.
    article = await checking.fully(run, f"{headline.strip('#* ')}\n\n{body.strip()}".strip())
    findings.article, findings.article_claims_start = without_original(article.markdown), len(findings.claims)
    _merge(findings, article, first=False)
    if written.cut_off:
        findings.mark_partial(
            "cut_off", "The article is cut off", "The model ran out of room. Try a shorter original."
        )
    return findings


_WRITERS: Mapping[ModeName, Callable[[Run, Tagged], Awaitable[Answer]]] = {
    "quick": _quick,
    "topic": _topic,
    "write": _write,
}


def _answer(checked: Checked) -> Answer:
    return Answer("answered", "finished", checked.markdown, list(checked.claims), list(checked.cited_urls))


def _merge(answer: Answer, checked: Checked, *, first: bool) -> None:
    answer.claims = [*checked.claims, *answer.claims] if first else [*answer.claims, *checked.claims]
    answer.sources = list(dict.fromkeys([*answer.sources, *checked.cited_urls]))


def _why(draft: Draft) -> str:
    if draft.failure:
        return escape_markdown(draft.failure.message)
    if draft.cut_off:
        return "The model ran out of room before it had answered. Ask a narrower question."
    cause = draft.stop_reason.replace("_", " ")
    return f"The model wrote no answer ({cause}). Ask again, or use another model."
