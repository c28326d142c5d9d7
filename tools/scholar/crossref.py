"""Crossref: the publishers' own records, and Retraction Watch's. And whether a DOI exists at all."""

from typing import Any

import aiohttp

from tools.config import WebConfig
from tools.scholar.dois import in_path
from tools.scholar.service import Service, make_paper
from tools.types import Paper

API = "https://api.crossref.org"
HANDLES = "https://doi.org/api/handles"
# For a record, and for a list. A contact address halves them.
SECONDS_BETWEEN = 0.2
SECONDS_BETWEEN_LISTS = 1.0
# A correction, an expression of concern or a new version leaves the paper standing.
_RETRACTIONS = ("retraction", "withdrawal", "removal")
_NOTICE_PATIENCE = 2


class Crossref:
    def __init__(self, config: WebConfig, http: aiohttp.ClientSession) -> None:
        self._mailto = {"mailto": config.contact} if config.contact and "@" in config.contact else {}
        share, connections = (0.5, 3) if self._mailto else (1, 1)
        self._records = Service("Crossref", http, share * SECONDS_BETWEEN, connections)
        self._lists = self._records.paced_apart(share * SECONDS_BETWEEN_LISTS)
        self._handles = Service("doi.org", http, SECONDS_BETWEEN)

    async def paper(self, doi: str) -> Paper | None:
        return await self._records.get_json(f"{API}/works/{in_path(doi)}", _paper, self._mailto)

    async def has_retraction_notice(self, doi: str) -> bool:
        """Some notices name a paper whose own record does not name them."""
        if "," in doi:
            # A comma would end the filter.
            return False
        params = {"filter": f"updates:{doi},update-type:retraction", "rows": "5", "select": "DOI,update-to"}
        notices = await self._lists.get_json(
            f"{API}/works", _retracted_dois, params | self._mailto, patience=_NOTICE_PATIENCE
        )
        return doi in (notices or ())

    async def is_registered(self, doi: str) -> bool:
        """Crossref is one registrar of several, so only the DOI system itself can say that one is not."""
        code = await self._handles.get_json(
            f"{HANDLES}/{in_path(doi)}", lambda reply: reply["responseCode"], {}
        )
        return code is not None


def _retracted_dois(reply: Any) -> list[str]:
    updates = [update for notice in reply["message"]["items"] for update in notice.get("update-to", ())]
    return [update["DOI"].lower() for update in updates if update.get("type") in _RETRACTIONS]


def _paper(reply: Any) -> Paper:
    work = reply["message"]
    names = [(each.get("family"), each.get("given"), each.get("name")) for each in work.get("author", ())]
    venues = work.get("container-title") or [each.get("name") for each in work.get("institution", ())]
    return make_paper(
        doi=work["DOI"],
        title=": ".join([*(work.get("title") or ())[:1], *(work.get("subtitle") or ())[:1]]),
        authors=[", ".join(filter(None, name)) for name in names],
        year=next(iter(work.get("issued", {}).get("date-parts", [[]])[0]), None),
        venue=next(iter(venues), None),
        is_preprint=work.get("subtype") == "preprint",
        retracted=any(update.get("type") in _RETRACTIONS for update in work.get("updated-by", ())),
    )
