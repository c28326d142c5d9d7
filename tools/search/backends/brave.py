"""The Brave Search API."""

import aiohttp

from tools.config import WebConfig
from tools.search.source import Hit, Query, Source, make_hit, request_json

API = "https://api.search.brave.com/res/v1"
_MAX_WORDS = 50


def sources(config: WebConfig, http: aiohttp.ClientSession) -> list[Source]:
    headers = {"X-Subscription-Token": config.brave_api_key or "", "Accept": "application/json"}

    async def search(query: Query) -> list[Hit]:
        # No language is sent: Brave rejects the whole request for a code that is not on its own list.
        params = {"q": " ".join(query.with_sites.split()[:_MAX_WORDS])[:400], "count": "20"}
        if query.filter.recency:
            params["freshness"] = f"p{query.filter.recency[0]}"
        if query.news:
            reply = await request_json(http, "GET", f"{API}/news/search", params=params, headers=headers)
        else:
            params["text_decorations"] = "false"
            reply = await request_json(http, "GET", f"{API}/web/search", params=params, headers=headers)
        return [
            make_hit(row.get("url"), row.get("title"), row.get("description"), row.get("page_age"))
            for row in reply.get("web", reply).get("results", [])
        ]

    return [Source("brave", search, seconds_between=0.05)]
