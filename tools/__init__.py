"""Search, fetch, read and calculate. Private: nothing here is part of Groundwire's Python interface."""

__all__: list[str] = []
