"""Answering a turn's tool calls: from memory, with a refusal, or by doing them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import prompts
from agent.llm.messages import Message, ToolCall
from agent.research.context import Run
from agent.research.tool_calls.observations import Shown, render
from agent.research.tool_calls.pages import Part, unread
from agent.research.tool_calls.retrieve import Task, perform
from agent.research.tool_calls.table import TOOLS, Outcome, Tool, own_documents
from agent.research.untrusted import PAGE_CHARS, over
from tools.text.excerpts import Span
from tools.types import OWN_DOCUMENT_SCHEME, Failure
from tools.urls import canonical

_REPEAT_HITS = 3
_PUNCTUATION = re.compile(r"[.,?!]+(?= |$)")


@dataclass
class ToolTurns:
    run: Run
    # Whether the last turn got anything new, and whether it asked only for what it already had.
    made_progress: bool = False
    only_repeated: bool = False
    _outcomes: dict[tuple[str, str], Outcome] = field(default_factory=dict)
    _asked: set[tuple[str, str, Part, bool]] = field(default_factory=set)
    # What the model has been shown of each address.
    _seen: dict[str, list[Span]] = field(default_factory=dict)
    _advised: set[str] = field(default_factory=set)

    @property
    def can_read_on(self) -> bool:
        """Whether the model has yet to see some of a document that it opened or was given."""
        opened = [page for url in self._seen if (page := self.run.evidence.page(url))]
        return any(unread(page, self._seen[page.url]) for page in opened if page.url in self._seen) or any(
            len(page.text) > PAGE_CHARS and page.url not in self._seen for page in own_documents(self.run)
        )

    def advice(self) -> list[str]:
        """How to use what was just read. It is given once, and only when it applies."""
        pages = [page for url in self._seen if (page := self.run.evidence.page(url))]
        # The opening message has already explained the tables in the user's files.
        pages = [page for page in pages if not page.url.startswith(OWN_DOCUMENT_SCHEME)]
        applies = {"read_on": self.can_read_on, "tables": any("\n| --- |" in page.text for page in pages)}
        new = [name for name, holds in applies.items() if holds and name not in self._advised]
        self._advised.update(new)
        return [prompts.render(f"observations.{name}") for name in new]

    async def answer(self, calls: Sequence[ToolCall], offered: Sequence[Tool], room: int) -> list[Message]:
        """One result for every call, in order."""
        # Whichever tool it names: a stuck model puts one query to each search in turn.
        known = {value for _, value in self._outcomes}
        self.only_repeated = all(call.name in TOOLS and _key(call)[1] in known for call in calls)
        admitted: dict[tuple[str, str], Task] = {}
        refusals = [self._admit(call, offered, admitted) for call in calls]
        outcomes = await perform(self.run, list(admitted.values()), self.run.budget.research_deadline)
        self._outcomes |= dict(zip(admitted, outcomes, strict=True))
        asked_before = len(self._asked)
        shown = [
            Shown(Outcome(failure=Failure(cause="refused", message=refusal)))
            if refusal
            else self._recall(call)
            for call, refusal in zip(calls, refusals, strict=True)
        ]
        self.made_progress = len(self._asked) > asked_before
        documents = [document for result in shown for document in result.outcome.documents]
        views = await over(
            documents, render, shown, room, self._seen, note_undated=self.run.request.recency is not None
        )
        for result, view in zip(shown, views, strict=True):
            if view.spans:
                self._seen.setdefault(result.outcome.documents[0].url, []).extend(view.spans)
        return [
            Message(role="tool", text=view.text, call_id=call.id)
            for call, view in zip(calls, views, strict=True)
        ]

    def _admit(
        self, call: ToolCall, offered: Sequence[Tool], admitted: dict[tuple[str, str], Task]
    ) -> str | None:
        """Queue the call's work, if it needs any. Returns the reason when it is refused."""
        tool = TOOLS.get(call.name)
        if tool is None or tool not in offered:
            return prompts.render(
                "observations.unknown_tool", tools=", ".join(each.spec.name for each in offered)
            )
        value, key = _value(call), _key(call)
        if tool.spec.arguments and not value:
            return prompts.render(
                "observations.missing_argument", tool=call.name, argument=tool.spec.arguments[0]
            )
        # A table that was missing may have been read since.
        may_work_now = key in self._outcomes and tool.kind == "local" and self._outcomes[key].failure
        if (key in self._outcomes and not may_work_now) or key in admitted:
            return None
        evidence = self.run.evidence
        if tool.kind == "read" and (page := evidence.page(value)):
            self._outcomes[key] = Outcome(documents=(page,))
        elif tool.kind == "read" and (why := evidence.failure_at(value)):
            return why
        elif tool.kind != "local" and len(admitted) >= self.run.budget.tool_calls_left:
            return prompts.render("observations.over_limit")
        else:
            admitted[key] = Task(tool, value)
        return None

    def _recall(self, call: ToolCall) -> Shown:
        outcome, part = self._outcomes[_key(call)], Part.of(call.arguments)
        is_read = TOOLS[call.name].kind == "read"
        query = (part.focus or self._purpose(outcome)) if is_read else _value(call)
        asked = (*_key(call), part, outcome.failure is None)
        if asked not in self._asked:
            self._asked.add(asked)
            return Shown(outcome, query, part=part)
        reminder = () if is_read else outcome.documents[:_REPEAT_HITS]
        return Shown(
            outcome.model_copy(update={"documents": reminder}), query, prompts.render("observations.repeated")
        )

    def _purpose(self, outcome: Outcome) -> str:
        """The question, and the searches that led to this page: a sub-question may share no word with it."""
        urls = {url for page in outcome.documents for url in (page.url, *page.aliases)}
        leads = [
            query
            for (name, query), found in self._outcomes.items()
            if TOOLS[name].kind == "search" and any(hit.url in urls for hit in found.documents)
        ]
        return " ".join([self.run.subject, *leads[-2:]])


def _value(call: ToolCall) -> str:
    return str(next(iter(call.arguments.values()), ""))


def _key(call: ToolCall) -> tuple[str, str]:
    value, kind = _value(call), TOOLS[call.name].kind
    if kind == "search":
        return call.name, _PUNCTUATION.sub("", value.casefold())
    return call.name, canonical(value) if kind == "read" else value
