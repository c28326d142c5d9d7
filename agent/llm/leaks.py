"""Tool calls that arrive as text, in any of the markups that models are trained on."""

import json
import re
from collections.abc import Iterator
from typing import Any

from agent.llm.messages import ToolCall

_DSML = r"[|｜]{1,2}\s{0,3}DSML\s{0,3}[|｜]{1,2}\s{0,3}"
_OPENER = re.compile(
    rf"</?\s?{_DSML}|</?tool_calls?\b|<function_calls>|<function=|<invoke\s+name=|<\|python_tag\|>|\[TOOL_CALLS\]"
    # Llama may leave its tag out, and small models put the object in a code fence.
    r'|(?:```(?:json)?\s{0,9})?\[?\s{0,9}\{\s{0,9}"name"\s?:\s?"[\w.-]+"\s?,\s{0,9}"(?:arguments|parameters)"'
)
_DSML_PREFIX = re.compile(rf"(</?)\s?{_DSML}")
# Each form's head gives the tool's name; what follows, up to the next head, holds the arguments.
_HEAD = re.compile(
    r'<invoke\s+name="([\w.-]+)"\s*>|<function=([\w.-]+)>?|\[TOOL_CALLS\]\s*([\w.-]+)|<tool_call>\s*([\w.-]+)'
)
_ARGUMENT = re.compile(
    r'(?:<parameter\s+name="(\w+)"([^>]{0,40})>|<parameter=(\w+)>|<arg_key>\s*(\w+)\s*</arg_key>\s*<arg_value>)'
    r"(.*?)(?=</?(?:param|arg_|invoke|function|tool_call)|\Z)",
    re.DOTALL,
)
_THOUGHTS = re.compile(r"\A(?:.*</think(?:ing)?>|\s*<think(?:ing)?>.*)", re.DOTALL)
_STRING_FIELD = re.compile(r'"(\w+)"\s*:\s*"((?:[^"\\]|\\.)*)"')
_MAX_MARKUP = 50_000


def split_leaked_calls(content: str) -> tuple[str, list[ToolCall]]:
    """The prose before any markup, and the calls in it. Prose after a call is guesswork, so it goes."""
    content = _THOUGHTS.sub("", content)
    opener = _OPENER.search(content)
    if opener is None:
        return content.strip(), []
    markup = _DSML_PREFIX.sub(r"\1", content[opener.start() : opener.start() + _MAX_MARKUP])
    calls = list(_tagged_calls(markup)) or list(_json_calls(markup))
    # Markup that cannot be read is still an attempt to call; the model is told that it failed.
    return content[: opener.start()].strip(), calls or [ToolCall(name="unreadable")]


def parse_arguments(raw: Any) -> dict[str, Any]:
    """Arguments from an object, or from JSON text that may be broken or cut off."""
    if not isinstance(raw, str):
        return raw if isinstance(raw, dict) else {}
    whole = next(_objects(raw), None)
    return whole if whole is not None else dict(_STRING_FIELD.findall(raw))


def _tagged_calls(markup: str) -> Iterator[ToolCall]:
    heads = list(_HEAD.finditer(markup))
    for head, end in zip(heads, [*(later.start() for later in heads[1:]), len(markup)], strict=False):
        body = markup[head.end() : end]
        tagged = {
            a or b or c: _decoded(value.strip(), is_json="false" in attributes)
            for a, attributes, b, c, value in _ARGUMENT.findall(body)
        }
        yield ToolCall(name="".join(head.groups("")), arguments=tagged or parse_arguments(body))


def _decoded(value: str, *, is_json: bool) -> Any:
    try:
        return json.loads(value) if is_json or value.startswith("[") else value
    except (ValueError, RecursionError):
        return value


def _json_calls(markup: str) -> Iterator[ToolCall]:
    whole = [found.get("function", found) for found in _objects(markup)]
    named = [call for call in whole if isinstance(call, dict) and isinstance(call.get("name"), str)]
    for call in named:
        arguments = call.get("arguments", call.get("parameters", call))
        yield ToolCall(name=call["name"], arguments=parse_arguments(arguments))
    if not named and "name" in (fields := dict(_STRING_FIELD.findall(markup))):
        yield ToolCall(name=fields.pop("name"), arguments=fields)


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder, start = json.JSONDecoder(strict=False), text.find("{")
    while start >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
            yield found
        except ValueError:
            end = start + 1
        except RecursionError:
            return
        start = text.find("{", end)
