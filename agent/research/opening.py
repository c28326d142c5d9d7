"""The messages that open a run, and the instructions shared by its finishing passes."""

import json

import prompts
from agent.llm.endpoint import Endpoint
from agent.llm.messages import Message
from agent.research.context import Run
from agent.research.model_calls import evidence_room
from agent.research.untrusted import over, source_digests
from tools.text.languages import language_name
from tools.types import OWN_DOCUMENT_SCHEME

_KNOWN_CHARS = 12_000
_EXCHANGES = 6
_LISTED_DOCUMENTS = 30
# A smaller context gets the short form of the instructions.
_ROOMY_TOKENS = 16_000


def language_for(run: Run) -> str:
    asked = run.research_language
    return language_name(asked) if asked else prompts.render("parts.language_of", input=run.mode.input.noun)


def instructions(run: Run, *names: str, language: str | None = None) -> Message:
    """The named prompts around the writing rules, which every text for a reader follows."""
    first, *rest = map(prompts.render, names)
    rules = prompts.render("writing", language=language or language_for(run), today=run.today)
    return Message(role="system", text="\n\n".join([f"{first}\n{rules}", *rest]))


def task(run: Run) -> str:
    context, original = run.request.context, run.original
    parts = [prompts.render("parts.context", context=context)] if context else []
    if (schema := run.request.output_schema) is not None:
        parts.append(prompts.render("parts.schema", schema=json.dumps(schema, ensure_ascii=False)))
    if original is None:
        return "\n\n".join([*parts, run.request.question, *filter(None, [run.brief])])
    return "\n\n".join([*parts, prompts.render("parts.article", title=original.title, text=original.text)])


def allowance(run: Run) -> str:
    """The last turn is for the answer."""
    budget = run.budget
    turns = max(0, budget.limits.turns - 1 - budget.turns)
    return prompts.render("observations.allowance", turns=turns, calls=budget.tool_calls_left)


def nudge(prompt: str) -> Message:
    # As the user, since Anthropic moves system messages to the start.
    return Message(role="user", text=prompts.render(prompt))


async def opening(run: Run, endpoint: Endpoint, assignment: str) -> list[Message]:
    room = min(_KNOWN_CHARS, evidence_room(endpoint))
    rules = instructions(
        run, "core" if endpoint.context_tokens >= _ROOMY_TOKENS else "core_short", run.mode.prompt
    )
    messages = [rules.model_copy(update={"text": f"{rules.text}\n\n{allowance(run)}"})]
    history = run.job.history[-_EXCHANGES:]
    for exchange in history:
        each = room // len(history)
        messages.append(Message(role="user", text=exchange.question[:each]))
        messages.append(Message(role="assistant", text=exchange.answer[:each]))
    parts = [assignment]
    if run.evidence.documents and not run.mode.input.is_under_check:
        query = " ".join([run.subject, *(exchange.question for exchange in history[-1:])])
        known = await over(run.evidence.documents, source_digests, run.evidence.documents, query, room)
        parts.insert(0, prompts.render("parts.retrieved", sources=known))
    if files := [
        held
        for held in run.evidence.documents
        if held.url.startswith(OWN_DOCUMENT_SCHEME) and not held.is_snippet
    ]:
        names = ", ".join(
            f"{file.url} ({len(file.text):,} characters)" for file in files[-_LISTED_DOCUMENTS:]
        )
        parts.insert(0, prompts.render("parts.documents", names=names))
        if any("\n| --- |" in file.text for file in files):
            parts.insert(1, prompts.render("observations.tables"))
    return [*messages, Message(role="user", text="\n\n".join(parts))]
