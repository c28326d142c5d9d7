"""Mode check: a verdict for each claim of the user's own text."""

from agent.finish import checking
from agent.finish.answer import Answer
from agent.grounding.checker import Checked
from agent.loop import Loop
from agent.opening import opening, task
from agent.plaintext import escape_markdown
from agent.run import Run
from agent.toolbox import retrieve

_QUERY_WORDS = 30


async def check_draft(run: Run) -> Answer:
    """The draft's own links have been read. What they leave open is researched."""
    assert run.original
    text, stop_reason = run.original.text, "finished"
    checked = await checking.by_rules(run, text)
    if (claims := _open_claims(checked)) and run.settings.search:
        if run.endpoint:
            assignment = f"{task(run)}\n\nOpen claims:\n" + "\n".join(f"- {claim}" for claim in claims)
            ended = await Loop(run, run.endpoint, await opening(run, run.endpoint, assignment)).research()
            stop_reason = ended.stop_reason
            if ended.failure:
                run.warn(f"Code did the searching, since the model did not. {ended.failure.message}")
        if not run.searches:
            await _look_up(run, claims)
        checked = await checking.by_rules(run, text)
    checked = await checking.by_judge(run, checked)

    answer = Answer("answered", stop_reason, checked.markdown, list(checked.claims), list(checked.cited_urls))
    if run.search_failure and not run.evidence.documents:
        why = escape_markdown(run.search_failure.message)
        answer.mark_partial("search_unavailable", "Search is unavailable, so nothing was checked", why)
        answer.status = "search_unavailable"
    elif stop_reason.startswith("model_"):
        answer.mark_partial(stop_reason, "Checked without the model", "A full check may settle more claims.")
    return answer


def _open_claims(checked: Checked) -> list[str]:
    return [claim.text for claim in checked.claims if claim.verdict in ("weak", "unchecked", "unsupported")]


async def _look_up(run: Run, claims: list[str]) -> None:
    """One search for each claim and then its best page, so half the calls go to each."""
    affordable = claims[: max(1, run.budget.tool_calls_left // 2)]
    if len(affordable) < len(claims):
        run.warn(
            f"The limit on tool calls allowed a search for {len(affordable)} of {len(claims)} open claims."
        )
    found = await retrieve.search(run, [" ".join(claim.split()[:_QUERY_WORDS]) for claim in affordable])
    await retrieve.read(run, [outcome.documents[0].url for outcome in found if outcome.documents])
