"""Every model call: fitted to the context, paid from the budget, recorded as a step and in the transcript."""

import asyncio
import logging
import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import prompts
from agent.llm.client import Listener, ModelClient
from agent.llm.endpoint import Endpoint
from agent.llm.messages import BYTES_PER_TOKEN, Message, ModelFailure, Reply, ToolSpec, prompt_tokens
from agent.llm.transcript import Transcript
from agent.research import untrusted
from agent.research.budget import Budget, Reservation
from agent.research.model_calls import withholding
from agent.research.model_calls.paying import LOST, Outcome, pay
from agent.research.steps import DirectJournal, Effects
from agent.schema.activities import Activity, Shortening, Silence
from agent.schema.events import Progress
from agent.settings import Settings

USUAL_OUTPUT = 4096
# With less room than this an answer is not worth paying for.
_LEAST_OUTPUT = 200
_FAIR_OUTPUT = 800
_THINKING_OUTPUT = 12_000
_TOO_LONG_RETRIES = 3
_RETRY_PAUSES = (0.5, 1.5, 4.0)
_LONGEST_PAUSE = 60.0
# The least reply that every provider allows.
_PROBE_OUTPUT = 16
_MAX_PROBES = 24
_SILENT_SECONDS = 60.0
# A local model reads its prompt slowly, and some hosts send nothing while a model thinks.
_SLOW_STARTER = 10

_log = logging.getLogger("groundwire.model")


