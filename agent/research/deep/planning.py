"""The outline: the user's own, or one that the model proposes in a single call."""

from dataclasses import dataclass
from typing import Any

import prompts
from agent.llm.messages import Message, ModelFailure
from agent.research.context import Run
from agent.research.deep.earlier import earlier_sections
from agent.research.finish.replies import json_in, listed
from agent.research.model_calls import Prompt, evidence_room
from agent.research.opening import language_for, task
from agent.research.untrusted import over, source_digests
from agent.schema.activities import Planning
from agent.schema.outline import MAX_LINE_CHARS, MAX_SECTION_QUESTIONS, MAX_SECTIONS, MAX_TITLE_CHARS, Section
from tools.text.plaintext import one_line

USUAL_WORDS = 3000
NEEDS_A_MODEL = (
    "A deep report needs a model. Choose a provider or set a model key, or ask a question instead."
)

_WORDS_A_SECTION = 500
_QUESTIONS_FOR_THE_USER = 3
_KNOWN_CHARS = 8000
_EXCHANGES, _EXCHANGE_CHARS = 3, 1500
_OUTPUT = 1500
_TRIES = 2
_NO_OUTLINE = (
    "The model gave no outline, so there is one section. Give your own outline, or use another model."
)


@dataclass(frozen=True)
class Proposal:
    sections: list[Section]
    # For the user.
    questions: list[str]


async def propose(run: Run) -> Proposal | ModelFailure:
    assert run.finishing_endpoint
    await run.tell(Planning())
    messages = await _messages(run)
    for _ in range(_TRIES):
        reply = await run.calls.call(run.finishing_endpoint, Prompt(messages, output=_OUTPUT))
        if isinstance(reply, ModelFailure):
            return reply
        said = json_in(reply.message.text)
        if sections := _sections(listed(said, "sections")):
            return Proposal(sections, _lines(listed(said, "questions"))[:_QUESTIONS_FOR_THE_USER])
        messages = [*messages, Message(role="user", text=prompts.render("deep_notes.json_only"))]
    run.warn(_NO_OUTLINE)
    return Proposal([Section(title=own_title(run))], [])


def own_title(run: Run) -> str:
    """The request in the user's words, where the model gave no title."""
    return one_line(run.subject)[:MAX_TITLE_CHARS] or "Report"


async def _messages(run: Run) -> list[Message]:
    assert run.finishing_endpoint
    words = run.request.words or USUAL_WORDS
    most = max(2, min(MAX_SECTIONS, round(words / _WORDS_A_SECTION)))
    rules = prompts.render("deep_plan", words=words, most=most, language=language_for(run), today=run.today)
    parts = [
        prompts.render("deep_notes.exchange", question=each.question, answer=each.answer[:_EXCHANGE_CHARS])
        for each in run.job.history[-_EXCHANGES:]
    ]
    if documents := run.evidence.documents:
        room = min(_KNOWN_CHARS, evidence_room(run.finishing_endpoint))
        known = await over(documents, source_digests, documents, run.subject, room)
        parts.append(prompts.render("parts.sources", sources=known))
    if earlier := earlier_sections(run):
        parts.append(
            prompts.render("deep_notes.earlier", titles="\n".join(f"- {each.title}" for each in earlier))
        )
    return [Message(role="system", text=rules), Message(role="user", text="\n\n".join([*parts, task(run)]))]


def _sections(said: list[Any]) -> list[Section]:
    """Whatever is usable of the model's list, within the limits that hold for the user's."""
    sections: dict[str, Section] = {}
    for item in said:
        fields = item if isinstance(item, dict) else {"title": item}
        for title in _lines([fields.get("title")]):
            sections[title.casefold()] = Section(
                title=title[:MAX_TITLE_CHARS],
                questions=_lines(listed(fields, "questions"))[:MAX_SECTION_QUESTIONS],
                action=fields["action"] if fields.get("action") in ("keep", "extend") else "write",
            )
    return list(sections.values())[:MAX_SECTIONS]


def _lines(said: list[Any]) -> list[str]:
    return [line[:MAX_LINE_CHARS] for each in said if isinstance(each, str) and (line := one_line(each))]
