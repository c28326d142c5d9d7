"""From the engines' hits to the few that are shown: allowed, relevant, distinct and varied."""

import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime

from tools.errors import ToolError
from tools.fetch.fetcher import web_address
from tools.search.quality import TRUST_RANK, Domains, allows, is_recent_enough
from tools.search.relevance import bears_on, shares_a_term
from tools.search.source import Hit, Query
from tools.text.dates import date_in_url, parse_date
from tools.text.reprints import is_reprint
from tools.text.words import words
from tools.types import Document
from tools.urls import canonical, site

# Engines put a page's date before its snippet, set off by a dash or a dot.
_LEADING_DATE = re.compile(r"(\w+\.? \w+,? \d{4}|\d+ \w+ ago) ?(?:[·—–-] |\.\.\. )")
# How many places a hit moves down the engine's order.
_PLACES_PER_TRUST_RANK = 1.5
_PLACES_PER_REPEATED_SITE = 4
_PLACES_IF_NO_SHARED_TERM = 10


def is_useful(query: Query, hit: Hit) -> bool:
    try:
        web_address(hit.url)
    except ToolError:
        return False
    return (
        bool(hit.title or hit.snippet)
        and allows(query.filter, hit.home or hit.url)
        and is_recent_enough(query.filter, _published(hit))
        and bears_on(query, hit)
    )


def rank(query: Query, hits: list[Hit], domains: Domains) -> list[Document]:
    """Distinct hits, best first."""
    places = {
        hit: position
        + _PLACES_PER_TRUST_RANK * TRUST_RANK[domains.kind_of(hit.home or hit.url)]
        + _PLACES_IF_NO_SHARED_TERM * (not shares_a_term(query, hit))
        for position, hit in enumerate(_distinct(hits))
    }
    shown: Counter[str] = Counter()
    ranked = []
    while places:
        best = min(places, key=lambda hit: places[hit] + _PLACES_PER_REPEATED_SITE * shown[_site(hit)])
        del places[best]
        shown[_site(best)] += 1
        ranked.append(_document(best, domains))
    return ranked


def _distinct(hits: list[Hit]) -> list[Hit]:
    kept: list[Hit] = []
    for hit in hits:
        twin = next((position for position, other in enumerate(kept) if _repeats(hit, other)), None)
        if twin is None:
            kept.append(hit)
        elif kept[twin].home and not hit.home:
            # The publisher's own address and a snippet are worth more than a feed's link.
            kept[twin] = replace(hit, published=hit.published or kept[twin].published)
    return kept


def _repeats(hit: Hit, other: Hit) -> bool:
    if canonical(hit.url) == canonical(other.url):
        return True
    if hit.home or other.home:
        return words(hit.title) == words(other.title)
    # One site's pages can share a description, and a copy with one figure changed is a disagreement.
    return (
        (_site(hit) != _site(other) or hit.title == other.title)
        and is_reprint(hit.snippet, other.snippet)
        and len(found := words(hit.snippet)) >= 12
        and set(found) <= set(words(other.snippet))
    )


def _site(hit: Hit) -> str:
    return site(hit.home or hit.url)


def _published(hit: Hit) -> date | None:
    leading = _LEADING_DATE.match(hit.snippet)
    return hit.published or (parse_date(leading[1]) if leading else None) or date_in_url(hit.url)


def _document(hit: Hit, domains: Domains) -> Document:
    return Document(
        url=hit.url,
        text=hit.snippet or hit.title,
        fetched_at=datetime.now(UTC),
        title=hit.title,
        published=_published(hit),
        publisher=hit.publisher or _site(hit),
        kind=domains.kind_of(hit.home or hit.url),
        is_snippet=True,
    )
