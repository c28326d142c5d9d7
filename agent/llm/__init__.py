"""Talking to models. Private."""

__all__: list[str] = []
