"""A text that is shown and judged while the model is still writing it."""

__all__: list[str] = []
