"""Getting a page's bytes, from public addresses only. Private."""

__all__: list[str] = []
