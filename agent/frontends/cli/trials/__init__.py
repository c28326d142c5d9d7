"""What `groundwire doctor` tries. Private."""

__all__: list[str] = []
