"""Repair is a visible patch: only flagged claims change, and each change is checked and listed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from agent.annotations.text import CheckedText
from agent.grounding.annotate import annotate
from agent.grounding.cases import Examination
from agent.grounding.judges.model import patches
from agent.grounding.patches import patched
from agent.grounding.verdict import decide
from agent.llm.messages import Reply
from agent.research.finish.memory import Memory, Repair
from agent.research.judging import Judging
from agent.schema.activities import Repairing
from agent.schema.result import CONFIRMED, FLAGGED, Revision


async def repaired(
    judging: Judging,
    examination: Examination,
    numbers: Sequence[int] | None = None,
    memory: Memory | None = None,
) -> CheckedText:
    """Of these claims, or of all. A draft is never changed: its corrections become suggestions."""
    cases, repairs = examination.cases, memory.repairs if memory else {}
    decisions = {
        number: decide(cases[number], examination)
        for number in (range(len(cases)) if numbers is None else numbers)
    }
    flagged = {
        number: decision.reason
        for number, decision in decisions.items()
        if decision.verdict in FLAGGED and cases[number].signals.sources
    }
    earlier = {number: known for number in flagged if (known := repairs.get(cases[number].statement.wording))}
    new = {number: reason for number, reason in flagged.items() if number not in earlier}
    is_draft = examination.setting.is_draft
    proposed = await _proposed(judging, examination, new) if new and judging.endpoint else {}
    proposed |= {number: known.text for number, known in earlier.items() if known.text is not None}
    # A text that loses every claim has been thrown away, not repaired.
    if is_draft or sum(not text for text in proposed.values()) == len(cases):
        proposed = {number: text for number, text in proposed.items() if text}
    repairs |= {cases[number].statement.wording: Repair(None) for number in new}
    if not proposed:
        return await judging.pure(annotate, examination)
    judged = [case for known in earlier.values() for case in known.cases]
    trial, places = await judging.pure(patched, examination, proposed, judged)
    # A correction that could not be judged is simply not used, which needs no warning.
    quiet = replace(judging, warn=lambda _: None)
    unjudged = [place for number in new for place in places.get(number, ())]
    trial = await quiet.rule(trial, unjudged, look_again=False)
    repairs |= {
        cases[number].statement.wording: Repair(proposed[number], [trial.cases[place] for place in own])
        for number, own in places.items()
    }
    accepted = {
        number: proposed[number]
        for number, own in places.items()
        if not proposed[number] or _holds(trial, own, must_confirm=is_draft or judging.judge == "model")
    }
    if is_draft:
        return _with_suggestions(
            await judging.pure(annotate, examination),
            {number: _written(trial, places[number]) for number in accepted},
        )
    final, places = (
        (trial, places)
        if len(accepted) == len(places)
        else await judging.pure(patched, examination, accepted, trial.cases)
    )
    revisions = [
        Revision(
            claim_id=str(own[0]) if own else "",
            before=_written(examination, [number]),
            after=_written(final, own),
            reason=flagged[number],
        )
        for number, own in places.items()
    ]
    return replace(await judging.pure(annotate, final), revisions=tuple(revisions))


async def _proposed(judging: Judging, examination: Examination, flagged: Mapping[int, str]) -> dict[int, str]:
    await judging.calls.tell(Repairing(reasons=tuple(flagged.values())))
    _, outcomes = await judging.ask(examination, list(flagged), "repair")
    replies = [(brief, outcome) for brief, outcome in outcomes if isinstance(outcome, Reply)]
    return {
        number: text
        for brief, reply in replies
        for number, text in patches(brief, reply.message.text).items()
    }


def _holds(trial: Examination, places: Sequence[int], *, must_confirm: bool) -> bool:
    verdicts = {decide(trial.cases[place], trial).verdict for place in places}
    return bool(verdicts) and verdicts <= (CONFIRMED if must_confirm else {*CONFIRMED, "weak"})


def _written(examination: Examination, places: Sequence[int]) -> str:
    spans = [examination.cases[place].statement for place in places]
    return examination.text[spans[0].start : spans[-1].end] if spans else ""


def _with_suggestions(checked: CheckedText, suggestions: Mapping[int, str]) -> CheckedText:
    claims = (
        claim.model_copy(update={"suggestion": suggestions.get(number)})
        for number, claim in enumerate(checked.claims)
    )
    return replace(checked, claims=tuple(claims))
