"""The data that passes between the parts. Private."""

__all__: list[str] = []
