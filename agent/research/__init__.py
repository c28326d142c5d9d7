"""From a job to a checked result. Private."""

__all__: list[str] = []