def evidence_room(endpoint: Endpoint, messages: Sequence[Message] = ()) -> int:
    """Characters of new evidence that one prompt can take and still leave room for another turn."""
    free = endpoint.context_tokens - endpoint.context_tokens // 4 - prompt_tokens(messages, ())
    return max(600, free * BYTES_PER_TOKEN // 3)


@dataclass(frozen=True)
class Prompt:
    # Shrunk in place, when the context or the budget cannot hold their evidence.
    messages: list[Message]
    tools: Sequence[ToolSpec] = ()
    output: int = USUAL_OUTPUT
    listener: Listener = lambda _: None


@dataclass(frozen=True)
class _Reserved:
    prompt: Prompt
    max_tokens: int
    patience: float
    reservation: Reservation


@dataclass
class _Learned:
    most_tokens: int = sys.maxsize
    most_output: int = sys.maxsize
    must_think: bool = False
    # It may only be behind a proxy that holds a stream back, so it is given twice as long next time.
    longest_silence: float = 0.0


@dataclass
class ModelCalls:
    """The calls that one budget pays for."""

    run_id: str
    settings: Settings
    client: ModelClient
    budget: Budget
    effects: Effects = field(default_factory=lambda: Effects(DirectJournal()))
    transcript: Transcript = field(default_factory=Transcript)
    warnings: list[str] = field(default_factory=list)
    # By model. Learned from recorded outcomes alone, so that a replay sizes its calls the same.
    _learned: defaultdict[str, _Learned] = field(default_factory=lambda: defaultdict(_Learned))
    # Blocks of retrieved text that a content filter has let through.
    _accepted: set[str] = field(default_factory=set)

    async def tell(self, *activities: Activity) -> None:
        await self.effects.journal.publish([Progress.of(each, self.budget.usage) for each in activities])

    async def write(self, endpoint: Endpoint, prompt: Prompt) -> Reply | ModelFailure:
        """A call whose text a reader may see: if it runs out of room, it gets one shorter try."""
        reply = await self.call(endpoint, prompt)
        if isinstance(reply, ModelFailure) or not reply.cut_off or reply.message.calls:
            return reply
        await self.tell(Shortening())
        words = max(60, len(reply.message.text.split()) // 2) if reply.message.text else 400
        plea = Message(role="user", text=prompts.render("shorter", words=words))
        second = await self.call(endpoint, replace(prompt, messages=[*prompt.messages, plea]))
        return (
            second
            if isinstance(second, Reply) and second.message.text and not second.message.calls
            else reply
        )

    async def call(self, endpoint: Endpoint, prompt: Prompt) -> Reply | ModelFailure:
        for _ in range(_TOO_LONG_RETRIES):
            [outcome] = await self.call_together(endpoint, [prompt])
            if isinstance(outcome, Reply) or outcome.cause != "too_long" or not _shrink(prompt.messages, 0.4):
                return outcome
        return (await self.call_together(endpoint, [prompt]))[0]

    async def call_together(self, endpoint: Endpoint, batch: Sequence[Prompt]) -> list[Reply | ModelFailure]:
        """Side by side. Those that the budget does not cover are not sent."""
        outcomes = await self._with_retries(endpoint, batch)
        for place, prompt in enumerate(batch):
            if _is_filtered(outcomes[place]):
                outcomes[place] = await self._without_refused_text(endpoint, prompt) or outcomes[place]
            if isinstance(outcomes[place], Reply):
                self._accepted.update(withholding.blocks_in(prompt.messages))
        return outcomes

    async def _with_retries(self, endpoint: Endpoint, batch: Sequence[Prompt]) -> list[Outcome]:
        """Every try is reserved and settled by itself, since every one may be billed."""
        outcomes: dict[int, Outcome] = {}
        pending, pause, pauses = list(range(len(batch))), 0.0, list(_RETRY_PAUSES)
        while pending:
            sent: dict[int, _Reserved] = {}
            for place in pending:
                if isinstance(admitted := self._reserve(endpoint, batch[place]), _Reserved):
                    sent[place] = admitted
                elif outcomes.get(place, LOST) == LOST:
                    outcomes[place] = admitted
            outcomes |= zip(sent, await self._round(endpoint, list(sent.values()), pause), strict=True)
            failed = {place: each for place in sent if isinstance(each := outcomes[place], ModelFailure)}
            longest = min(_LONGEST_PAUSE, self.budget.call_deadline - self.effects.elapsed)
            waits = {
                place: wait
                for place, failure in failed.items()
                if (wait := _wait_before_retry(failure, pauses)) is not None and wait <= longest
            }
            pending, pause = list(waits), max(waits.values(), default=0.0)
            if silence := max((failed[place].silent_seconds for place in pending), default=0):
                await self.tell(Silence(seconds=round(silence)))
            if any(failure != LOST for failure in failed.values()):
                pauses = pauses[1:]
        return [outcomes[place] for place in range(len(batch))]

    async def _round(self, endpoint: Endpoint, sent: list[_Reserved], pause: float) -> list[Outcome]:
        if not sent:
            return []

        async def all_at_once() -> list[Outcome]:
            return await asyncio.gather(*(self._send(endpoint, each) for each in sent))

        reservations, jittered = [each.reservation for each in sent], pause and pause + random.uniform(0, 0.3)
        outcomes = await pay(self.effects, self.budget, reservations, all_at_once, jittered)
        learned = self._learned[endpoint.model]
        for each, outcome in zip(sent, outcomes, strict=True):
            self.transcript.add(
                endpoint.model, each.prompt.messages, each.prompt.tools, each.max_tokens, outcome
            )
            if isinstance(outcome, Reply):
                learned.must_think |= outcome.must_think
            else:
                learned.most_tokens = outcome.most_tokens or learned.most_tokens
                learned.most_output = outcome.most_output or learned.most_output
                learned.longest_silence = max(learned.longest_silence, outcome.silent_seconds)
        return outcomes

    async def _without_refused_text(self, endpoint: Endpoint, prompt: Prompt) -> Outcome | None:
        """A filter does not say what it objects to, so each new block is shown to it alone."""
        blocks = withholding.blocks_in(prompt.messages)
        suspects = [block for block in blocks if block not in self._accepted] or blocks
        groups = [suspects[first::_MAX_PROBES] for first in range(min(len(suspects), _MAX_PROBES))]
        probes = [
            Prompt([Message(role="user", text="\n".join(group))], (), _PROBE_OUTPUT) for group in groups
        ]
        verdicts = zip(groups, await self._with_retries(endpoint, probes), strict=True)
        refused = [
            block for group, verdict in verdicts if _is_filtered(verdict) for block in group
        ] or suspects
        if not refused:
            return None
        withholding.withhold(prompt.messages, refused)
        [outcome] = await self._with_retries(endpoint, [prompt])
        if isinstance(outcome, Reply):
            self.warnings += [
                f"{endpoint.provider.name}'s content filter refused text from "
                f"{withholding.source_of(block)}, so the model worked without it."
                for block in refused
            ]
        return outcome

    def _reserve(self, endpoint: Endpoint, prompt: Prompt) -> _Reserved | ModelFailure:
        budget, learned = self.budget, self._learned[endpoint.model]
        if self.effects.elapsed >= budget.call_deadline:
            return ModelFailure(
                cause="deadline", message="The time limit was reached. Try again, or ask for less."
            )
        thinks = (endpoint.thinking or learned.must_think) and prompt.output > _PROBE_OUTPUT
        context = min(endpoint.context_tokens, learned.most_tokens)
        output = prompt.output + (_THINKING_OUTPUT if thinks else 0)
        output = min(output, endpoint.provider.max_output_tokens, learned.most_output, context // 4)
        while True:
            size = prompt_tokens(prompt.messages, prompt.tools)
            max_tokens = min(output, budget.affordable_output(endpoint.price, size))
            fits, is_fair = size + output <= context, max_tokens >= min(output, _FAIR_OUTPUT)
            budget.has_pinched |= fits and not is_fair
            if (fits and is_fair) or not _shrink(prompt.messages, 0.75):
                break
        if max_tokens < min(output, _LEAST_OUTPUT):
            return ModelFailure(
                cause="budget", message="The budget does not cover another model call. Raise it."
            )
        # A hosted model refuses what it cannot hold. A local one would silently drop the instructions.
        if not fits and endpoint.is_local:
            message = (
                "The input does not fit the model's context. Raise that, and set LLM_CONTEXT_TOKENS to match."
            )
            return ModelFailure(cause="too_long", message=message)
        usual = _SILENT_SECONDS * (_SLOW_STARTER if thinks or endpoint.is_local else 1)
        patience = max(usual, 2 * learned.longest_silence)
        return _Reserved(prompt, max_tokens, patience, budget.reserve(endpoint.price, size, max_tokens))

    async def _send(self, endpoint: Endpoint, reserved: _Reserved) -> Reply | ModelFailure:
        prompt, seconds = reserved.prompt, self.budget.call_deadline - self.effects.live_elapsed()
        reminder = asyncio.create_task(self._tell_of_slow_start(reserved.patience))

        def hear(pieces: Sequence[str]) -> None:
            reminder.cancel()
            prompt.listener(pieces)

        try:
            outcome = await self.client.complete(
                endpoint,
                prompt.messages,
                prompt.tools,
                reserved.max_tokens,
                seconds,
                patience=reserved.patience,
                listener=hear,
            )
        finally:
            reminder.cancel()
        if isinstance(outcome, ModelFailure):
            _log.warning("run=%s model=%s %s", self.run_id, endpoint.model, outcome.message)
            return outcome.model_copy(update={"message": self.settings.redact(outcome.message)})
        counts = (outcome.input_tokens, outcome.cached_tokens, outcome.output_tokens)
        _log.info(
            "run=%s model=%s input_tokens=%d cached=%d output_tokens=%d", self.run_id, endpoint.model, *counts
        )
        _log.debug("run=%s said %r", self.run_id, outcome.message)
        return outcome

    async def _tell_of_slow_start(self, patience: float) -> None:
        """For a model that is waited for beyond the usual time."""
        if patience > _SILENT_SECONDS:
            await asyncio.sleep(_SILENT_SECONDS)
            await self.tell(Silence(seconds=round(_SILENT_SECONDS), is_asked_again=False))


def _wait_before_retry(failure: ModelFailure, pauses: Sequence[float]) -> float | None:
    """None if there is to be no other try."""
    if failure == LOST:
        return 0.0
    if pauses and (failure.most_tokens or (failure.most_output or 0) >= _FAIR_OUTPUT):
        return 0.0
    return max(pauses[0], failure.wait_seconds) if pauses and failure.cause == "unavailable" else None


def _is_filtered(outcome: Outcome) -> bool:
    return isinstance(outcome, ModelFailure) and outcome.cause == "content"


def _shrink(messages: list[Message], share: float) -> bool:
    smaller = [
        message.model_copy(update={"text": untrusted.shrink(message.text, share)}) for message in messages
    ]
    changed = smaller != messages
    messages[:] = smaller
    return changed
