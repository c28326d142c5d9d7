"""What is said to a model and what comes back, in no provider's dialect."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tools.types import Value


class ToolCall(Value):
    id: str = ""
    name: str
    arguments: dict[str, Any] = {}
    # Provider fields that must be sent back unchanged.
    echo: dict[str, Any] = {}


class Message(Value):
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    echo: dict[str, Any] = {}

    @property
    def tokens(self) -> int:
        calls = "".join(f"{call.id} {call.name} {call.arguments}" for call in self.calls)
        return 6 + estimate_tokens(self.text + calls + "".join(map(str, self.echo.values())))


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    # Every argument is a string. The first is required and the rest are optional.
    arguments: tuple[str, ...] = ()


class Bill(Value):
    """What a provider said that a call used."""

    input_tokens: int
    cached_tokens: int = 0
    output_tokens: int
    cost_usd: float | None


class Reply(Bill):
    message: Message
    cut_off: bool = False
    # The provider reported no usage, so the counts are ours and may miss its thinking.
    is_estimate: bool = False
    # The model refused to have its thinking switched off.
    must_think: bool = False


class ModelFailure(Value):
    cause: Literal["key", "balance", "too_long", "content", "rejected", "unavailable", "deadline", "budget"]
    # One line that says what to do.
    message: str
    # The model may have worked on it, so the provider may charge: `bill` if it said, else the worst case.
    may_be_billed: bool = False
    bill: Bill | None = None
    # What the provider asked for: seconds before the next try, and the most tokens in all or in a reply.
    wait_seconds: float = 0.0
    most_tokens: int | None = None
    most_output: int | None = None
    # It was given up on after sending nothing for this long.
    silent_seconds: float = 0.0


BYTES_PER_TOKEN = 3


def estimate_tokens(text: str) -> int:
    """On the high side for prose in any script, since limits are checked before spending."""
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN


def prompt_tokens(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> int:
    return sum(message.tokens for message in messages) + 70 * len(tools)
