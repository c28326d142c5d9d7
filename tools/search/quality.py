"""What kind of source an address is, and whether a request allows it."""

import tomllib
from datetime import date
from pathlib import Path
from urllib.parse import urlsplit

from tools.text.dates import today
from tools.types import OWN_DOCUMENT_SCHEME, Recency, SourceFilter, SourceKind
from tools.urls import canonical, host

# Lower is more trusted.
TRUST_RANK: dict[SourceKind, int] = {"official": 0, "academic": 0, "news": 1, "unknown": 2, "community": 3}
RECENCY_DAYS: dict[Recency, int] = {"day": 1, "week": 7, "month": 31, "year": 366}


class Domains:
    """The built-in kinds of domains, with the operator's file laid over them."""

    def __init__(self, extra: Path | None = None) -> None:
        """Raises ValueError, with a message for the operator, if the file cannot be used."""
        self._kinds = _load(Path(__file__).with_name("domains.toml")) | (_load(extra) if extra else {})

    def kind_of(self, url: str) -> SourceKind:
        labels = host(url).split(".")
        suffixes = (".".join(labels[start:]) for start in range(len(labels)))
        return next((self._kinds[suffix] for suffix in suffixes if suffix in self._kinds), "unknown")


def _load(path: Path) -> dict[str, SourceKind]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ValueError(f"The domains file {path} cannot be read: {error}") from error
    kinds: dict[str, SourceKind] = {}
    for name, entries in table.items():
        kind = next((kind for kind in TRUST_RANK if kind == name.lower()), None)
        if kind is None or not isinstance(entries, list):
            raise ValueError(f"In {path}, {name!r} must be a list named one of: {', '.join(TRUST_RANK)}.")
        kinds |= {domain_of(str(entry)): kind for entry in entries}
    return kinds


def domain_of(entry: str) -> str:
    """The domain in an entry as people type it: "*.gov", "WWW.Example.com" or a whole address."""
    return host(_as_url(entry)).removeprefix("www.")


def allows(filter: SourceFilter, url: str) -> bool:
    """Whether the filter's domains allow an address. The user's own files always pass."""
    if url.startswith(OWN_DOCUMENT_SCHEME):
        return True
    included = [entry for entry in filter.include_domains if entry.strip()]
    if any(_covers(entry, url) for entry in filter.exclude_domains):
        return False
    return not included or any(_covers(entry, url) for entry in included)


def is_recent_enough(filter: SourceFilter, published: date | None) -> bool:
    """An undated source passes; it is shown as undated."""
    return not (filter.recency and published) or (today() - published).days <= RECENCY_DAYS[filter.recency]


def _covers(entry: str, url: str) -> bool:
    domain = domain_of(entry)
    if not domain or not f".{host(url)}".endswith(f".{domain}"):
        return False
    wanted, found = urlsplit(canonical(_as_url(entry))), urlsplit(canonical(url))
    return wanted.port in (None, found.port) and f"{found.path}/".lower().startswith(
        f"{wanted.path}/".lower()
    )


def _as_url(entry: str) -> str:
    return "https://" + entry.strip().rpartition("://")[2].lstrip("*.")
