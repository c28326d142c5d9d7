"""Europe PMC: medicine and the life sciences, with the full text of open papers."""

import re
from datetime import timedelta
from typing import Any

import aiohttp

from tools.config import WebConfig
from tools.scholar.jats import as_html
from tools.scholar.service import Service, keywords, make_paper, paper_hit
from tools.search.quality import RECENCY_DAYS
from tools.search.source import Hit, Query, Source, request_json
from tools.text.dates import today
from tools.types import Paper

API = "https://www.ebi.ac.uk/europepmc/webservices/rest"
SECONDS_BETWEEN = 0.25
_SITE = "https://europepmc.org"
_ARTICLE = re.compile(r"https?://(?:www\.)?europepmc\.org/(?:articles|article/pmc)/(PMC\d+)/?", re.IGNORECASE)
_FORMAT = {"format": "json", "resultType": "core", "pageSize": "10"}


class EuropePmc:
    def __init__(self, config: WebConfig, http: aiohttp.ClientSession) -> None:
        self._http, self._service = http, Service("Europe PMC", http, SECONDS_BETWEEN)
        self.source = Source("Europe PMC", self._search, SECONDS_BETWEEN)

    async def paper(self, doi: str) -> Paper | None:
        hits = await self._service.get_json(f"{API}/search", _hits, {"query": f'DOI:"{doi}"', **_FORMAT})
        return next((hit.paper for hit in hits or () if hit.paper and hit.paper.doi == doi), None)

    async def full_text(self, url: str) -> bytes | None:
        """An article's page as HTML, if the address is one. The site itself draws it with a script."""
        article = _ARTICLE.fullmatch(url)
        if article is None:
            return None
        return await self._service.get(f"{API}/{article[1].upper()}/fullTextXML", as_html, {}, patience=5)

    async def _search(self, query: Query) -> list[Hit]:
        text = keywords(query.text)
        if query.filter.recency:
            since = today() - timedelta(RECENCY_DAYS[query.filter.recency])
            text = f"({text}) AND FIRST_PDATE:[{since} TO {today()}]"
        return _hits(
            await request_json(self._http, "GET", f"{API}/search", params={"query": text, **_FORMAT})
        )


def _hits(reply: Any) -> list[Hit]:
    # A failure also comes with status 200, and has no list.
    return [
        paper_hit(
            _paper(row),
            row.get("abstractText"),
            row.get("firstPublicationDate"),
            f"{_SITE}/article/{row.get('source')}/{row.get('id')}",
        )
        for row in reply["resultList"]["result"]
    ]


def _paper(row: Any) -> Paper:
    kinds = [kind.lower() for kind in row.get("pubTypeList", {}).get("pubType", ())]
    notices = [each.get("type") for each in row.get("commentCorrectionList", {}).get("commentCorrection", ())]
    is_open = row.get("isOpenAccess") == "Y" and row.get("pmcid")
    return make_paper(
        doi=row.get("doi"),
        title=(row.get("title") or "").removesuffix("."),
        authors=map(_name, row.get("authorList", {}).get("author", ())),
        year=row.get("pubYear"),
        venue=row.get("journalInfo", {}).get("journal", {}).get("title")
        or row.get("bookOrReportDetails", {}).get("publisher"),
        is_preprint=row.get("source") == "PPR",
        retracted="retracted publication" in kinds or "Retraction in" in notices,
        full_text_url=f"{_SITE}/articles/{row['pmcid']}" if is_open else None,
    )


def _name(author: Any) -> object:
    parts = (author.get("lastName"), author.get("firstName") or author.get("initials"))
    return ", ".join(filter(None, parts)) or author.get("collectiveName") or author.get("fullName")
