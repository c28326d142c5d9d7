"""What the scholarly record adds to a result. Private."""

__all__: list[str] = []
