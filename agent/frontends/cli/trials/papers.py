"""Each scholarly service by itself, and the archive."""

import asyncio
from collections.abc import Awaitable

import aiohttp

from agent.frontends.cli.trials.finding import Finding
from agent.frontends.cli.trials.search import NETWORK_REMEDY, ask, judged
from tools.config import WebConfig
from tools.fetch.archive import Archive
from tools.scholar.crossref import Crossref
from tools.scholar.europepmc import EuropePmc
from tools.scholar.openalex import OpenAlex
from tools.search.source import Query, SearchError
from tools.types import SourceFilter

# The Lancet retracted this paper of 1998 in 2010.
RETRACTED_DOI = "10.1016/s0140-6736(97)11096-0"
INVENTED_DOI = "10.1016/no-such-paper-0"
ARCHIVED_URL = "https://example.com/"
_QUERY = Query("malaria vaccine", SourceFilter())

_Client = OpenAlex | EuropePmc | Crossref
_CLIENTS: dict[str, type[_Client]] = {"openalex": OpenAlex, "europepmc": EuropePmc, "crossref": Crossref}


async def try_papers(config: WebConfig, http: aiohttp.ClientSession) -> list[Finding]:
    trials: list[Awaitable[Finding]] = []
    for name in config.scholar:
        remedy = f"Try later, or take {name} out of GROUNDWIRE_SCHOLAR."
        if name == "openalex":
            remedy = f"Set or check OPENALEX_API_KEY, which is free. {remedy}"
        trials += _trials(name, _CLIENTS[name](config, http), remedy)
    if config.archive:
        has_capture = Archive(http).capture_of(ARCHIVED_URL)
        remedy = "Try later, or set GROUNDWIRE_ARCHIVE=false."
        trials.append(_expect("archive", "Wayback Machine", has_capture, "find a well-known page", remedy))
    off = [part for part, is_on in (("scholar", config.scholar), ("archive", config.archive)) if not is_on]
    return [
        *await asyncio.gather(*trials),
        *(Finding(part, "none", "off", "It is turned off.") for part in off),
    ]


def _trials(name: str, service: _Client, remedy: str) -> list[Awaitable[Finding]]:
    async def knows_the_retraction() -> bool:
        paper = await service.paper(RETRACTED_DOI)
        return bool(paper and paper.retracted)

    async def other_use() -> Finding:
        if isinstance(service, Crossref):
            return await _expect(
                "scholar", "doi.org", _tells_dois(service), "tell a real DOI from an invented one", remedy
            )
        return judged("scholar", f"{name} search", await ask(service.source, _QUERY), remedy)

    return [
        _expect("scholar", name, knows_the_retraction(), "report a well-known retraction", remedy),
        other_use(),
    ]


async def _tells_dois(crossref: Crossref) -> bool:
    return await crossref.is_registered(RETRACTED_DOI) and not await crossref.is_registered(INVENTED_DOI)


async def _expect(part: str, name: str, trial: Awaitable[object], ability: str, remedy: str) -> Finding:
    try:
        if await trial:
            return Finding(part, name, "ok", f"It can {ability}.")
    except SearchError as error:
        return Finding(part, name, "fail", f"{error}.", NETWORK_REMEDY if error.is_unreached else remedy)
    return Finding(part, name, "fail", f"It did not {ability}.", "Its replies may have changed; report this.")
