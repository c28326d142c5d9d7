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
from tools.search.source import Hit, Query, SearchError, Source, make_hit

SECONDS_BETWEEN = 1.0
_REQUEST_SECONDS = 5
_CHALLENGE = re.compile(
    r"captcha|anomaly|challenge-form|unusual traffic|automated (?:queries|requests)|not a (?:ro)?bot"
    r"|too many requests|rate.?limit|just a moment",
    re.IGNORECASE,
)
# Its own threads: a hung engine must not use up the ones that the rest of the program shares.
_threads = ThreadPoolExecutor(max_workers=16, thread_name_prefix="ddgs")


def sources(config: WebConfig, http: aiohttp.ClientSession) -> list[Source]:
    return [
        Source(f"ddgs ({name})", partial(_search, name), SECONDS_BETWEEN, web=not news, news=news)
        for news, names in ((False, config.ddgs_engines), (True, config.ddgs_news_engines))
        for name in names
    ]


async def _search(name: str, query: Query) -> list[Hit]:
    return await asyncio.get_running_loop().run_in_executor(_threads, _ask, name, query)


def _ask(name: str, query: Query) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    # DDGS is what reads the operator's DDGS_PROXY.
    engine = _engine_class("news" if query.news else "text", name)(DDGS()._proxy, _REQUEST_SECONDS)
    language, region = query.locale
    recency = query.filter.recency
    try:
        rows = engine.search(
            query.with_sites, f"{region.lower()}-{language}", timelimit=recency and recency[0]
        )
    except DDGSException as error:
        raise SearchError("could not be reached", rest=True) from error
    # A query about captchas is echoed by an honest empty page.
    if rows is None or (not rows and _CHALLENGE.search(engine.page.replace(query.text, ""))):
        raise SearchError("is throttling requests", rest=True)
    if query.news:
        return [make_hit(row.url, row.title, row.body, row.date, row.source) for row in rows]
    return [make_hit(row.href, row.title, row.body) for row in rows]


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

    return Engine
