"""A checked text is text plus annotations. Private."""

__all__: list[str] = []
