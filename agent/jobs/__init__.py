"""The server's runs: queued, durable and cancellable. Private."""

__all__: list[str] = []
