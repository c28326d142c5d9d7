"""Bytes into text, in worker processes. Private."""

__all__: list[str] = []
