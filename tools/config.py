"""What an operator can set about search and reading. Light to import."""

from dataclasses import dataclass, field
from pathlib import Path

# Each name is a module in tools/search/backends. Beside it stands the field that it cannot work without.
SEARCH_BACKENDS: dict[str, str | None] = {
    "ddgs": None,
    "searxng": "searxng_url",
    "brave": "brave_api_key",
    "tavily": "tavily_api_key",
}


@dataclass(frozen=True)
class WebConfig:
    # Tried in order. Empty means no search at all.
    search: tuple[str, ...] = ("ddgs",)
    searxng_url: str | None = None
    brave_api_key: str | None = field(default=None, repr=False)
    tavily_api_key: str | None = field(default=None, repr=False)
    # Named, because ddgs by itself asks encyclopaedias first and ranks them above everything.
    ddgs_engines: tuple[str, ...] = ("duckduckgo", "brave", "yahoo", "startpage", "mojeek")
    ddgs_news_engines: tuple[str, ...] = ("duckduckgo", "bing", "yahoo")
    # Only used beside ddgs.
    google_news: bool = True
    # host:port entries that may be fetched although they are private.
    fetch_allow: tuple[str, ...] = ()
    domains_file: Path | None = None
    cache_seconds: float = 900
    fetch_seconds: float = 10
    search_seconds: float = 20

    def __post_init__(self) -> None:
        for name in self.search:
            if name not in SEARCH_BACKENDS:
                raise ValueError(
                    f"{name!r} is not a search back end; choose from {', '.join(SEARCH_BACKENDS)}."
                )
            if (needed := SEARCH_BACKENDS[name]) and not getattr(self, needed):
                raise ValueError(f"The search back end {name} needs {needed.upper()}.")
