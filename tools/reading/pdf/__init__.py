"""PDF files and scans: from words in their places to paragraphs and tables. Private."""

__all__: list[str] = []
