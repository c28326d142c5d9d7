"""A result as people read it, download it and re-check it. Private."""

__all__: list[str] = []
