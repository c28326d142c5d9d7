"""Reading JSON out of a model's reply, which may wrap it in a fence or in chatter."""

import json
import re
from contextlib import suppress
from typing import Any

_FENCED = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(r"(?m)^\s*[{\[]|[{]")


def json_in(reply: str) -> Any:
    """None if it holds none. A value that was cut off is none, rather than the first whole part of it."""
    opening = _OPENING.search(reply)
    decoder = json.JSONDecoder(parse_constant=lambda _: None)
    for text in (reply, *_FENCED.findall(reply)[:1]):
        with suppress(ValueError, RecursionError):
            return decoder.decode(text)
    with suppress(ValueError, RecursionError):
        return decoder.raw_decode(reply, opening.end() - 1)[0] if opening else None
    return None


def listed(said: Any, name: str) -> list[Any]:
    """The list under that name, or an empty one if the model wrote anything else."""
    value = said.get(name) if isinstance(said, dict) else None
    return value if isinstance(value, list) else []
