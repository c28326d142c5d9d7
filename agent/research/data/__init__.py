"""An answer as JSON of the caller's schema, in which every value is a checked claim. Private."""

__all__: list[str] = []
