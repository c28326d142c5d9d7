"""Pure functions that return signals. None of them gives a verdict. Private."""

__all__: list[str] = []
