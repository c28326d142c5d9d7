"""A model call made on a run's behalf: fitted to the context, paid from the budget, recorded as a step."""

import logging
from collections.abc import Sequence
from functools import partial

import prompts
from agent import untrusted
from agent.llm.endpoint import Endpoint
from agent.llm.messages import BYTES_PER_TOKEN, Message, ModelFailure, Reply, ToolSpec, prompt_tokens
from agent.run import Run

USUAL_OUTPUT = 4096
# With less room than this an answer is not worth paying for.
_LEAST_OUTPUT = 200
_FAIR_OUTPUT = 800
_THINKING_OUTPUT = 12_000
_TOO_LONG_RETRIES = 3

_log = logging.getLogger("groundwire.model")


def evidence_room(endpoint: Endpoint, messages: Sequence[Message] = ()) -> int:
    """Characters of new evidence that one prompt can take and still leave room for another turn."""
    free = endpoint.context_tokens - endpoint.context_tokens // 4 - prompt_tokens(messages, ())
    return max(600, free * BYTES_PER_TOKEN // 3)


async def write(
    run: Run,
    endpoint: Endpoint,
    messages: list[Message],
    tools: Sequence[ToolSpec] = (),
    output: int = USUAL_OUTPUT,
) -> Reply | ModelFailure:
    """A call whose text a reader may see: if it runs out of room, it gets one shorter try."""
    reply = await call(run, endpoint, messages, tools, output)
    if isinstance(reply, ModelFailure) or not reply.cut_off or reply.message.calls:
        return reply
    await run.tell("writing", "The answer was cut off; asking for a shorter one")
    words = max(60, len(reply.message.text.split()) // 2) if reply.message.text else 400
    plea = Message(role="user", text=prompts.render("shorter", words=words))
    second = await call(run, endpoint, [*messages, plea], tools, output)
    return second if isinstance(second, Reply) and second.message.text and not second.message.calls else reply


async def call(
    run: Run,
    endpoint: Endpoint,
    messages: list[Message],
    tools: Sequence[ToolSpec] = (),
    output: int = USUAL_OUTPUT,
) -> Reply | ModelFailure:
    """Shrinks the evidence in `messages`, in place, when the context or the budget cannot hold it."""
    output += _THINKING_OUTPUT if endpoint.thinking else 0
    output = min(output, endpoint.provider.max_output_tokens, endpoint.context_tokens // 4)
    for _ in range(_TOO_LONG_RETRIES):
        outcome = await _paid_call(run, endpoint, messages, tools, output)
        if isinstance(outcome, Reply) or outcome.cause != "too_long" or not _shrink(messages, 0.4):
            return outcome
    return await _paid_call(run, endpoint, messages, tools, output)


async def _paid_call(
    run: Run, endpoint: Endpoint, messages: list[Message], tools: Sequence[ToolSpec], output: int
) -> Reply | ModelFailure:
    budget = run.budget
    if run.effects.elapsed >= budget.call_deadline:
        return ModelFailure(cause="deadline", message="The time limit was reached. Allow more time.")
    while True:
        size = prompt_tokens(messages, tools)
        max_tokens = min(output, budget.affordable_output(endpoint.price, size))
        fits = size + output <= endpoint.context_tokens
        if (fits and max_tokens >= min(output, _FAIR_OUTPUT)) or not _shrink(messages, 0.75):
            break
    if max_tokens < min(output, _LEAST_OUTPUT):
        return ModelFailure(cause="budget", message="The budget does not cover another model call. Raise it.")
    # A hosted model refuses what it cannot hold. A local one would silently drop the instructions.
    if not fits and endpoint.is_local:
        message = (
            "The input does not fit the model's context. Raise that, and set LLM_CONTEXT_TOKENS to match."
        )
        return ModelFailure(cause="too_long", message=message)
    reserved = budget.reserve(endpoint.price, size, max_tokens)
    work = partial(_send, run, endpoint, messages, tools, max_tokens)
    outcome = await run.effects.step("model", Reply | ModelFailure, work)
    budget.settle(reserved, outcome)
    return outcome


async def _send(
    run: Run, endpoint: Endpoint, messages: list[Message], tools: Sequence[ToolSpec], max_tokens: int
) -> Reply | ModelFailure:
    seconds = run.budget.call_deadline - run.effects.live_elapsed()
    outcome = await run.models.complete(endpoint, messages, tools, max_tokens, seconds)
    if isinstance(outcome, ModelFailure):
        _log.warning("run=%s model=%s %s", run.job.id, endpoint.model, outcome.message)
        return outcome.model_copy(update={"message": run.settings.redact(outcome.message)})
    counts = (outcome.input_tokens, outcome.cached_tokens, outcome.output_tokens)
    _log.info(
        "run=%s model=%s input_tokens=%d cached=%d output_tokens=%d", run.job.id, endpoint.model, *counts
    )
    _log.debug("run=%s said %r", run.job.id, outcome.message)
    return outcome


def _shrink(messages: list[Message], share: float) -> bool:
    smaller = [
        message.model_copy(update={"text": untrusted.shrink(message.text, share)}) for message in messages
    ]
    changed = smaller != messages
    messages[:] = smaller
    return changed
