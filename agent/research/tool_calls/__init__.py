"""The tools as the model sees them. Private."""

__all__: list[str] = []
