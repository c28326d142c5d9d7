"""Figures, dates and names, with each language's words as data. Private."""

__all__: list[str] = []
