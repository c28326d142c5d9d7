"""The title, the summary, the disagreements and the gaps: written last, and checked like the rest."""

import re
from collections.abc import Sequence

import prompts
from agent.annotations.text import joined
from agent.llm.messages import Message, ModelFailure
from agent.research.context import Run
from agent.research.deep import layout
from agent.research.deep.earlier import earlier_gaps, revision_note
from agent.research.deep.layout import Chapter, Closing
from agent.research.ending import Ending, failed
from agent.research.finish import checking
from agent.research.finish.tags import read_tags
from agent.research.model_calls import Prompt
from agent.research.opening import instructions, task
from agent.research.untrusted import fence
from agent.schema.activities import Writing

# The model's headings are single words, which the checker takes for labels and leaves alone.
_PARTS = {"Summary": layout.SUMMARY, "Disagreements": layout.DISAGREEMENTS, "Gaps": layout.NOT_FOUND}
_HEADING = re.compile(rf"(?im)^(?:#{{1,6}} +|(?=\*\*))\**({'|'.join(_PARTS)})[*: ]*$")
_SUMMARY_SHARE, _LEAST_WORDS, _MOST_WORDS = 0.12, 150, 400


async def close(run: Run, chapters: Sequence[Chapter]) -> Closing | Ending:
    """An ending says why nothing could be written."""
    assert run.finishing_endpoint
    await run.tell(Writing(what="the summary"))
    written = [each for each in chapters if each.body]
    parts = [fence(each.text.marked) for each in written]
    if unanswered := [*earlier_gaps(run, chapters), *(q for each in written for q in each.unanswered)]:
        parts.append(
            fence("\n".join(prompts.render("deep_notes.unanswered", question=q) for q in unanswered))
        )
    length = int(_SUMMARY_SHARE * sum(each.words for each in written))
    parts += [
        *revision_note(run, chapters),
        task(run),
        prompts.render("deep_notes.summary", words=max(_LEAST_WORDS, min(_MOST_WORDS, length))),
    ]
    messages = [instructions(run, "deep_closing"), Message(role="user", text="\n\n".join(parts))]
    reply = await run.calls.write(run.finishing_endpoint, Prompt(messages))
    if isinstance(reply, ModelFailure):
        return failed(run, reply)
    text = _HEADING.sub(lambda found: f"## {found[1].capitalize()}", read_tags(reply.message.text).text)
    if not text or reply.cut_off or reply.message.calls:
        return Ending("cut_off" if reply.cut_off else "no_answer", cut_off=reply.cut_off)
    sources = joined(each.text for each in written).sources
    opening, sections = layout.split(
        layout.with_ids(await checking.check_and_repair(run, text, sources), "closing")
    )
    closing = Closing()
    if opening.text.startswith("# "):
        end = len(opening.text.partition("\n")[0])
        closing.title, opening = opening[:end], opening[end:].stripped()
    for heading, body in [("Summary", opening), *((each.title, each.body) for each in sections)]:
        if (name := _PARTS.get(heading)) and body.text:
            earlier = filter(None, [closing.parts.get(name)])
            closing.parts[name] = joined([*earlier, layout.as_subsections(body)], "\n\n")
    return closing if layout.SUMMARY in closing.parts else Ending("no_answer")
