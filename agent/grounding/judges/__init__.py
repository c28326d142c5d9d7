"""What a judge reads, the two judges, and the check of a ruling. Private."""

__all__: list[str] = []
