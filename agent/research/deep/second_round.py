"""One reading of all the sections together: what is missing, what conflicts, and what is told twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import prompts
from agent.llm.messages import Message, Reply
from agent.research.context import Run
from agent.research.deep.earlier import revision_note
from agent.research.deep.layout import Chapter
from agent.research.finish.replies import json_in, listed
from agent.research.model_calls import Prompt
from agent.research.opening import task
from agent.research.untrusted import fence
from agent.schema.activities import Reviewing
from agent.schema.outline import MAX_LINE_CHARS
from tools.text.plaintext import one_line

_MOST_SECTIONS = 3
_QUESTIONS_A_SECTION = 3
_OUTPUT = 1200


@dataclass
class Findings:
    # By the section's number.
    questions: dict[int, list[str]] = field(default_factory=dict)
    # The id of a claim that says nothing new, and of the claim that already says it.
    repeats: dict[str, str] = field(default_factory=dict)


async def read_together(run: Run, chapters: Sequence[Chapter], words_each: int) -> Findings:
    """Nothing is found if the call fails: the sections stand without it."""
    assert run.finishing_endpoint
    await run.tell(Reviewing())
    ids: dict[str, str] = {}
    shown = []
    for chapter in chapters:
        length = prompts.render("deep_notes.length", has=chapter.words, asked=words_each)
        lines = [f"Section {chapter.number}: {chapter.section.title} ({length})"]
        for place, claim in enumerate(chapter.body.claims if chapter.body else (), 1):
            ids[label := f"{chapter.number}-{place}"] = claim.id
            lines.append(f"[{label}] {claim.text}")
        lines += [prompts.render("deep_notes.unanswered", question=each) for each in chapter.unanswered]
        shown.append(fence("\n".join(lines)))
    messages = [
        Message(role="system", text=prompts.render("deep_review", most=_MOST_SECTIONS)),
        Message(role="user", text="\n\n".join([*shown, *revision_note(run, chapters), task(run)])),
    ]
    reply = await run.calls.call(run.finishing_endpoint, Prompt(messages, output=_OUTPUT))
    said = json_in(reply.message.text) if isinstance(reply, Reply) else None
    findings, numbers = Findings(), {str(chapter.number) for chapter in chapters}
    for gap in listed(said, "research"):
        if (
            isinstance(gap, dict)
            and str(gap.get("section")) in numbers
            and isinstance(gap.get("question"), str)
        ):
            findings.questions.setdefault(int(gap["section"]), []).append(
                one_line(gap["question"])[:MAX_LINE_CHARS]
            )
    findings.questions = {
        number: asked[:_QUESTIONS_A_SECTION]
        for number, asked in list(findings.questions.items())[:_MOST_SECTIONS]
    }
    for pair in listed(said, "repeats"):
        if isinstance(pair, dict) and {str(pair.get("cut")), str(pair.get("keep"))} <= ids.keys():
            findings.repeats[ids[pair["cut"]]] = ids[pair["keep"]]
    return findings
