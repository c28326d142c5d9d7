from types import SimpleNamespace

from agent.frontends.api.tavily import tavily_search
from agent.frontends.api.tavily_shapes import TavilySearch
from agent.schema.job import Job
from tests.servers.engines import Engines, row
from tools.config import WebConfig
from tools.search import google_news
from tools.web import Web


async def test_news_results_have_their_publishers_addresses(monkeypatch):
    """In this process, as a server's own could not be kept from the real feed."""
    monkeypatch.setattr(google_news, "SECONDS_BETWEEN", 0.001)
    with Engines() as engines:
        engines.intercept(monkeypatch)
        engines.replies["google"] = [[row(f"https://{name}.example", f"Harbour {name}") for name in "abc"]]
        engines.replies["duckduckgo_news"] = [[]]
        engines.links = {"id0": "https://a.example/story", "id2": "https://c.example/story"}
        async with Web(WebConfig(ddgs_news_engines=("duckduckgo",))) as web:
            runs = SimpleNamespace(
                services=SimpleNamespace(web=web), job_to_wait_for=lambda request, _: Job(request=request)
            )
            found = await tavily_search(
                TavilySearch(query="harbour", topic="news", max_results=2), None, runs, None
            )
    assert [hit.url for hit in found.results] == list(engines.links.values())
