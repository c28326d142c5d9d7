"""Getting an answer out of a weak model: one that never searches, falls silent or repeats itself."""

from dataclasses import dataclass

from agent.llm.endpoint import Endpoint
from agent.llm.messages import Message, ModelFailure, Reply
from agent.research.context import Run
from agent.research.ending import Ending
from agent.research.model_calls import Prompt, evidence_room
from agent.research.opening import instructions, nudge, task
from agent.research.tool_calls.turns import ToolTurns
from agent.research.untrusted import over, source_digests
from agent.schema.activities import Writing

_IDLE_TURNS = 2
_FRESH_CHARS = 16_000


@dataclass
class Rescue:
    """Watches the loop's conversation. A capable model never meets it."""

    run: Run
    endpoint: Endpoint
    messages: list[Message]
    tools: ToolTurns
    _idle_turns: int = 0
    _sent_to_search: bool = False

    @property
    def is_stuck(self) -> bool:
        return self._idle_turns >= _IDLE_TURNS

    def watch_tool_calls(self) -> None:
        self._idle_turns = 0 if self.tools.made_progress else self._idle_turns + 1

    def accepts(self, reply: Reply, *, may_search: bool) -> bool:
        """Whether a reply without tool calls is the answer. If not, the model gets another turn."""
        if may_search and not (self.run.evidence.documents or self.run.searches or self._sent_to_search):
            self._sent_to_search = True
            self.messages += [reply.message] if reply.message.text else []
            self.messages.append(nudge("search_first"))
            return False
        is_silent = not (reply.message.text or reply.cut_off)
        self._idle_turns += is_silent
        return not is_silent

    async def last_try(self, limit: str) -> Ending:
        """A weak model copies the tool calls in its history for ever, but can answer without them."""
        run, was_silent = self.run, self.messages[-1].role == "user"
        if not run.evidence.documents or not (was_silent or self.tools.only_repeated):
            return Ending(limit)
        await run.tell(Writing(what="the answer from the passages found"))
        room = min(evidence_room(self.endpoint), _FRESH_CHARS)
        sources = await over(
            run.evidence.documents, source_digests, run.evidence.documents, run.subject, room
        )
        messages = [
            instructions(run, "from_sources", run.mode.prompt),
            Message(role="user", text=f"{sources}\n\n{task(run)}"),
        ]
        reply = await run.calls.write(self.endpoint, Prompt(messages))
        if isinstance(reply, ModelFailure) or reply.message.calls:
            return Ending(limit)
        return Ending(limit, reply.message.text, reply.cut_off)
