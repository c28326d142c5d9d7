"""From Markdown to statements, with their spans and citations. Private."""

__all__: list[str] = []
