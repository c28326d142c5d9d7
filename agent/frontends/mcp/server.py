"""The MCP server that both transports run."""

import itertools
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from pydantic import BaseModel, ValidationError

from agent.effects import compute
from agent.events import Progress
from agent.frontends.answer_text import answer_text
from agent.frontends.mcp.tools import TOOLS, Desk
from agent.plaintext import one_line
from agent.request import explain_invalid
from agent.result import USEFUL, Result
from agent.runs.admission import Refused
from agent.settings import ConfigError
from agent.version import VERSION
from tools.types import Failure

Tell = Callable[[Progress], Awaitable[None]]

_INSTRUCTIONS = (
    "Web research in which code checks every claim against the retrieved text. When you pass an answer on, "
    "keep its links and its [UNVERIFIED: ...] and [CONTRADICTED: ...] marks."
)

_log = logging.getLogger("groundwire.mcp")


def build_server(desk_for: Callable[[Any, Tell], Desk]) -> Server[Any, Any]:
    """`desk_for` is given the call's HTTP request, if it came by one, and where to send its progress."""
    server: Server[Any, Any] = Server("groundwire", VERSION, _INSTRUCTIONS)
    listed = [
        types.Tool(
            name=name,
            description=tool.description,
            inputSchema=tool.takes.model_json_schema(),
            outputSchema=tool.gives.model_json_schema(mode="serialization"),
            annotations=types.ToolAnnotations(readOnlyHint=True, openWorldHint=True),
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

        return await _call(name, arguments, desk_for(context.request, tell))

    return server


async def _call(name: str, arguments: dict[str, Any], desk: Desk) -> types.CallToolResult:
    if (tool := TOOLS.get(name)) is None:
        return _error(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
    try:
        return await compute(_reply, await tool.work(desk, tool.takes.model_validate(arguments)))
    except ValidationError as error:
        return _error(explain_invalid(error.errors()))
    except (Refused, ConfigError) as error:
        return _error(str(error))
    except Exception:
        # The library would send the exception's own text to the caller.
        _log.exception("the tool %s failed", name)
        return _error("Something went wrong inside Groundwire. The log has the details.")


def _reply(outcome: BaseModel) -> types.CallToolResult:
    if isinstance(outcome, Failure):
        return _error(outcome.message)
    text = answer_text(outcome) if isinstance(outcome, Result) else outcome.model_dump_json()
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structuredContent=outcome.model_dump(mode="json"),
        isError=isinstance(outcome, Result) and outcome.status not in USEFUL,
    )


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=message)], isError=True)
