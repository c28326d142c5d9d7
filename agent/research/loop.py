"""The one loop: think, act, evaluate."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent.llm.endpoint import Endpoint
from agent.llm.messages import Message, ModelFailure, Reply, prompt_tokens
from agent.research.context import Run
from agent.research.ending import Ending, failed
from agent.research.model_calls import Prompt, evidence_room
from agent.research.opening import allowance, nudge
from agent.research.rescue import Rescue
from agent.research.tool_calls.naming import tidy_calls
from agent.research.tool_calls.table import CALCULATE, FETCH_PAGE, Tool, tools_for
from agent.research.tool_calls.turns import ToolTurns
from agent.schema.activities import Thinking

# Tokens in and out that are held back for the new evidence and the answer, and for a finishing pass.
_TO_ANSWER = (1500, 1200)
_TO_FINISH = (3000, 1500)
_LEAST_TURN_CHARS, _MOST_TURN_CHARS = 16_000, 80_000


@dataclass
class Loop:
    run: Run
    endpoint: Endpoint
    # Only ever appended to, unless it has to be shrunk, so that providers' prefix caches hit.
    messages: list[Message]
    # Makes each turn's model call, for a text that is shown as it is written.
    write: Callable[[Endpoint, Prompt], Awaitable[Reply | ModelFailure]] | None = None

    def __post_init__(self) -> None:
        self._tools = ToolTurns(self.run)
        self._rescue = Rescue(self.run, self.endpoint, self.messages, self._tools)
        self._slowest_call = 0.0
        # Changing the tools that are listed loses the provider's cached prefix. So a model is only told
        # which are withdrawn, unless it has ignored that, or there is no turn to spare if it does.
        self._lists_all_tools = self.endpoint.provider.caches_prefixes

    async def research(self) -> Ending:
        while (limit := self._limit_reached()) is None:
            if self.run.budget.tool_calls_left:
                ending = await self._turn(tools_for(self.run))
            else:
                # Reading on in what was fetched costs no allowance.
                ending = await self._turn([FETCH_PAGE, CALCULATE], "tool_call_limit")
            if ending:
                return ending
        return await self._conclude(limit)

    async def _turn(self, tools: list[Tool], limit: str | None = None) -> Ending | None:
        """Returns the ending once there is nothing more to do."""
        reply = await self._think(tools)
        if isinstance(reply, ModelFailure):
            return failed(self.run, reply)
        if reply.message.calls:
            await self._act(reply.message, tools)
        elif self._rescue.accepts(reply, may_search=limit is None):
            return Ending(limit or "finished", reply.message.text, reply.cut_off)
        return None

    async def _think(self, tools: list[Tool]) -> Reply | ModelFailure:
        run = self.run
        run.budget.turns = min(run.budget.turns + 1, run.budget.limits.turns)
        await run.tell(Thinking(has_evidence=bool(run.evidence.documents)))
        started = run.effects.elapsed
        listed = [tool.spec for tool in (tools_for(run) if self._lists_all_tools else tools)]
        reply = await (self.write or run.calls.write)(self.endpoint, Prompt(self.messages, listed))
        self._slowest_call = max(self._slowest_call, run.effects.elapsed - started)
        return reply

    async def _act(self, said: Message, tools: list[Tool]) -> None:
        calls = tidy_calls(said.calls, len(self.messages))
        self.messages.append(said.model_copy(update={"calls": calls}))
        withdrawn = {tool.spec.name for tool in tools_for(self.run) if tool not in tools}
        self._lists_all_tools &= withdrawn.isdisjoint(call.name for call in calls)
        *results, last = await self._tools.answer(calls, tools, self._room())
        notes = [*self._tools.advice(), allowance(self.run)] if FETCH_PAGE in tools else []
        self.messages += [*results, last.model_copy(update={"text": "\n\n".join([last.text, *notes])})]
        self._rescue.watch_tool_calls()

    def _room(self) -> int:
        """Characters for one turn's results. Every later turn pays for them again, unless they are cached."""
        usual = min(self.endpoint.context_tokens // 3, self.run.budget.limits.tokens // 4, _MOST_TURN_CHARS)
        return min(max(usual, _LEAST_TURN_CHARS), evidence_room(self.endpoint, self.messages))

    def _limit_reached(self) -> str | None:
        """Evaluate: why there can be no further turn of research with an answer after it."""
        run, budget = self.run, self.run.budget
        if self._rescue.is_stuck:
            return "repeating"
        if not budget.tool_calls_left and not self._tools.can_read_on:
            return "tool_call_limit"
        if budget.turns >= budget.limits.turns - 1:
            return "turn_limit"
        if run.effects.elapsed >= min(
            budget.research_deadline, budget.call_deadline - 2 * self._slowest_call
        ):
            return "time_limit"
        size = prompt_tokens(self.messages, [tool.spec for tool in tools_for(run)])
        has_pass = run.mode.finishing_pass or run.request.output_schema is not None
        held = [(2 * size, 0), _TO_ANSWER, *([_TO_FINISH] if has_pass else [])]
        return budget.short_of(
            self.endpoint.price, sum(pair[0] for pair in held), sum(pair[1] for pair in held)
        )

    async def _conclude(self, limit: str) -> Ending:
        """Withdraw retrieval, and have the answer written from what was found."""
        if limit in ("cost_limit", "token_limit") and not (
            self.run.budget.turns or self.run.evidence.documents
        ):
            message = "The budget does not cover research by the model. Raise it."
            return Ending(limit, failure=ModelFailure(cause="budget", message=message))
        self.messages.append(nudge("answer_now"))
        budget = self.run.budget
        self._lists_all_tools &= limit == "tool_call_limit" and budget.turns < budget.limits.turns - 1
        self._tools.made_progress, listed_all = False, self._lists_all_tools
        ending = await self._turn([CALCULATE], limit)
        if ending is None and (self._tools.made_progress or listed_all != self._lists_all_tools):
            ending = await self._turn([CALCULATE], limit)
        return ending or await self._rescue.last_try(limit)
