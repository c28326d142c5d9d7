"""A stand-in's reply as the Server-Sent Events that a provider would stream."""

import json
from typing import Any

TOKEN_CHARS = 4
HEADERS = {"Content-Type": "text/event-stream"}


def _event(delta: dict[str, Any], finish_reason: str | None = None, **outer: Any) -> bytes:
    chunk = {"choices": [{"delta": delta, "finish_reason": finish_reason}], **outer}
    return f"data: {json.dumps(chunk)}\n\n".encode()


def token_events(text: str) -> list[bytes]:
    return [_event({"content": text[at : at + TOKEN_CHARS]}) for at in range(0, len(text), TOKEN_CHARS)]


def closing_events(message: dict[str, Any], usage: dict[str, int]) -> bytes:
    """All of the reply but its text."""
    rest = {name: value for name, value in message.items() if name != "content"}
    return _event(rest) + _event({}, "stop", usage=usage) + b"data: [DONE]\n\n"
