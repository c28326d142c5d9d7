import json
from datetime import timedelta
from email.utils import parsedate_to_datetime

import httpx
import pytest
import requests
from tavily import (
    AsyncTavilyClient,
    BadRequestError,
    InvalidAPIKeyError,
    TavilyClient,
    UsageLimitExceededError,
)

from tests.compat.site import QUESTION
from tests.servers.model import refusal, researcher
from tests.servers.web import Page
from tools.text.dates import today

EVERYTHING = "Karsund Bridge Velmar Tunnel Ostby Ferry"


@pytest.fixture
def tavily(site):
    with TavilyClient(site.key, api_base_url=f"{site.app.url}/api/tavily") as client:
        yield client


def paths(reply):
    return sorted(result["url"].rpartition("/")[2] for result in reply["results"])


def test_plain_search_has_tavilys_shape_and_calls_no_model(site, tavily):
    reply = tavily.search(QUESTION, include_images=True, country="norway", not_invented_yet=1)
    (hit,) = reply["results"]
    assert (reply["query"], reply["answer"], reply["images"]) == (QUESTION, None, [])
    assert {"response_time", "request_id"} <= set(reply)
    assert (hit["title"], hit["url"], hit["raw_content"]) == (
        "Karsund Bridge",
        f"{site.web.url}/bridge",
        None,
    )
    assert "1,280 metres" in hit["content"]
    assert str(parsedate_to_datetime(hit["published_date"]).date()) == "2024-03-05"
    assert not (site.model.requests or site.web.fetched or site.runs())


async def test_the_async_client_works_too(site):
    client = AsyncTavilyClient(site.key, api_base_url=f"{site.app.url}/api/tavily")
    assert paths(await client.search(QUESTION)) == ["bridge"]
    await client.close()


@pytest.mark.parametrize("wanted", [0, 2, 3])
def test_max_results_is_kept_and_scores_fall(tavily, wanted):
    scores = [hit["score"] for hit in tavily.search(EVERYTHING, max_results=wanted)["results"]]
    assert len(set(scores)) == wanted
    assert scores == sorted(scores, reverse=True)


def test_domains_are_enforced_down_to_a_path(site, tavily):
    assert paths(tavily.search(EVERYTHING, include_domains=["example.org"])) == []
    assert paths(tavily.search(EVERYTHING, exclude_domains=["127.0.0.1"])) == []
    assert paths(tavily.search(EVERYTHING, include_domains=[f"{site.web.url}/ferry"])) == ["ferry"]


@pytest.mark.parametrize(
    ("options", "ages"),
    [
        ({"time_range": "week"}, [2, 5]),
        ({"time_range": "M"}, [2, 20, 5]),
        ({"days": 3}, [2]),
        ({"days": 3, "topic": "news"}, [2]),
        ({"days": 3, "topic": "general"}, [2, 20, 400, 5]),
        ({"days": 30, "time_range": "week"}, [2, 5]),
        ({"start_date": str(today() - timedelta(25)), "end_date": str(today() - timedelta(4))}, [20, 5]),
        ({"end_date": str(today() - timedelta(100))}, [400]),
    ],
)
def test_dates_are_enforced(site, tavily, options, ages):
    site.web.pages = {
        f"/{age}": Page(f"Lighthouse log {age}", f"Lighthouse entry {age}.", str(today() - timedelta(age)))
        for age in (2, 5, 20, 400)
    }
    assert paths(tavily.search("lighthouse", **options)) == list(map(str, ages))


def test_an_undated_hit_is_dated_from_its_page(site, tavily):
    text = "The Ostby lock was rebuilt over two winters, and it now takes the larger barges of the canal."
    site.web.pages = {"/lock": Page("Ostby lock", text)}
    assert tavily.search("canal barges")["results"][0]["published_date"] is None
    # The undated hit is now cached, and only the page has the date.
    site.web.pages = {"/lock": Page("Ostby lock", text, "2020-05-01")}
    assert paths(tavily.search("canal barges", end_date="2019-01-01")) == []
    assert (
        "01 May 2020" in tavily.search("canal barges", end_date="2021-01-01")["results"][0]["published_date"]
    )


def test_news_is_searched_apart_from_the_web(site, tavily):
    for topic in ("general", "finance", "news"):
        tavily.search("Velmar ventilation", topic=topic)
    assert len(site.web.queries) == 2


def test_raw_content_and_advanced_depth_read_the_page(site, tavily):
    (raw,) = tavily.search("Karsund maintenance crew", include_raw_content="markdown")["results"]
    (deep,) = tavily.search("Karsund maintenance crew", search_depth="advanced")["results"]
    assert "40 staff" in raw["raw_content"] and "40 staff" not in raw["content"]
    assert "40 staff" in deep["content"] and deep["raw_content"] is None
    assert not site.model.requests


