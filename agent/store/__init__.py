"""What is kept, in SQLite or PostgreSQL. Private."""

__all__: list[str] = []
