"""Words, sentences, passages and links: pure functions of text. Private."""

__all__: list[str] = []
