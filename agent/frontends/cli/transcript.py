"""A transcript as a person reads it."""

import json
from collections.abc import Iterator

from agent.llm.messages import Message, ModelFailure
from agent.llm.transcript import ModelCall, Transcript
from tools.text.plaintext import counted, printable


def transcript_text(transcript: Transcript) -> str:
    calls = enumerate(transcript.calls, 1)
    return printable("\n".join(line for number, call in calls for line in _lines(number, call)))


def _lines(number: int, call: ModelCall) -> Iterator[str]:
    yield f"=== Call {number} to {call.model}, with tools: {', '.join(call.tools) or 'none'}"
    if call.repeated:
        yield f"--- {counted(call.repeated, 'message')} as in the call before"
    for message in call.messages:
        yield from _message(message.role, message)
    outcome = call.outcome
    if isinstance(outcome, ModelFailure):
        yield f"--- failed ({outcome.cause}): {outcome.message}"
    else:
        tokens = f"{outcome.input_tokens} tokens in, {outcome.output_tokens} out"
        yield from _message(f"reply ({tokens}{', cut off' * outcome.cut_off})", outcome.message)
    yield ""


def _message(label: str, message: Message) -> Iterator[str]:
    """Indented, so that no page or model can pass its words off as one of our headings."""
    yield f"--- {label}"
    calls = [f"> {call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in message.calls]
    yield from (f"    {line}" for line in [*message.text.splitlines(), *calls])
