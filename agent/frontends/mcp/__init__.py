"""Groundwire's tools for other agents, over the Model Context Protocol. Private."""

__all__: list[str] = []
