"""Stand-ins for OpenAlex, Europe PMC, Crossref, doi.org and the Wayback Machine, with their rules."""

import asyncio
import re
from dataclasses import dataclass
from types import SimpleNamespace

from aiohttp import web

from tests.servers.base import LoopbackServer
from tools.fetch import archive
from tools.scholar import crossref, europepmc, openalex

OPENALEX_KEY = "openalex-key-0123456789"
_SERVICES = ("crossref", "openalex", "europepmc")


@dataclass
class Work:
    doi: str
    title: str
    abstract: str = ""
    authors: tuple = (("Ada", "Lindqvist"), ("Tomas", "Ferreira"), ("Mei", "Okada"))
    year: int = 2019
    venue: str = "Journal of Coastal Medicine"
    is_preprint: bool = False
    # The services that hold it, and those that know of its retraction. "notice" is Crossref's list.
    known_to: tuple = _SERVICES
    retracted_in: tuple = ()
    is_corrected: bool = False
    pdf_url: str | None = None
    pmcid: str | None = None
    jats: str | None = None
    merged_into: str | None = None


class Scholarly(LoopbackServer):
    """`faults[service]` is a status, a response maker, or None to hang."""

    def __init__(self):
        self.works, self.faults, self.requests = [], {}, []
        # An address to its capture's timestamp and markup.
        self.captures = {}

    def intercept(self, monkeypatch):
        for module, name in ((crossref, "crossref"), (openalex, "openalex"), (europepmc, "europepmc")):
            monkeypatch.setattr(module, "API", f"{self.url}/{name}")
        for module in (crossref, openalex, europepmc, archive):
            monkeypatch.setattr(module, "SECONDS_BETWEEN", 0.001)
        monkeypatch.setattr(crossref, "SECONDS_BETWEEN_LISTS", 0.001)
        monkeypatch.setattr(crossref, "HANDLES", f"{self.url}/handles")
        monkeypatch.setattr(archive, "WAYBACK", f"{self.url}/wayback")

    def asked(self, service):
        return [request for request in self.requests if request.service == service]

    async def handle(self, request):
        service, _, path = request.path[1:].partition("/")
        query = dict(request.query)
        self.requests.append(
            SimpleNamespace(service=service, path=path, query=query, headers=request.headers)
        )
        if service in self.faults:
            fault = self.faults[service]
            if fault is None:
                await asyncio.sleep(60)
            return web.Response(status=fault) if isinstance(fault, int) else fault()
        works = [work for work in self.works if service in work.known_to or service == "handles"]
        reply = getattr(self, f"_{service}")(path, query, works)
        return reply if isinstance(reply, web.Response) else web.json_response(reply)

    def _handles(self, path, _, works):
        if any(work.doi == path for work in works):
            return {"responseCode": 1, "handle": path}
        return web.json_response({"responseCode": 100, "handle": path}, status=404)

    def _crossref(self, path, query, works):
        if path == "works":
            filters = [part.split(":", 1) for part in query["filter"].split(",")]
            if any(len(part) != 2 for part in filters):
                return web.json_response({"message-type": "validation-failure"}, status=400)
            named = [w for w in works if w.doi == dict(filters)["updates"] and "notice" in w.retracted_in]
            items = [{"update-to": [{"DOI": work.doi.upper(), "type": "retraction"}]} for work in named]
            return {"message": {"items": items}}
        work = _by_doi(works, path.removeprefix("works/"))
        if work is None:
            return web.Response(status=404, text="Resource not found.")
        updates = ["correction"] * work.is_corrected + ["retraction"] * ("crossref" in work.retracted_in)
        return {
            "message": {
                "DOI": work.doi,
                "title": [work.title],
                "author": [{"given": given, "family": family} for given, family in work.authors],
                "container-title": [] if work.is_preprint else [work.venue],
                "issued": {"date-parts": [[work.year, 5]]},
                **(
                    {"subtype": "preprint", "institution": [{"name": work.venue}]} if work.is_preprint else {}
                ),
                **(
                    {"updated-by": [{"DOI": "10.5555/n", "type": kind} for kind in updates]}
                    if updates
                    else {}
                ),
            }
        }

    def _openalex(self, path, query, works):
        if query.get("api_key", OPENALEX_KEY) != OPENALEX_KEY:
            return web.json_response({"error": "Invalid API key"}, status=401)
        if path == "works":
            if re.search(r"[*?|]", query["search"]):
                return web.json_response({"error": "Invalid query parameters error."}, status=400)
            return {"results": [_openalex_work(work, query) for work in _matching(works, query["search"])]}
        work = _by_doi(works, path.removeprefix("works/doi:"))
        if work and work.merged_into:
            return web.Response(status=301, headers={"Location": work.merged_into})
        return _openalex_work(work, query) if work else web.Response(status=404)

    def _europepmc(self, path, query, works):
        if path.endswith("/fullTextXML"):
            jats = next((work.jats for work in works if work.pmcid == path.partition("/")[0]), None)
            return (
                web.Response(text=jats, content_type="application/xml") if jats else web.Response(status=404)
            )
        text = query["query"]
        if text.count("(") != text.count(")") or query.get("format") != "json":
            return {"version": "6.9"}
        by_doi = re.fullmatch('DOI:"(.*)"', text)
        found = [work for work in works if work.doi == by_doi[1]] if by_doi else _matching(works, text)
        return {"hitCount": len(found), "resultList": {"result": list(map(_europepmc_row, found))}}

    def _wayback(self, path, query, _):
        if path == "cdx/search/cdx":
            # The index names a day before the capture that is served, as it can.
            return [["timestamp"], ["20200101000000"]] if query["url"] in self.captures else []
        stamp, _, url = path.removeprefix("web/").partition("id_/")
        when, markup = self.captures[url]
        if stamp != when.strftime("%Y%m%d%H%M%S"):
            return web.Response(
                status=302, headers={"Location": f"/wayback/web/{when:%Y%m%d%H%M%S}id_/{url}"}
            )
        memento = when.strftime("%a, %d %b %Y %H:%M:%S GMT")
        return web.Response(text=markup, content_type="text/html", headers={"Memento-Datetime": memento})


