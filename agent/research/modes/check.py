"""Mode check: a verdict for each claim of the user's own text."""

from dataclasses import replace

import prompts
from agent.grounding.cases import Case, Examination
from agent.grounding.verdict import decide
from agent.research.budget import Limits
from agent.research.context import Run
from agent.research.ending import Ending
from agent.research.finish import checking
from agent.research.finish.answer import Answer
from agent.research.loop import Loop
from agent.research.mode import DRAFT, Mode
from agent.research.opening import opening, task
from agent.research.tool_calls import retrieve
from tools.text.plaintext import escape_markdown
from tools.text.words import terms

_QUERY_WORDS = 30
_SHARED_TERMS = 2


async def _work(run: Run) -> Answer:
    """The draft's own links have been read. What they leave open is researched."""
    assert run.original
    text, ended = run.original.text, Ending("finished")
    examination = await checking.by_rules(run, text)
    if run.settings.search and _open(examination):
        if run.endpoint:
            listed = "\n".join(f"- {case.statement.text}" for case in _open(examination).values())
            assignment = f"{task(run)}\n\n{prompts.render('parts.open_claims', claims=listed)}"
            ended = await Loop(run, run.endpoint, await opening(run, run.endpoint, assignment)).research()
            examination = await checking.by_rules(run, text)
        if overlooked := _not_looked_for(run, examination):
            await _look_up(run, [case.statement.text for case in overlooked.values()])
            examination = await checking.by_rules(run, text)
        if not run.budget.tool_calls_left and _not_looked_for(run, examination):
            ended = replace(ended, stop_reason="tool_call_limit")
        examination = _without_false_alarms(run, examination)

    answer = Answer("answered", ended.stop_reason, await checking.judge_and_repair(run, examination))
    if run.search_failure and not run.evidence.documents:
        why = escape_markdown(run.search_failure.message)
        answer.mark_partial("search_unavailable", "Search is unavailable, so nothing was checked", why)
        answer.status = "search_unavailable"
    elif ended.failure:
        answer.mark_partial(
            ended.stop_reason, "Checked without the model", escape_markdown(ended.failure.message)
        )
    return answer


def _open(examination: Examination) -> dict[int, Case]:
    """Claims with no source that seems to cover them. A well-covered paraphrase only awaits its judge."""
    verdicts = {
        number: (decide(case, examination).verdict, case) for number, case in enumerate(examination.cases)
    }
    return {
        number: case
        for number, (verdict, case) in verdicts.items()
        if verdict in ("unchecked", "unsupported")
        or (verdict == "weak" and case.signals.score < 0.5 and not case.statement.is_heading)
    }


def _not_looked_for(run: Run, examination: Examination) -> dict[int, Case]:
    """Open claims that no search which worked was about."""
    queries = [set(terms(query)) for query, failure in run.searches.items() if failure is None]

    def was_looked_for(claim: set[str]) -> bool:
        return any(len(claim & query) >= min(_SHARED_TERMS, len(claim), len(query) or 1) for query in queries)

    return {
        number: case
        for number, case in _open(examination).items()
        if not was_looked_for(set(terms(case.statement.text)))
    }


async def _look_up(run: Run, claims: list[str]) -> None:
    """One search for each claim and then its best page, so half the calls go to each."""
    affordable = claims[: max(1, run.budget.tool_calls_left // 2)]
    found = await retrieve.search(run, [" ".join(claim.split()[:_QUERY_WORDS]) for claim in affordable])
    await retrieve.read(run, [outcome.documents[0].url for outcome in found if outcome.documents])


def _without_false_alarms(run: Run, examination: Examination) -> Examination:
    """A claim with no source of its own, for which nobody looked, has not failed."""
    reason = "search was failing" if run.search_failure else "the budget ended before it was researched"
    spared = {
        number: replace(case, signals=replace(case.signals, unread=case.signals.unread or reason))
        for number, case in _not_looked_for(run, examination).items()
        if not case.statement.urls
    }
    return examination.with_cases(spared)


MODE = Mode(
    name="check",
    label="Check my draft",
    about="Paste, link or attach a draft for a verdict on each claim",
    icon="list-checks",
    starters={
        "A draft with one mistake": "The Eiffel Tower opened in 1889. It is 530 metres tall. "
        "It was built for that year's World's Fair in Paris."
    },
    input=DRAFT,
    limits=Limits(turns=12, tool_calls=40, tokens=300_000, cost_usd=0.50, seconds=600),
    prompt="check",
    work=_work,
)
