"""The one loop: think, act, evaluate."""

from dataclasses import dataclass

import prompts
from agent import calls
from agent.effects import compute
from agent.llm.endpoint import Endpoint
from agent.llm.messages import Message, ModelFailure, prompt_tokens
from agent.opening import instructions, task
from agent.run import Run
from agent.toolbox.naming import tidy_calls
from agent.toolbox.table import CALCULATE, TOOLS, Tool
from agent.toolbox.turns import Toolbox
from agent.untrusted import source_digests

_IDLE_TURNS = 2
_FRESH_CHARS = 16_000
# Tokens in and out that are held back for the new evidence and the answer, and for a finishing pass.
_TO_ANSWER = (1500, 1200)
_TO_FINISH = (3000, 1500)


@dataclass(frozen=True)
class Draft:
    """How the research ended. `text` is unchecked, and empty if the model wrote no answer."""

    stop_reason: str
    text: str = ""
    cut_off: bool = False
    failure: ModelFailure | None = None


@dataclass
class Loop:
    run: Run
    endpoint: Endpoint
    # Only ever appended to, unless it has to be shrunk, so that providers' prefix caches hit.
    messages: list[Message]

    def __post_init__(self) -> None:
        self._toolbox = Toolbox(self.run)
        self._idle_turns = 0
        self._sent_to_search = False
        self._slowest_call = 0.0

    async def research(self) -> Draft:
        while (limit := self._limit_reached()) is None:
            if draft := await self._turn(list(TOOLS.values()), "finished"):
                return draft
        return await self._conclude(limit)

    async def _turn(self, tools: list[Tool], stop_reason: str) -> Draft | None:
        """One model call and its tool calls. Returns the draft once there is nothing more to do."""
        run = self.run
        run.budget.turns = min(run.budget.turns + 1, run.budget.limits.turns)
        await run.tell(
            "thinking", "Weighing the evidence" if run.evidence.documents else "Planning the research"
        )
        started = run.effects.elapsed
        reply = await calls.write(run, self.endpoint, self.messages, [tool.spec for tool in tools])
        self._slowest_call = max(self._slowest_call, run.effects.elapsed - started)
        if isinstance(reply, ModelFailure):
            return Draft(stop_reason_for(run, reply), failure=reply)

        said = reply.message.model_copy(update={"calls": tidy_calls(reply.message.calls, len(self.messages))})
        if said.calls:
            self.messages.append(said)
            room = calls.evidence_room(self.endpoint, self.messages)
            self.messages += await self._toolbox.answer(said.calls, tools, room)
            self._idle_turns = 0 if self._toolbox.made_progress else self._idle_turns + 1
        elif stop_reason == "finished" and not (
            run.evidence.documents or run.searches or self._sent_to_search
        ):
            self._sent_to_search = True
            self.messages += [said] if said.text else []
            self._say("search_first")
        elif said.text or reply.cut_off:
            return Draft(stop_reason, said.text, reply.cut_off)
        else:
            self._idle_turns += 1
        return None

    async def _conclude(self, limit: str) -> Draft:
        """Withdraw retrieval, and have the answer written from what was found."""
        if (
            limit in ("cost_limit", "token_limit")
            and not self.run.budget.turns
            and not self.run.evidence.documents
        ):
            message = "The budget does not cover research by the model. Raise it."
            return Draft(limit, failure=ModelFailure(cause="budget", message=message))
        self._say("answer_now")
        self._toolbox.made_progress = False
        draft = await self._turn([CALCULATE], limit)
        if draft is None and self._toolbox.made_progress:
            draft = await self._turn([CALCULATE], limit)
        was_silent = self.messages[-1].role == "user"
        if draft is None and self.run.evidence.documents and (was_silent or self._toolbox.only_repeated):
            return await self._answer_afresh(limit)
        return draft or Draft(limit)

    async def _answer_afresh(self, limit: str) -> Draft:
        """A weak model copies the tool calls in its history for ever, but can answer without them."""
        run = self.run
        await run.tell("writing", "Writing the answer from the passages found")
        room = calls.evidence_room(self.endpoint)
        sources = await compute(source_digests, run.evidence.documents, run.subject, min(room, _FRESH_CHARS))
        messages = [
            instructions(run, "from_sources", run.mode.prompt),
            Message(role="user", text=f"{sources}\n\n{task(run)}"),
        ]
        reply = await calls.write(run, self.endpoint, messages)
        if isinstance(reply, ModelFailure) or reply.message.calls:
            return Draft(limit)
        return Draft(limit, reply.message.text, reply.cut_off)

    def _limit_reached(self) -> str | None:
        """Why there can be no further turn of research with an answer after it."""
        run, budget = self.run, self.run.budget
        if self._idle_turns >= _IDLE_TURNS:
            return "repeating"
        if not budget.tool_calls_left:
            return "tool_call_limit"
        if budget.turns >= budget.limits.turns - 1:
            return "turn_limit"
        if run.effects.elapsed >= min(
            budget.research_deadline, budget.call_deadline - 2 * self._slowest_call
        ):
            return "time_limit"
        size = prompt_tokens(self.messages, [tool.spec for tool in TOOLS.values()])
        held = [(2 * size, 0), _TO_ANSWER, *([_TO_FINISH] if run.mode.finishing_pass else [])]
        return budget.short_of(
            self.endpoint.price, sum(pair[0] for pair in held), sum(pair[1] for pair in held)
        )

    def _say(self, prompt: str) -> None:
        # As the user, since Anthropic moves system messages to the start.
        self.messages.append(Message(role="user", text=prompts.render(prompt)))


def stop_reason_for(run: Run, failure: ModelFailure) -> str:
    if failure.cause == "budget":
        return run.budget.tightest(run.endpoint.price if run.endpoint else None)
    return "time_limit" if failure.cause == "deadline" else f"model_{failure.cause}"
