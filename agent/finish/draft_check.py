"""Mode check: a verdict for each claim of the user's own text."""

from dataclasses import replace

from agent.finish import checking
from agent.finish.answer import Answer
from agent.grounding.checker import Checked
from agent.grounding.findings import Finding
from agent.loop import Draft, Loop
from agent.opening import opening, task
from agent.plaintext import escape_markdown
from agent.run import Run
from agent.toolbox import retrieve
from tools.words import terms

_QUERY_WORDS = 30
_SHARED_TERMS = 2


async def check_draft(run: Run) -> Answer:
    """The draft's own links have been read. What they leave open is researched."""
    assert run.original
    text, ended = run.original.text, Draft("finished")
    checked = await checking.by_rules(run, text)
    if run.settings.search and _open(checked):
        if run.endpoint:
            assignment = f"{task(run)}\n\nOpen claims:\n" + "\n".join(
                f"- {each.claim.text}" for each in _open(checked)
            )
            ended = await Loop(run, run.endpoint, await opening(run, run.endpoint, assignment)).research()
            checked = await checking.by_rules(run, text)
        if overlooked := _not_looked_for(run, checked):
            await _look_up(run, [finding.claim.text for finding in overlooked])
            checked = await checking.by_rules(run, text)
        if not run.budget.tool_calls_left and _not_looked_for(run, checked):
            ended = replace(ended, stop_reason="tool_call_limit")
        checked = _without_false_alarms(run, checked)
    checked = await checking.by_judge(run, checked)

    answer = Answer("answered", ended.stop_reason, checked.markdown, checked.claims, checked.cited_urls)
    if run.search_failure and not run.evidence.documents:
        why = escape_markdown(run.search_failure.message)
        answer.mark_partial("search_unavailable", "Search is unavailable, so nothing was checked", why)
        answer.status = "search_unavailable"
    elif ended.failure:
        answer.mark_partial(
            ended.stop_reason, "Checked without the model", escape_markdown(ended.failure.message)
        )
    return answer


def _open(checked: Checked) -> list[Finding]:
    return [each for each in checked.findings if each.claim.verdict in ("weak", "unchecked", "unsupported")]


def _not_looked_for(run: Run, checked: Checked) -> list[Finding]:
    """Open claims that no search which worked was about."""
    queries = [set(terms(query)) for query, failure in run.searches.items() if failure is None]

    def was_looked_for(claim: set[str]) -> bool:
        return any(len(claim & query) >= min(_SHARED_TERMS, len(claim), len(query) or 1) for query in queries)

    return [finding for finding in _open(checked) if not was_looked_for(set(terms(finding.claim.text)))]


async def _look_up(run: Run, claims: list[str]) -> None:
    """One search for each claim and then its best page, so half the calls go to each."""
    affordable = claims[: max(1, run.budget.tool_calls_left // 2)]
    found = await retrieve.search(run, [" ".join(claim.split()[:_QUERY_WORDS]) for claim in affordable])
    await retrieve.read(run, [outcome.documents[0].url for outcome in found if outcome.documents])


def _without_false_alarms(run: Run, checked: Checked) -> Checked:
    """A claim with no source of its own, for which nobody looked, has not failed."""
    reason = "search was failing" if run.search_failure else "the budget ended before it was researched"
    changes = {"verdict": "unchecked", "reason": reason, "source_url": None, "passage": None, "page": None}
    spared = {
        id(finding): replace(finding, claim=finding.claim.model_copy(update=changes))
        for finding in _not_looked_for(run, checked)
        if not finding.statement.urls
    }
    return replace(checked, findings=tuple(spared.get(id(finding), finding) for finding in checked.findings))
