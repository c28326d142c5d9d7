"""The Chainlit chat. Private."""

__all__: list[str] = []
