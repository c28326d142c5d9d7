"""Check, judge, repair once, check again: the last thing that happens to any text a reader sees."""

from collections.abc import Sequence

from agent import calls
from agent.effects import compute
from agent.events import counted
from agent.evidence import Evidence
from agent.finish.tags import read_tags
from agent.grounding.checker import Checked, check_text
from agent.grounding.judges import Judge, apply_judge
from agent.judging import Deadline, judge_named
from agent.llm.messages import Message, Reply
from agent.opening import instructions
from agent.result import FLAGGED, Claim
from agent.run import Run
from agent.toolbox import retrieve
from agent.untrusted import source_digests

_SNIPPET_PAGES = 6
_REPAIR_CHARS = 8_000


async def by_rules(run: Run, text: str) -> Checked:
    """The rules' verdicts, after reading any page that a doubted claim knows only as a snippet."""
    checked = await _check(run, text)
    if await retrieve.read(run, checked.unread_urls[:_SNIPPET_PAGES]):
        checked = await _check(run, text)
    return checked


async def by_judge(run: Run, checked: Checked) -> Checked:
    if checked.claims:
        await run.tell("checking", f"Checking {counted(len(checked.claims), 'claim')}")
    judge = _judge(run)
    return await apply_judge(checked, judge) if judge and run.evidence.documents else checked


async def fully(run: Run, text: str, *, simple: bool = False, may_repair: bool = True) -> Checked:
    checked = await by_rules(run, text)
    # A plain fact that the rules already find in its source is not worth a fourth call.
    if simple and run.budget.usage.model_calls >= 3 and all(c.verdict == "supported" for c in checked.claims):
        await run.tell("checking", f"Checking {counted(len(checked.claims), 'claim')}")
        return checked
    checked = await by_judge(run, checked)
    if not flagged(checked.claims) or run.repaired or not may_repair:
        return checked
    run.repaired = True
    rewritten = await _repair(run, text, flagged(checked.claims))
    if not rewritten or rewritten == text:
        return checked
    second = await by_judge(run, await by_rules(run, rewritten))
    return second if _is_better(second.claims, checked.claims) else checked


def flagged(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.verdict in FLAGGED]


def backed(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.verdict in ("supported", "derived")]


def citable(run: Run) -> Evidence:
    """An article may be cited for what it says itself. A draft under check may not."""
    if run.original is None or run.request.mode == "check":
        return run.evidence
    return run.evidence.model_copy(update={"documents": [*run.evidence.documents, run.original]})


async def _check(run: Run, text: str) -> Checked:
    return await compute(
        check_text,
        text,
        citable(run),
        today=run.today,
        question=run.request.question,
        draft=run.request.mode == "check",
        own_urls=run.given_urls,
    )


def _judge(run: Run) -> Judge | None:
    def warn(why: str) -> None:
        run.warn(f"Only the rules checked some claims, since the judge did not run. {why}")

    deadline = Deadline(lambda: run.budget.call_deadline - run.effects.live_elapsed(), warn)
    endpoint = run.finishing_endpoint
    if endpoint is None:
        return judge_named(run.settings.judge, deadline)

    async def complete(system: str, user: str) -> str | None:
        reply = await calls.call(
            run, endpoint, [Message(role="system", text=system), Message(role="user", text=user)]
        )
        if isinstance(reply, Reply):
            return reply.message.text
        warn(reply.message)
        return None

    return judge_named(run.settings.judge, deadline, complete, endpoint.context_tokens)


async def _repair(run: Run, text: str, failed: list[Claim]) -> str | None:
    endpoint = run.finishing_endpoint
    if endpoint is None:
        return None
    await run.tell(
        "writing", f"Correcting {counted(len(failed), 'claim')}", *(claim.reason for claim in failed)
    )
    query = " ".join(filter(None, (part for claim in failed for part in (claim.text, claim.passage))))
    room = min(_REPAIR_CHARS, calls.evidence_room(endpoint))
    sources = await compute(source_digests, citable(run).documents, query, room)
    problems = "\n".join(f"- {claim.text} ({claim.reason})" for claim in failed)
    messages = [
        instructions(run, "repair", language="the text's own language"),
        Message(
            role="user", text=f"Sources:\n{sources}\n\nClaims that failed:\n{problems}\n\nYour text:\n{text}"
        ),
    ]
    reply = await calls.call(run, endpoint, messages, output=2 * calls.USUAL_OUTPUT)
    if not isinstance(reply, Reply) or reply.cut_off or reply.message.calls:
        return None
    tagged = read_tags(reply.message.text)
    return None if tagged.not_found else tagged.text


def _is_better(repaired: Sequence[Claim], first: Sequence[Claim]) -> bool:
    """Fewer flags, without having thrown the sound claims away too."""
    return len(flagged(repaired)) < len(flagged(first)) and len(backed(repaired)) >= max(
        1, len(backed(first)) / 2
    )
