"""The tool-free pass that turns research into a mode's final text."""

from agent import calls
from agent.effects import compute
from agent.finish.tags import read_tags
from agent.llm.messages import Message, ModelFailure
from agent.loop import Draft, stop_reason_for
from agent.opening import instructions, task
from agent.run import Run
from agent.untrusted import source_digests


async def finishing_pass(
    run: Run, research: str, *, language: str | None = None, source_chars: int = 0
) -> Draft:
    """A fresh conversation, since Sarvam answers 400 to tool messages unless tools are offered too."""
    endpoint = run.finishing_endpoint
    assert endpoint and run.mode.finishing_pass
    parts = [task(run), f"Research:\n{research}"]
    if source_chars:
        room = min(source_chars, calls.evidence_room(endpoint))
        query = f"{run.subject} {research}"
        parts.insert(0, "Sources:\n" + await compute(source_digests, run.evidence.documents, query, room))
    messages = [
        instructions(run, run.mode.finishing_pass, language=language),
        Message(role="user", text="\n\n".join(parts)),
    ]
    # A whole article in Devanagari takes several times the tokens of its English.
    output = calls.USUAL_OUTPUT * (4 if run.original else 1)
    reply = await calls.write(run, endpoint, messages, output=output)
    if isinstance(reply, ModelFailure):
        return Draft(stop_reason_for(run, reply), failure=reply)
    tagged = read_tags(reply.message.text)
    if tagged.not_found or reply.message.calls:
        return Draft("no_answer")
    return Draft("finished", tagged.text, reply.cut_off)
