"""The messages that open a run, and the instructions shared by its finishing passes."""

import prompts
from agent.calls import evidence_room
from agent.effects import compute
from agent.languages import language_name
from agent.llm.endpoint import Endpoint
from agent.llm.messages import Message
from agent.run import Run
from agent.untrusted import source_digests

_KNOWN_CHARS = 12_000
_EXCHANGES = 6
_LISTED_DOCUMENTS = 30


def instructions(run: Run, *names: str, language: str | None = None) -> Message:
    """The named prompts around the writing rules, which every text for a reader follows."""
    if language is None:
        # In mode write the findings follow the original, and only the new article changes language.
        asked = run.request.language if run.request.mode != "write" else None
        language = (
            language_name(asked) if asked else f"the {'article' if run.original else 'question'}'s language"
        )
    first, *rest = map(prompts.render, names)
    rules = prompts.render("writing", language=language, today=run.today)
    return Message(role="system", text="\n\n".join([f"{first}\n{rules}", *rest]))


def task(run: Run) -> str:
    context = f"Context from the user: {run.request.context}\n\n" if run.request.context else ""
    if run.original is None:
        return context + run.request.question
    return f"{context}<article>\n{run.original.title}\n\n{run.original.text}\n</article>"


async def opening(run: Run, endpoint: Endpoint, assignment: str) -> list[Message]:
    room = min(_KNOWN_CHARS, evidence_room(endpoint))
    messages = [instructions(run, "core", run.mode.prompt)]
    history = run.job.history[-_EXCHANGES:]
    for exchange in history:
        each = room // len(history)
        messages.append(Message(role="user", text=exchange.question[:each]))
        messages.append(Message(role="assistant", text=exchange.answer[:each]))
    parts = [assignment]
    if run.evidence.documents and run.request.mode != "check":
        query = " ".join([run.subject, *(exchange.question for exchange in history[-1:])])
        known = await compute(source_digests, run.evidence.documents, query, room)
        parts.insert(0, f"Already retrieved. Cite it, and search only for what it lacks:\n{known}")
    if run.job.documents:
        names = ", ".join(document.url for document in run.job.documents[:_LISTED_DOCUMENTS])
        parts.insert(0, f"The user's documents, which web_search and fetch_page reach: {names}")
    return [*messages, Message(role="user", text="\n\n".join(parts))]
