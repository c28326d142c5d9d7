"""Checks each claim in a text against the evidence that was really retrieved. Private."""

__all__: list[str] = []
