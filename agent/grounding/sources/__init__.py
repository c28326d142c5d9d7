"""Retrieved documents, indexed for checking. Private."""

__all__: list[str] = []
