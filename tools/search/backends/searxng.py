"""The operator's own SearXNG. Its `search.formats` setting must include json."""

import aiohttp

from tools.config import WebConfig
from tools.search.source import Hit, Query, SearchError, Source, make_hit, request_json


def sources(config: WebConfig, http: aiohttp.ClientSession) -> list[Source]:
    address = (config.searxng_url or "").strip().rstrip("/").removesuffix("/search") + "/search"

    async def search(query: Query) -> list[Hit]:
        params = {"q": query.with_sites, "format": "json", "categories": "news" if query.news else "general"}
        if query.filter.language:
            params["language"] = "-".join(query.locale)
        if query.filter.recency:
            params["time_range"] = query.filter.recency
        reply = await request_json(http, "GET", address, params=params)
        if not reply["results"] and reply.get("unresponsive_engines"):
            raise SearchError("got no answer from its engines")
        return [
            make_hit(row.get("url"), row.get("title"), row.get("content"), row.get("publishedDate"))
            for row in reply["results"]
        ]

    return [Source("searxng", search)]
