"""One Chainlit server that carries the chat and the routes. Private."""

__all__: list[str] = []
