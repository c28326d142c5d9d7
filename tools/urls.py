"""When two addresses name the same page."""

from functools import lru_cache


@lru_cache(maxsize=4096)
def canonical(url: str) -> str:
    """A key for comparing addresses. It is never fetched or shown."""
    return url.strip().partition("#")[0].rstrip("/")
