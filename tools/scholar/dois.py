"""DOIs as people write them, and as addresses carry them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from tools.urls import host

if TYPE_CHECKING:
    from tools.types import Document

# Old DOIs hold a page and a code in angle brackets, as in 17:4<535::AID-X>3.0.CO;2-7.
_SUFFIX = r"(?:[^\s\"“”‘’`<>\[\]{}|，。।]|<\d[\w:.-]{0,60}>){1,200}"
_DOI = re.compile(rf"(?<![\d.])10\.\d{{4,9}}(?:/|%2[fF]){_SUFFIX}")
_RESOLVER = re.compile(r"(?:^|[/.\W])doi\.org/$", re.IGNORECASE)
_VIEW = re.compile(
    r"(?:v\d+(?=$|\.(?:full|abstract)))?(?:[./](?:full|abstract|e?pdf|html|meta|fulltext))*/?$"
)
_ARXIV = re.compile(r"/(?:abs|pdf|html)/(\d{4}\.\d{4,5}|[a-z-]+/\d{7})")
ARXIV_PREFIX = "10.48550/"


class Mention(NamedTuple):
    doi: str
    start: int
    end: int


def doi_of(label: object) -> str | None:
    """The DOI in a field that holds one, with or without `doi:` or the resolver's address."""
    found = _DOI.search(str(label or "")[:500])
    return _tidy(found[0]) if found else None


def mentions(text: str) -> Iterator[Mention]:
    """The DOIs that a text spells out. One inside a publisher's address is left out: its end is a guess."""
    for found in _DOI.finditer(text):
        before = re.split(r"[\s(\[<]", text[max(0, found.start() - 200) : found.start()])[-1]
        if "/" not in before or _RESOLVER.search(before):
            spelling = re.split("[?#]", found[0])[0] if "/" in before else found[0]
            if doi := _tidy(spelling.replace("\\", "")):
                yield Mention(doi, *found.span())


def doi_in_url(url: str) -> str | None:
    name = host(url)
    if not name:
        return None
    parts = urlsplit(url.strip())
    if f".{name}".endswith(".arxiv.org") and (paper := _ARXIV.match(parts.path)):
        return f"{ARXIV_PREFIX}arxiv.{paper[1]}"
    if f".{name}".endswith(".doi.org"):
        return doi_of(parts.path)
    doi = doi_of(parts.path) or doi_of(parts.query.partition("&")[0])
    return _VIEW.sub("", doi, count=1) if doi else None


def doi_of_page(page: "Document") -> str | None:
    """By the page's own metadata, or else by an address that led to it."""
    by_address = (doi_in_url(url) for url in (*page.aliases, page.url))
    return (page.paper.doi if page.paper else None) or next(filter(None, by_address), None)


def doi_url(doi: str) -> str:
    return f"https://doi.org/{in_path(doi)}"


def in_path(doi: str) -> str:
    # Dots between slashes would lead a request to another path of the service.
    return quote(doi, safe="" if "/." in doi else "/:;")


def _tidy(spelling: str) -> str | None:
    """Without the punctuation of the sentence or the link around it."""
    doi, depth = unquote(spelling).lower().replace("‐", "-").replace("‑", "-").replace("–", "-"), 0
    for position, char in enumerate(doi):
        depth += (char == "(") - (char == ")")
        if depth < 0:
            doi = doi[:position]
            break
    doi = re.split(r"[,;](?=doi:|https?:|10\.\d{4,9}/)", doi)[0].rstrip(".,;:!?*_'(/")
    return doi if doi.partition("/")[2] and doi.isprintable() and " " not in doi else None
