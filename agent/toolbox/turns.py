"""Answering a turn's tool calls: from memory, with a refusal, or by doing them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.effects import compute
from agent.llm.messages import Message, ToolCall
from agent.run import Run
from agent.toolbox.results import Shown, render
from agent.toolbox.retrieve import Task, perform
from agent.toolbox.table import TOOLS, Outcome, Tool
from tools.types import Failure
from tools.urls import canonical

_REPEATED = "You already asked for this, so it was not sent again. Try something new, or write your answer."
_REPEAT_HITS = 3
_PUNCTUATION = re.compile(r"[.,?!]+(?= |$)")


@dataclass
class Toolbox:
    run: Run
    # Whether the last turn got anything new, and whether it asked only for what it already had.
    made_progress: bool = False
    only_repeated: bool = False
    _outcomes: dict[tuple[str, str], Outcome] = field(default_factory=dict)
    _asked: set[tuple[str, str, str]] = field(default_factory=set)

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
        texts = await compute(render, shown, room, note_undated=self.run.request.recency is not None)
        return [
            Message(role="tool", text=text, call_id=call.id) for call, text in zip(calls, texts, strict=True)
        ]

    def _admit(
        self, call: ToolCall, offered: Sequence[Tool], admitted: dict[tuple[str, str], Task]
    ) -> str | None:
        """Queue the call's work, if it needs any. Returns the reason when it is refused."""
        tool = TOOLS.get(call.name)
        if tool is None or tool not in offered:
            return f"That tool is not available. You have: {', '.join(each.spec.name for each in offered)}."
        value, key = _value(call), _key(call)
        if tool.spec.arguments and not value:
            return f"{call.name} needs its {tool.spec.arguments[0]}."
        if key in self._outcomes or key in admitted:
            return None
        evidence = self.run.evidence
        if tool.kind == "read" and (page := evidence.page(value)):
            self._outcomes[key] = Outcome(documents=(page,))
        elif tool.kind == "read" and (why := evidence.failure_at(value)):
            return why
        elif tool.kind != "local" and len(admitted) >= self.run.budget.tool_calls_left:
            return "Not run: the limit on tool calls is reached."
        else:
            admitted[key] = Task(tool, value)
        return None

    def _recall(self, call: ToolCall) -> Shown:
        outcome, focus = self._outcomes[_key(call)], call.arguments.get("focus", "")
        is_read = TOOLS[call.name].kind == "read"
        query = (focus or self._purpose(outcome)) if is_read else _value(call)
        asked = (*_key(call), focus.casefold())
        if asked not in self._asked:
            self._asked.add(asked)
            return Shown(outcome, query)
        reminder = () if is_read else outcome.documents[:_REPEAT_HITS]
        return Shown(outcome.model_copy(update={"documents": reminder}), query, _REPEATED)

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
