"""The commands that keep running."""

import logging
from typing import Annotated

from typer import Exit, Option

from agent.frontends.cli import console
from agent.settings import ConfigError


def serve(
    host: Annotated[str, Option(metavar="H", help="Beyond loopback, the public limits apply.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="P", help="The port of the chat and the routes.")
    ] = 7860,
    open_browser: Annotated[bool, Option("--open", help="Open the chat in a browser.")] = False,
) -> None:
    """Serve the chat and the routes."""
    settings = console.configure(logging.INFO)
    from agent.frontends.server import launch

    try:
        started = launch.serve(settings, host, port, open_browser=open_browser)
    except ConfigError as error:
        console.fail(str(error))
    raise Exit(0 if started else console.FAILED)


def mcp() -> None:
    """Serve the tools to an MCP client over stdin and stdout."""
    from agent.frontends.mcp.stdio import serve_stdio

    console.with_services(serve_stdio)
