"""Word, Excel, PowerPoint and OpenDocument files. Private."""

__all__: list[str] = []
