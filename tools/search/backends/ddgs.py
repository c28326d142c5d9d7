"""Public search engines through ddgs, with no key.

Each engine is asked by itself, because `DDGS.text` reports a block and an empty result alike.
"""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import aiohttp

from tools.config import WebConfig
from tools.fetch.network import proxy_for
from tools.search.locales import duckduckgo_region
from tools.search.source import Hit, Query, SearchError, Source, make_hit

SECONDS_BETWEEN = 1.0
_REQUEST_SECONDS = 5
# How each engine says that it found nothing. A consent or block page has no hits either, in any wording.
_NOTHING_THERE = re.compile(
    r"no (?:more )?results|no pages found|did not find (?:any )?results|didn['’]t find any|too few matches"
    r"|not many great matches|couldn['’]t find any",
    re.IGNORECASE,
)
_EMPTY_JSON = re.compile(r'"results"\s*:\s*\[\s*\]')
# ddgs sends the codes for an hour and a day where a day and a week are meant, and a month's for a year.
_BING_INTERVALS = {"d": 'interval="7"', "w": 'interval="8"', "m": 'interval="9"'}
# Its own threads: a hung engine must not use up the ones that the rest of the program shares.
_threads = ThreadPoolExecutor(max_workers=16, thread_name_prefix="ddgs")


def sources(config: WebConfig, http: aiohttp.ClientSession) -> list[Source]:
    return [
        Source(f"ddgs ({name})", partial(_search, config, name), SECONDS_BETWEEN, web=not news, news=news)
        for news, names in ((False, config.ddgs_engines), (True, config.ddgs_news_engines))
        for name in names
    ]


async def _search(config: WebConfig, name: str, query: Query) -> list[Hit]:
    return await asyncio.get_running_loop().run_in_executor(_threads, _ask, config, name, query)


def _ask(config: WebConfig, name: str, query: Query) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    kind = _engine_class("news" if query.news else "text", name)
    # DDGS is what reads the operator's DDGS_PROXY.
    engine = kind(DDGS()._proxy or proxy_for(config, kind.search_url), _REQUEST_SECONDS)
    language, country = query.locale
    region = duckduckgo_region(language, country) if name == "duckduckgo" else f"{country.lower()}-{language}"
    recency = query.filter.recency
    try:
        rows = engine.search(query.with_sites, region, timelimit=recency and recency[0])
    except DDGSException as error:
        raise SearchError("could not be reached", rest=True, is_unreached=True) from error
    if rows is None:
        raise SearchError("is throttling requests", rest=True)
    if not rows and not _says_nothing_is_there(engine, query):
        raise SearchError("is throttling requests, or sent a consent or block page")
    if query.news:
        return [make_hit(row.url, row.title, row.body, row.date, row.source) for row in rows]
    return [make_hit(row.href, row.title, row.body) for row in rows]


def _says_nothing_is_there(engine: Any, query: Query) -> bool:
    if engine.page.lstrip().startswith("{"):
        return _EMPTY_JSON.search(engine.page) is not None
    # Scripts hold every message that the site can show, and the query is echoed.
    shown = engine.extract_tree(engine.page).xpath("//text()[not(ancestor::script or ancestor::style)]")
    return _NOTHING_THERE.search(" ".join(" ".join(shown).split()).replace(query.text, "")) is not None


@cache
def _engine_class(category: str, name: str) -> Any:
    from ddgs.engines import ENGINES
    from ddgs.results import NewsResult, TextResult

    if name not in ENGINES[category]:
        raise SearchError(
            f"is not an engine; choose from {', '.join(ENGINES[category])}", rest=True, retry=False
        )
    engine: Any = ENGINES[category][name]
    result: Any = NewsResult if category == "news" else TextResult

    class Result(result):
        # ddgs percent-decodes addresses, which breaks those that hold %20 or %26.
        _normalizers = {key: rule for key, rule in result._normalizers.items() if key not in ("href", "url")}

    class Engine(engine):
        result_type = Result
        page = ""

        def extract_results(self, html_text: str) -> Any:
            self.page = html_text
            return super().extract_results(html_text)

    class BingNews(Engine):
        def build_payload(self, *, timelimit: str | None, page: int, **others: Any) -> Any:
            # ddgs counts pages from 1 and Bing from 0, which would skip the ten best hits.
            payload = super().build_payload(timelimit=None, page=page - 1, **others)
            return payload | ({"qft": _BING_INTERVALS[timelimit]} if timelimit in _BING_INTERVALS else {})

        def post_extract_results(self, results: Any) -> Any:
            # ddgs would read any number in a date as days: "45 minutes ago" and "3 years ago" alike.
            return results

    return BingNews if (category, name) == ("news", "bing") else Engine
