"""Web and news search. Private."""

__all__: list[str] = []
