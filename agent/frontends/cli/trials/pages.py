"""Fetching and reading real pages, and the settings that bear on that."""

import asyncio
import shutil

from agent.frontends.cli.trials.finding import Finding
from agent.frontends.cli.trials.search import NETWORK_REMEDY
from agent.research.services import Services
from agent.settings import Settings
from tools.types import Failure
from tools.urls import host

PAGES = ("https://en.wikipedia.org/wiki/Eiffel_Tower", "https://arxiv.org/pdf/1706.03762")
_REMEDIES = {
    "refused": "If the address is your own or a VPN's, add it to GROUNDWIRE_FETCH_ALLOW.",
    "unreadable": "A proxy or the site may be showing a page of its own. Open the address in a browser.",
}


async def try_pages(services: Services) -> list[Finding]:
    fetched = await asyncio.gather(*(_fetch(services, url) for url in services.settings.doctor_urls or PAGES))
    return [*fetched, *_network(services.settings), await _parser(services), _scans()]


async def _fetch(services: Services, url: str) -> Finding:
    page = await services.web.read(url, fresh=True)
    if isinstance(page, Failure):
        return Finding("fetch", host(url), "fail", page.message, _REMEDIES.get(page.cause, NETWORK_REMEDY))
    what = f"a PDF of {len(page.page_starts)} pages" if page.page_starts else "a page"
    return Finding("fetch", host(url), "ok", f"Read {what}, with {len(page.text):,} characters.")


def _network(settings: Settings) -> list[Finding]:
    found = []
    if settings.has_unusable_proxy:
        detail = "The proxy is not an HTTP proxy, so pages are fetched without it."
        found.append(Finding("fetch", "proxy", "warn", detail, "Set HTTPS_PROXY to an http:// address."))
    elif settings.web.https_proxy or settings.web.http_proxy:
        found.append(Finding("fetch", "proxy", "ok", "One is set, and is used for what NO_PROXY leaves."))
    if not settings.contact:
        detail = "None is sent. Wikipedia throttles such programs, and the SEC refuses them."
        found.append(
            Finding("fetch", "contact", "warn", detail, "Set GROUNDWIRE_CONTACT to your mail address.")
        )
    return found


async def _parser(services: Services) -> Finding:
    page = await services.web.read_file(
        "trial.html", b"<html><body><p>The reader reads this.</p></body></html>"
    )
    if isinstance(page, Failure):
        return Finding("reading", "parser", "fail", page.message, "Install Groundwire's requirements again.")
    return Finding("reading", "parser", "ok", "Pages are parsed.")


def _scans() -> Finding:
    if shutil.which("tesseract"):
        return Finding("reading", "scans", "ok", "Tesseract is installed.")
    return Finding("reading", "scans", "off", "Scans and images are not read until Tesseract is installed.")
