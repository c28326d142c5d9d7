"""What an editor does with a finished run: decide on its claims, see their sources, take it away. Private."""

__all__: list[str] = []
