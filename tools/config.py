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
SCHOLARLY_SERVICES = ("openalex", "europepmc", "crossref")


@dataclass(frozen=True)
class WebConfig:
    # Tried in order. Empty means no search at all.
    search: tuple[str, ...] = ("ddgs",)
    searxng_url: str | None = None
    brave_api_key: str | None = field(default=None, repr=False)
    tavily_api_key: str | None = field(default=None, repr=False)
    # Named, because ddgs by itself asks encyclopaedias first and ranks them above everything.
    # Startpage is left out, as it is reported to block programs altogether.
    ddgs_engines: tuple[str, ...] = ("duckduckgo", "brave", "yahoo", "mojeek")
    ddgs_news_engines: tuple[str, ...] = ("duckduckgo", "bing", "yahoo")
    # Only used beside ddgs.
    google_news: bool = True
    # host:port entries and ranges of addresses that may be fetched although they are private.
    fetch_allow: tuple[str, ...] = ()
    # Either may hold a password.
    http_proxy: str | None = field(default=None, repr=False)
    https_proxy: str | None = field(default=None, repr=False)
    no_proxy: tuple[str, ...] = ()
    product: str = "Groundwire"
    # The operator's mail or web address.
    contact: str | None = None
    # Some of SCHOLARLY_SERVICES.
    scholar: tuple[str, ...] = ()
    openalex_api_key: str | None = field(default=None, repr=False)
    # Ask the Wayback Machine for dead links.
    archive: bool = False
    # Render pages that need JavaScript.
    browser: bool = False
    domains_file: Path | None = None
    cache_seconds: float = 900
    fetch_seconds: float = 10
    search_seconds: float = 20

    @property
    def user_agent(self) -> str:
        """In the form that Wikimedia, the SEC and Crossref ask for."""
        return f"{self.product} ({self.contact or 'research assistant acting for a user'})"

    @property
    def searches_papers(self) -> bool:
        return "openalex" in self.scholar or "europepmc" in self.scholar

    def __post_init__(self) -> None:
        for name in self.search:
            if name not in SEARCH_BACKENDS:
                raise ValueError(
                    f"{name!r} is not a search back end; choose from {', '.join(SEARCH_BACKENDS)}."
                )
            if (needed := SEARCH_BACKENDS[name]) and not getattr(self, needed):
                raise ValueError(f"The search back end {name} needs {needed.upper()}.")
