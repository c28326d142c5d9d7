"""The scholarly record: finding papers, and what is known of a DOI. Private."""

__all__: list[str] = []
