"""The tool and arguments that a model meant, whatever it called them."""

from typing import Any

from agent.llm.messages import ToolCall
from agent.research.tool_calls.table import NEWS_SEARCH, SCHOLAR_SEARCH, TOOLS, Tool
from tools.text.plaintext import one_line

_MAX_ARGUMENT_CHARS = 2048
_MAX_CALLS_A_TURN = 64
# What small models, and Ollama's templates, put where they have no value.
_PLACEHOLDERS = ("", "nil", "null", "none")


def tidy_calls(calls: tuple[ToolCall, ...], turn: int) -> tuple[ToolCall, ...]:
    """Calls with real names and unique ids. A list where one value belongs becomes a call for each."""
    tidied: list[ToolCall] = []
    for call in calls:
        tool = _tool_named(call.name)
        for arguments in _arguments(tool, call.arguments) if tool else [{}]:
            taken = not call.id or any(call.id == earlier.id for earlier in tidied)
            tidied.append(
                ToolCall(
                    id=f"call{turn:02}{len(tidied):03}" if taken else call.id,
                    name=tool.spec.name if tool else "unknown_tool",
                    arguments=arguments,
                    echo=call.echo,
                )
            )
            if len(tidied) == _MAX_CALLS_A_TURN:
                return tuple(tidied)
    return tuple(tidied)


def _tool_named(name: str) -> Tool | None:
    # "search_news" holds a nickname of both searches, and means the narrower one.
    by_nickname = (
        tool
        for tool in (NEWS_SEARCH, SCHOLAR_SEARCH, *TOOLS.values())
        if any(n in name.lower() for n in tool.nicknames)
    )
    return TOOLS.get(name) or next(by_nickname, None)


def _arguments(tool: Tool, given: dict[str, Any]) -> list[dict[str, str]]:
    if not tool.spec.arguments:
        return [{}]
    main, *optional = tool.spec.arguments
    others = [value for name, value in given.items() if name not in (*optional, "name")]
    guesses = sorted(
        filter(_texts, others), key=lambda value: tool.kind == "read" and "://" not in str(value)
    )
    values = _texts(given.get(main)) or (_texts(guesses[0]) if guesses else [""])
    extras = {name: text for name in optional if (text := _optional(name, given.get(name)))}
    return [{main: value, **extras} for value in values]


def _optional(name: str, value: Any) -> str:
    """Models give pages and offsets as numbers too, whatever the tool's description says."""
    values = [
        str(item) if type(item) is int else item for item in (value if isinstance(value, list) else [value])
    ]
    return ", ".join(_texts(values)[: None if name == "pages" else 1])


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    texts = [one_line(item)[:_MAX_ARGUMENT_CHARS].strip("<>") for item in values if isinstance(item, str)]
    return [text for text in texts if text.lower() not in _PLACEHOLDERS]