def test_the_answer_is_checked_and_kept_as_a_run(site, tavily):
    said = f"The Karsund Bridge is 9,999 metres long ([source]({site.web.url}/bridge))."
    site.model.always = researcher(site.web.url, said)
    reply = tavily.search(QUESTION, include_answer=True)
    run = site.http.get(f"/api/runs/{reply['request_id']}").json()
    assert reply["answer"] == run["report"]
    assert "[CONTRADICTED:" in reply["answer"]
    assert paths(reply) == ["bridge"]


def test_a_failed_answer_is_an_error_with_its_cause(site, tavily):
    site.model.always = refusal(401, "bad key")
    with pytest.raises(requests.HTTPError) as caught:
        tavily.search(QUESTION, include_answer="advanced")
    assert caught.value.response.status_code == 502
    assert "key" in caught.value.response.json()["detail"]["error"]


def test_throttled_search_is_an_error_and_not_an_empty_list(site, tavily):
    site.web.search_status = 429
    with pytest.raises(requests.HTTPError) as caught:
        tavily.search("a query that is not cached", include_answer=True)
    assert "throttling" in caught.value.response.json()["detail"]["error"]
    assert not site.model.requests


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"query": " "}, "query is empty"),
        ({"max_results": 21}, "max_results"),
        ({"topic": "sport"}, "topic"),
        ({"start_date": "2025-02-01", "end_date": "2025-01-01"}, "is after end_date"),
    ],
)
def test_bad_options_raise_the_clients_own_error(tavily, options, named):
    with pytest.raises(BadRequestError, match=named):
        tavily.search(**{"query": QUESTION} | options)


def test_a_wrong_key_and_a_used_quota_raise_the_clients_own_errors(site, tavily):
    with pytest.raises(InvalidAPIKeyError, match="missing or wrong"):
        TavilyClient("wrong", api_base_url=tavily.base_url).search(QUESTION)
    site.use_up_the_days_runs()
    with pytest.raises(UsageLimitExceededError, match="00:00 UTC"):
        tavily.search(QUESTION, include_answer=True)
    assert paths(tavily.search(QUESTION)) == ["bridge"]


def test_the_key_may_be_in_a_short_body_on_these_routes_only(site):
    def status(path="/api/tavily/search", **fields):
        body = {
            "query": QUESTION,
            "question": QUESTION,
            "include_domains": None,
            "api_key": site.key,
            **fields,
        }
        chunks = (part.encode() for part in json.JSONEncoder().iterencode(body))
        headers = {"Content-Type": "application/json"}
        return httpx.post(site.app.url + path, content=chunks, headers=headers, trust_env=False).status_code

    assert status() == 200
    assert status(api_key="wrong") == status(api_key=[site.key]) == 401
    assert status(padding="x" * 110_000) == 401
    assert status("/api/concise") == 401


def test_a_body_saved_with_a_byte_order_mark_still_gives_its_key(site):
    body = json.dumps({"query": QUESTION, "api_key": site.key}).encode("utf-8-sig")
    headers = {"X-API-Key": "", "Content-Type": "application/json"}
    assert paths(site.http.post("/api/tavily/search", content=body, headers=headers).json()) == ["bridge"]


def test_a_missing_content_type_is_named(site):
    reply = site.http.post("/api/tavily/search", content=json.dumps({"query": QUESTION}))
    assert reply.status_code == 400 and "Content-Type" in reply.json()["detail"]["error"]


def test_extract_lists_each_failure_beside_the_pages_that_were_read(site, tavily):
    good, missing = f"{site.web.url}/tunnel", f"{site.web.url}/missing"
    reply = tavily.extract([good, missing, "not an address", good], extract_depth="advanced")
    assert [(page["url"], page["title"]) for page in reply["results"]] == [(good, "Velmar Tunnel")]
    assert "400 staff" in reply["results"][0]["raw_content"]
    assert [page["url"] for page in reply["failed_results"]] == [missing, "not an address"]
    assert "404" in reply["failed_results"][0]["error"]
    with pytest.raises(BadRequestError, match="limit of 20"):
        tavily.extract([good] * 21)


def test_extract_keeps_the_passages_on_a_query(site, tavily):
    filler = [f"Section {number} describes the weather along the coast in spring." for number in range(60)]
    site.web.pages["/long"] = Page("Harbour", "\n\n".join([*filler, "The harbour crane lifts 90 tonnes."]))
    (page,) = tavily.extract(f"{site.web.url}/long", query="crane", chunks_per_source=1)["results"]
    assert "90 tonnes" in page["raw_content"] and len(page["raw_content"]) <= 500


def test_a_page_slower_than_the_timeout_is_a_failed_result(site):
    site.web.page_delay = 30
    reply = site.http.post("/api/tavily/extract", json={"urls": f"{site.web.url}/slow", "timeout": 0.1})
    assert "in time" in reply.json()["failed_results"][0]["error"]
