"""One module for each name in SEARCH_BACKENDS, each with a function `sources(config, http)`. Private."""

__all__: list[str] = []
