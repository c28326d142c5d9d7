"""The chat, routes, MCP and command line: each translates, none decides. Private."""

__all__: list[str] = []
