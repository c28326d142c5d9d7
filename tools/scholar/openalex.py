"""OpenAlex: papers in every field."""

from datetime import timedelta
from typing import Any

import aiohttp

from tools.config import WebConfig
from tools.scholar.dois import in_path
from tools.scholar.service import Service, keywords, make_paper, paper_hit
from tools.search.quality import RECENCY_DAYS
from tools.search.source import Hit, Query, Source, request_json
from tools.text.dates import today
from tools.types import Paper

API = "https://api.openalex.org"
SECONDS_BETWEEN = 0.2
_FIELDS = (
    "id,doi,title,type,publication_year,publication_date,authorships,primary_location,best_oa_location,"
    "is_retracted"
)


class OpenAlex:
    def __init__(self, config: WebConfig, http: aiohttp.ClientSession) -> None:
        self._http, self._service = http, Service("OpenAlex", http, SECONDS_BETWEEN)
        # A blank key is rejected; an absent one is not.
        self._key = {"api_key": config.openalex_api_key} if config.openalex_api_key else {}
        self.source = Source("OpenAlex", self._search, SECONDS_BETWEEN)

    async def paper(self, doi: str) -> Paper | None:
        params = {"select": _FIELDS, **self._key}
        return await self._service.get_json(f"{API}/works/doi:{in_path(doi)}", _paper, params)

    async def _search(self, query: Query) -> list[Hit]:
        params = {"search": keywords(query.text), "per_page": "10", **self._key}
        params["select"] = f"{_FIELDS},abstract_inverted_index"
        if query.filter.recency:
            params["filter"] = (
                f"from_publication_date:{today() - timedelta(RECENCY_DAYS[query.filter.recency])}"
            )
        reply = await request_json(self._http, "GET", f"{API}/works", params=params)
        return [_hit(work) for work in reply["results"]]


def _hit(work: Any) -> Hit:
    index = work.get("abstract_inverted_index") or {}
    placed = sorted((place, word) for word, places in index.items() for place in places)
    page = (work.get("primary_location") or {}).get("landing_page_url") or work.get("id")
    return paper_hit(_paper(work), " ".join(word for _, word in placed), work.get("publication_date"), page)


def _paper(work: Any) -> Paper:
    home, copy = work.get("primary_location") or {}, work.get("best_oa_location") or {}
    return make_paper(
        doi=work.get("doi"),
        title=work.get("title"),
        authors=[(each.get("author") or {}).get("display_name") for each in work.get("authorships") or ()],
        year=work.get("publication_year"),
        venue=(home.get("source") or {}).get("display_name"),
        is_preprint=work.get("type") == "preprint",
        retracted=bool(work["is_retracted"]),
        full_text_url=copy.get("pdf_url") or copy.get("landing_page_url"),
    )
