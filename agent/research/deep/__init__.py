"""A long report: planned, researched in sections side by side, and put together. Private."""

__all__: list[str] = []
