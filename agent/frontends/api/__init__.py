"""The routes under /api. Private."""

__all__: list[str] = []
