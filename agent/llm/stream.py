"""A streamed reply, put back together as the completion that it would have been in one piece."""

import json
from typing import Any

_MAX_BYTES = 64_000_000


class BrokenStream(Exception):
    """It ended before the model had finished."""


class StreamReader:
    """Some hosts answer a request for a stream with plain JSON, so this reads either."""

    def __init__(self) -> None:
        self.content: list[str] = []
        self._unread, self._plain, self._bytes = bytearray(), bytearray(), 0
        self._fields: dict[str, Any] = {}
        self._calls: list[dict[str, Any]] = []
        self._choice: dict[str, Any] = {}
        self._outer: dict[str, Any] = {}
        self._is_stream = self.is_done = False

    def feed(self, data: bytes) -> bool:
        """Whether the model said anything: blank lines and comments only keep the connection open.

        Raises ValueError, TypeError, AttributeError or RecursionError for what no provider would send.
        """
        self._bytes += len(data)
        if self._bytes > _MAX_BYTES:
            raise ValueError("The reply is too large.")
        whole, newline, rest = data.rpartition(b"\n")
        lines = (self._unread + whole).splitlines() if newline else []
        if newline:
            self._unread.clear()
        self._unread += rest
        return sum(map(self._line, lines)) > 0

    def completion(self) -> Any:
        """Raises BrokenStream, or as `feed` does."""
        try:
            self.feed(b"\n")
        except ValueError:
            raise BrokenStream from None
        if not self._is_stream:
            return json.loads(self._plain)
        if "error" in self._outer:
            return self._outer
        if not (self.is_done or self._choice):
            raise BrokenStream
        message = self._fields | {"content": "".join(self.content), "tool_calls": self._calls}
        return self._outer | {"choices": [self._choice | {"message": message}]}

    def _line(self, line: bytearray) -> bool:
        if not line.startswith(b"data:"):
            self._plain += b"" if line.startswith(b":") else line.strip()
            return False
        self._is_stream, payload = True, line[len(b"data:") :].strip()
        if payload == b"[DONE]":
            self.is_done = True
        elif payload:
            self._chunk(json.loads(payload))
        return bool(payload)

    def _chunk(self, chunk: dict[str, Any]) -> None:
        # Groq has also given the usage under a name of its own.
        for holder in (chunk.get("x_groq") or {}, chunk):
            self._outer |= {name: holder[name] for name in ("usage", "error") if holder.get(name)}
        for choice in (chunk.get("choices") or ())[:1]:
            if choice.get("finish_reason"):
                self._choice = {"finish_reason": choice["finish_reason"]}
            for name, value in (choice.get("delta") or {}).items():
                if value and name != "role":
                    self._delta(name, value)

    def _delta(self, name: str, value: Any) -> None:
        if name == "content":
            self.content.append(text_of(value))
        elif name == "tool_calls":
            for fragment in value:
                self._call_fragment(fragment)
        elif name == "extra_content" and self._calls:
            # Gemini may sign its calls in a chunk of its own.
            self._calls[0].setdefault(name, value)
        elif isinstance(value, str | list) and name in self._fields:
            self._fields[name] += value
        else:
            self._fields[name] = value

    def _call_fragment(self, fragment: dict[str, Any]) -> None:
        """Gemini leaves the index out, and some hosts give every call the same one."""
        function, index = fragment.get("function") or {}, fragment.get("index")
        call = next((each for each in reversed(self._calls) if index in (None, each.get("index"))), None)
        has_new_id = fragment["id"] != (call or {}).get("id") if fragment.get("id") else index is None
        if call is None or (has_new_id and function.get("name") and call["function"]["name"]):
            self._calls.append(call := {"index": index, "function": {"arguments": ""}})
        call |= {name: value for name, value in fragment.items() if value and name not in call}
        call["function"]["name"] = call["function"].get("name") or function.get("name")
        arguments = function.get("arguments") or ""
        call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)


def text_of(content: Any) -> str:
    """A message's content is text, or a list of parts."""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
