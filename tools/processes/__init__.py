"""Worker processes that can be killed, so that no input can hang the server or exhaust its memory."""

__all__: list[str] = []
