"""The tool-free pass that turns research into a mode's final text."""

import prompts
from agent.llm.messages import Message, ModelFailure
from agent.research.context import Run
from agent.research.ending import Ending, failed
from agent.research.finish.live.text import LiveText
from agent.research.finish.tags import read_tags
from agent.research.model_calls import USUAL_OUTPUT, Prompt, evidence_room
from agent.research.opening import instructions, task
from agent.research.untrusted import over, source_digests


async def finishing_pass(
    run: Run, research: str, live: LiveText, *, language: str | None = None, source_chars: int = 0
) -> Ending:
    """A fresh conversation, since Sarvam answers 400 to tool messages unless tools are offered too."""
    endpoint = run.finishing_endpoint
    assert endpoint and run.mode.finishing_pass
    parts = [task(run), prompts.render("parts.research", research=research)]
    if source_chars:
        room = min(source_chars, evidence_room(endpoint))
        query = f"{run.subject} {research}"
        sources = await over(run.evidence.documents, source_digests, run.evidence.documents, query, room)
        parts.insert(0, prompts.render("parts.sources", sources=sources))
    messages = [
        instructions(run, run.mode.finishing_pass, language=language),
        Message(role="user", text="\n\n".join(parts)),
    ]
    # A whole article in Devanagari takes several times the tokens of its English.
    output = USUAL_OUTPUT * (4 if run.original else 1)
    reply = await live.write(endpoint, Prompt(messages, output=output))
    if isinstance(reply, ModelFailure):
        return failed(run, reply)
    tagged = read_tags(reply.message.text)
    if tagged.not_found or reply.message.calls:
        return Ending("no_answer")
    return Ending("finished", tagged.text, reply.cut_off)
