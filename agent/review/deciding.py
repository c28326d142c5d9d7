"""One decision on one claim, from the request to the stored result."""

from dataclasses import replace

from agent.annotations.clean import wording
from agent.annotations.text import CheckedText
from agent.export.audit import is_assembled
from agent.jobs.admission import Caller, Refused
from agent.jobs.service import Runs
from agent.llm.transcript import Transcript
from agent.offload import WorkerLost, compute
from agent.research.budget import total
from agent.research.finish.checking import judging_for
from agent.review import checking
from agent.review.applying import applied, own_span, with_replaced
from agent.review.decisions import MAX_DECISIONS, Asked, Decision, History
from agent.schema.evidence import Evidence
from agent.schema.result import CONFIRMED, Action, Claim, Result, Revision, root_id
from agent.settings import ConfigError
from agent.store.reviews import Reviewed, ReviewStore

_STALE = "This answer was changed elsewhere, perhaps in another tab. Load it again, then decide."
_NO_NOTE = "No reason was given."


async def decide(runs: Runs, stored: Reviewed, claim_id: str, asked: Asked, caller: Caller) -> Result:
    now, history = stored.record.result, History.model_validate_json(stored.history)
    if asked.version not in (None, now.version):
        raise Refused(409, _STALE)
    claim, evidence = next((each for each in now.claims if each.id == claim_id), None), None
    if asked.action == "undo" and (earlier := history.undone(claim_id)):
        history = earlier
    elif claim is None:
        raise Refused(404, "There is no such claim in that run.")
    elif asked.action == "undo":
        raise Refused(422, "There is no decision on that claim to undo.")
    elif len(history.decisions) >= MAX_DECISIONS:
        raise Refused(
            422, f"A run holds up to {MAX_DECISIONS:,} decisions. Check its clean copy as a new draft."
        )
    elif asked.action == "dismiss":
        history = _with_decision(history, stored, claim, "dismiss", _dismissed(now, claim, asked.note))
    else:
        history, evidence = await _rechecked(runs, stored, history, claim, asked.action, asked.text, caller)
    result = await compute(
        applied, stored.original, history, now.version + 1, evidence or stored.record.evidence
    )
    if not all(text.strip() for text in result.texts.values()):
        raise Refused(422, "That would leave no text at all. Edit the claim instead.")
    if not await ReviewStore(runs.services.database).save(result, evidence, history.model_dump_json()):
        raise Refused(409, _STALE)
    return result


def _dismissed(result: Result, claim: Claim, note: str | None) -> CheckedText:
    if claim.verdict in (*CONFIRMED, "analysis"):
        raise Refused(422, "The checker has no doubt about that claim, so there is nothing to dismiss.")
    return own_span(result, claim.model_copy(update={"dismissed": note or _NO_NOTE}))


async def _rechecked(
    runs: Runs,
    stored: Reviewed,
    history: History,
    claim: Claim,
    action: Action,
    typed: str | None,
    caller: Caller,
) -> tuple[History, Evidence | None]:
    """The evidence is None if nothing new was read."""
    result = stored.record.result
    written = {"accept": claim.suggestion, "edit": typed}.get(action)
    if action == "accept" and not written:
        raise Refused(422, "That claim has no suggestion to accept. Edit it instead.")
    if claim.field == "data":
        raise Refused(422, "That claim is a value of the data. Its flag can be dismissed, and no more.")
    if not claim.end or (written != "" and await compute(is_assembled, result)):
        raise Refused(422, "That claim is an extract, not a sentence that can be reworded.")
    revision = Revision(
        claim_id=claim.id, before=wording(result, claim), after="", reason=claim.reason, by="editor"
    )
    if written == "":
        return _with_decision(history, stored, claim, action, CheckedText(""), revision), None
    transcript = await runs.services.store.transcript(result.id, caller.owner) or Transcript()
    try:
        run = checking.small_run(runs.services, stored.record, transcript.options, claim, caller.owner)
    except ConfigError as error:
        raise Refused(400, str(error)) from None
    # An edit that no model reads costs nothing.
    is_free = written is not None and judging_for(run).endpoint is None
    try:
        async with runs.reserved(run.job, caller, run.budget, is_free=is_free):
            if written is None:
                checked = await checking.looked_at_again(run, stored, claim)
            else:
                checked = await checking.edited(run, stored, claim, written)
    except (TimeoutError, WorkerLost):
        raise Refused(
            503, "That could not be checked in time, so nothing was changed. Try again.", 30
        ) from None
    made = revision.model_copy(update={"after": checked.wording}) if written else None
    if written is None and claim.dismissed:
        # The editor's decision outlasts a second look that leaves the same doubt.
        kept = (
            each.model_copy(update={"dismissed": claim.dismissed}) if each.reason == claim.reason else each
            for each in checked.text.claims
        )
        checked = replace(checked, text=replace(checked.text, claims=tuple(kept)))
    history = _with_decision(history, stored, claim, action, checked.text, made, run.warnings)
    spent = total([history.spent, run.budget.usage])
    history = history.model_copy(
        update={"documents": (*history.documents, *checked.documents), "spent": spent}
    )
    return history, None if run.evidence == stored.record.evidence else run.evidence


def _with_decision(
    history: History,
    stored: Reviewed,
    claim: Claim,
    action: Action,
    new: CheckedText,
    revision: Revision | None = None,
    warnings: list[str] | None = None,
) -> History:
    whole = with_replaced(stored.original, history, claim.id, new, action)
    decision = Decision(
        root=root_id(claim.id),
        text=whole.text,
        claims=whole.claims,
        revision=revision,
        warnings=tuple(warnings or ()),
    )
    return history.model_copy(update={"decisions": (*history.decisions, decision)})
