"""The MCP server that both transports run."""

import asyncio
import itertools
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from pydantic import BaseModel, ValidationError

from agent.frontends.answer_text import answer_text
from agent.frontends.download import drawn
from agent.frontends.mcp.tools import TOOLS, RunState, Tell, ToolContext
from agent.jobs.admission import Refused
from agent.offload import compute
from agent.schema.events import Progress
from agent.schema.request import explain_invalid
from agent.schema.result import USEFUL, Result
from agent.settings import ConfigError
from agent.version import VERSION
from tools.text.plaintext import escape_markdown, one_line
from tools.types import Failure

_INSTRUCTIONS = (
    "Web research in which code checks every claim against the retrieved text. When you pass an answer on, "
    "keep its links and its [UNVERIFIED: ...] and [CONTRADICTED: ...] marks."
)

# What is left of a collecting call's 45 seconds after its wait.
_LAYOUT_SECONDS = 4

_log = logging.getLogger("groundwire.mcp")


def build_server(context_for: Callable[[Any, Tell], ToolContext]) -> Server[Any, Any]:
    """`context_for` is given the call's HTTP request, if it came by one, and where to send its progress."""
    server: Server[Any, Any] = Server("groundwire", VERSION, _INSTRUCTIONS)
    listed = [
        types.Tool(
            name=name,
            description=tool.description,
            inputSchema=tool.takes.model_json_schema(),
            outputSchema=tool.gives.model_json_schema(mode="serialization"),
            annotations=types.ToolAnnotations(readOnlyHint=tool.is_read_only, openWorldHint=True),
        )
        for name, tool in TOOLS.items()
    ]

    @server.list_tools()
    async def list_tools() -> list[types.Tool]:
        return listed

    # Our own validation tidies the input first, and does not quote it back.
    @server.call_tool(validate_input=False)
    async def call_tool(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        context, steps = server.request_context, itertools.count(1)

        async def tell(note: Progress) -> None:
            if context.meta and context.meta.progressToken is not None:
                await context.session.send_progress_notification(
                    context.meta.progressToken,
                    next(steps),
                    message=one_line(note.text),
                    related_request_id=str(context.request_id),
                )

        return await _call(name, arguments, context_for(context.request, tell))

    return server


async def _call(name: str, arguments: dict[str, Any], context: ToolContext) -> types.CallToolResult:
    if (tool := TOOLS.get(name)) is None:
        return _error(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
    try:
        outcome = await tool.work(context, tool.takes.model_validate(arguments))
        if isinstance(outcome, Failure):
            return _error(outcome.message)
        return await compute(_reply, outcome, await _text(outcome))
    except ValidationError as error:
        return _error(explain_invalid(error.errors()))
    except (Refused, ConfigError) as error:
        return _error(str(error))
    except Exception:
        # The library would send the exception's own text to the caller.
        _log.exception("the tool %s failed", name)
        return _error("Something went wrong inside Groundwire. The log has the details.")


async def _text(outcome: BaseModel) -> str:
    if isinstance(outcome, Result):
        return await drawn(answer_text, outcome)
    if not isinstance(outcome, RunState):
        return await compute(outcome.model_dump_json)
    if outcome.result is None:
        return f"{outcome.model_dump_json(exclude={'result'})}\nCall collect_research with this id."
    with suppress(TimeoutError):
        async with asyncio.timeout(_LAYOUT_SECONDS):
            return await drawn(answer_text, outcome.result)
    # The same words and marks, without the links to passages.
    texts = (outcome.result.report, *map(escape_markdown, outcome.result.warnings))
    return "\n\n".join(texts)


def _reply(outcome: BaseModel, text: str) -> types.CallToolResult:
    result = outcome.result if isinstance(outcome, RunState) else outcome
    # Cancelling a run is not an error of the tool that was asked to.
    expected = {*USEFUL, "cancelled"} if isinstance(outcome, RunState) else USEFUL
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structuredContent=outcome.model_dump(mode="json"),
        isError=isinstance(result, Result) and result.status not in expected,
    )


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=message)], isError=True)