def _by_doi(works, doi):
    return next((work for work in works if work.doi == doi.lower()), None)


def _matching(works, text):
    wanted = set(re.findall(r"\w{4,}", text.lower()))
    return [
        work for work in works if wanted & set(re.findall(r"\w+", f"{work.title} {work.abstract}".lower()))
    ]


def _openalex_work(work, query):
    index = {}
    for place, word in enumerate(work.abstract.split()):
        index.setdefault(word, []).append(place)
    fields = {
        "id": "https://openalex.org/W1",
        "doi": f"https://doi.org/{work.doi}",
        "title": work.title,
        "type": "preprint" if work.is_preprint else "article",
        "publication_year": work.year,
        "publication_date": f"{work.year}-05-01",
        "authorships": [{"author": {"display_name": " ".join(name)}} for name in work.authors],
        "primary_location": {"source": None if work.is_preprint else {"display_name": work.venue}},
        "best_oa_location": {"pdf_url": work.pdf_url} if work.pdf_url else None,
        "is_retracted": "openalex" in work.retracted_in,
        "abstract_inverted_index": dict(sorted(index.items())) or None,
    }
    return {name: fields[name] for name in query["select"].split(",")}


def _europepmc_row(work):
    kinds = ["Journal Article", *["Retracted Publication"] * ("europepmc" in work.retracted_in)]
    return {
        "id": "1",
        "source": "PPR" if work.is_preprint else "MED",
        "doi": work.doi,
        "title": f"{work.title}.",
        "abstractText": f"<h4>Results</h4>{work.abstract}" if work.abstract else None,
        "authorList": {
            "author": [{"firstName": given, "lastName": family} for given, family in work.authors]
        },
        "pubYear": str(work.year),
        "firstPublicationDate": f"{work.year}-05-01",
        "pubTypeList": {"pubType": kinds},
        "isOpenAccess": "Y" if work.pmcid else "N",
        **({"pmcid": work.pmcid} if work.pmcid else {}),
        **({} if work.is_preprint else {"journalInfo": {"journal": {"title": work.venue}}}),
    }
