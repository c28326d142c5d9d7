"""From the end of research to a checked result. Private."""

__all__: list[str] = []
