"""The Tavily search API."""

import aiohttp

from tools.config import WebConfig
from tools.search.quality import domain_of
from tools.search.source import Hit, Query, Source, make_hit, request_json

API = "https://api.tavily.com"


def sources(config: WebConfig, http: aiohttp.ClientSession) -> list[Source]:
    headers = {"Authorization": f"Bearer {config.tavily_api_key}"}

    async def search(query: Query) -> list[Hit]:
        options = {
            "query": query.text,
            "topic": "news" if query.news else "general",
            "max_results": 20,
            "time_range": query.filter.recency,
            "include_domains": list(map(domain_of, query.filter.include_domains)),
            "exclude_domains": [
                domain_of(entry) for entry in query.filter.exclude_domains if "/" not in entry
            ],
        }
        body = {name: value for name, value in options.items() if value}
        reply = await request_json(http, "POST", f"{API}/search", json=body, headers=headers)
        return [
            make_hit(row.get("url"), row.get("title"), row.get("content"), row.get("published_date"))
            for row in reply["results"]
        ]

    return [Source("tavily", search, seconds_between=0.1)]
