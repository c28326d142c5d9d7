import asyncio
import json
import logging
from datetime import UTC, date, datetime, timedelta

import pytest
from aiohttp.web import Response

from tests.servers.engines import BRAVE_KEY, row
from tools.config import WebConfig
from tools.search.backends import ddgs
from tools.types import SourceFilter

ANY = SourceFilter()
QUERY = "Rotterdam harbour depth"
NOW = datetime.now(UTC)
PORT = row("https://port.example/a%20b?x=1%262", "Rotterdam harbour", "The channel is 24 metres deep.")


@pytest.fixture
def searcher(engines, open_web):
    async def open_(*names, **settings):
        keys = {"brave_api_key": BRAVE_KEY, "tavily_api_key": "tavily-secret"}
        return await open_web(search=names, searxng_url=f"{engines.url}/searxng/", **keys | settings)

    return open_


@pytest.fixture
def shown(engines, searcher):
    async def search(rows, filter=ANY, query=QUERY, **options):
        engines.replies["searxng"] = [rows]
        return (await (await searcher("searxng")).search(query, filter, **options)).hits

    return search


def urls(hits):
    return [hit.url for hit in hits]


@pytest.mark.parametrize("backend", ["ddgs", "searxng", "brave", "tavily"])
async def test_each_back_end_gives_snippets_with_their_address_intact(engines, searcher, backend):
    service = "duckduckgo" if backend == "ddgs" else backend
    engines.replies[service] = [[PORT]]
    (hit,) = (await (await searcher(backend)).search(QUERY, ANY)).hits
    assert (hit.url, hit.title, hit.text) == (PORT.url, PORT.title, PORT.text)
    assert (hit.is_snippet, hit.publisher) == (True, "port.example")
    assert {request.service for request in engines.requests} == {service}


@pytest.mark.parametrize(
    ("backend", "service", "expected"),
    [
        ("ddgs", "duckduckgo", {"df": "w", "l": "in-en", "q": f"{QUERY} site:port.example"}),
        ("searxng", "searxng", {"time_range": "week", "language": "hi-IN", "format": "json"}),
        ("brave", "brave", {"freshness": "pw"}),
        ("tavily", "tavily", {"time_range": "week", "include_domains": ["port.example"]}),
    ],
)
async def test_the_filter_steers_each_back_end(engines, searcher, backend, service, expected):
    engines.replies[service] = [[PORT]]
    wanted = SourceFilter(recency="week", language="hi", include_domains=("https://www.Port.example/",))
    assert (await (await searcher(backend)).search(QUERY, wanted)).hits
    assert expected.items() <= engines.asked(service)[0].fields.items()


@pytest.mark.parametrize("throttled", [202, 429, "<html><form id='challenge-form'>Solve the captcha</form>"])
async def test_throttling_is_unavailable_and_is_not_cached(engines, searcher, throttled):
    engines.replies["duckduckgo"] = [throttled]
    web = await searcher("ddgs", ddgs_engines=("duckduckgo",))
    failure = await web.search(QUERY, ANY)
    assert (failure.cause, "throttling" in failure.message) == ("unavailable", True)
    assert len(engines.asked("duckduckgo")) == 3
    engines.replies["duckduckgo"] = [[PORT]]
    assert urls((await web.search(QUERY, ANY)).hits) == [PORT.url]


async def test_an_engine_that_answers_with_nothing_means_nothing_is_there(engines, searcher):
    engines.replies["duckduckgo"] = [[]]
    assert (await (await searcher("ddgs")).search(QUERY, ANY)).hits == ()


async def test_a_throttled_engine_is_rested_while_the_next_one_answers(engines, searcher):
    engines.replies |= {"duckduckgo": [202], "mojeek": [[PORT]]}
    web = await searcher("ddgs")
    for query in (QUERY, f"{QUERY} today"):
        assert urls((await web.search(query, ANY)).hits) == [PORT.url]
    assert len(engines.asked("duckduckgo")) == 1


@pytest.mark.parametrize("fault", [500, 429, None, "not json", "[]", '{"results": [3]}', []])
async def test_a_back_end_that_fails_or_finds_nothing_falls_through(engines, searcher, fault):
    engines.replies |= {"searxng": [fault], "brave": [[PORT]]}
    web = await searcher("searxng", "brave", search_seconds=1.5)
    assert urls((await web.search(QUERY, ANY)).hits) == [PORT.url]


async def test_a_passing_fault_is_retried(engines, searcher):
    engines.replies["searxng"] = [503, [PORT]]
    assert (await (await searcher("searxng")).search(QUERY, ANY)).hits


async def test_searxng_with_only_dead_engines_is_unavailable(engines, searcher):
    engines.replies["searxng"] = [json.dumps({"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]})]
    assert (await (await searcher("searxng")).search(QUERY, ANY)).cause == "unavailable"


async def test_a_hung_back_end_ends_at_the_deadline(engines, searcher):
    engines.replies["searxng"] = [None]
    failure = await (await searcher("searxng", search_seconds=0.2)).search(QUERY, ANY)
    assert "did not answer in time" in failure.message


async def test_retry_after_is_honoured(engines, searcher):
    engines.replies["brave"] = [Response(status=429, headers={"Retry-After": "120"}), [PORT]]
    assert (await (await searcher("brave")).search(QUERY, ANY)).cause == "unavailable"
    assert len(engines.requests) == 1


async def test_a_rejected_key_is_explained_once_and_never_shown(engines, searcher, caplog):
    caplog.set_level(logging.DEBUG)
    engines.replies["tavily"] = [401]
    failure = await (await searcher("tavily")).search(QUERY, ANY)
    (request,) = engines.requests
    assert request.headers["Authorization"] == "Bearer tavily-secret"
    assert "check its key" in failure.message
    assert "secret" not in failure.message + caplog.text + repr(WebConfig(tavily_api_key="secret"))


async def test_brave_rejects_a_key_with_the_status_of_a_bad_parameter(engines, searcher):
    failure = await (await searcher("brave", brave_api_key="wrong")).search(QUERY, ANY)
    assert ("check its key" in failure.message, len(engines.requests)) == (True, 1)
    engines.replies["brave"] = [Response(status=422, text='{"error": {"code": "VALIDATION"}}')]
    assert "key" not in (await (await searcher("brave")).search(QUERY, ANY)).message


@pytest.mark.parametrize(
    "page",
    [
        "<html><body><h1>Bevor Sie fortfahren</h1><button>Alle akzeptieren</button></body></html>",
        "<html><body><div id='app'></div><script>const empty = 'No results found'</script></body></html>",
    ],
)
async def test_a_page_without_hits_is_empty_only_if_it_says_so(engines, searcher, page):
    engines.replies["duckduckgo"] = [page]
    failure = await (await searcher("ddgs", ddgs_engines=("duckduckgo",))).search(QUERY, ANY)
    assert (failure.cause, "consent or block page" in failure.message) == ("unavailable", True)


async def test_bing_news_is_asked_for_its_first_page_and_its_dates_keep_their_units(engines, searcher):
    ages = {
        "45 minutes ago": timedelta(minutes=45),
        "3 years ago": timedelta(days=3 * 365),
        "vor 5 Monaten": timedelta(days=150),
        "hace 20 minutos": timedelta(minutes=20),
        "2 दिन पहले": timedelta(days=2),
        "3週間前": timedelta(weeks=3),
        "12 of something": None,
    }
    engines.replies["bing"] = [
        [row(f"https://s{n}.example/", f"Harbour {n}", when=age) for n, age in enumerate(ages)]
    ]
    web = await searcher("ddgs", ddgs_news_engines=("bing",), google_news=False)
    before = datetime.now(UTC)
    hits = (await web.news(QUERY, ANY)).hits
    for hit, age in zip(hits, ages.values(), strict=True):
        assert hit.published in {age and (now - age).date() for now in (before, datetime.now(UTC))}
    await web.news(QUERY, SourceFilter(recency="week"))
    first, of_a_week = (request.fields for request in engines.asked("bing"))
    assert (first["first"], "qft" in first, of_a_week["qft"]) == ("1", False, 'interval="8"')


@pytest.mark.parametrize(
    ("language", "region", "edition"),
    [
        ("en-GB", "uk-en", "GB:en"),
        ("ja", "jp-jp", "JP:ja"),
        ("ko", "kr-kr", "KR:ko"),
        ("pt", "br-pt", "BR:pt-419"),
        ("zh", "cn-zh", "CN:zh-Hans"),
        ("zh-TW", "tw-tzh", "TW:zh-Hant"),
        ("es_mx", "mx-es", "MX:es-419"),
        ("fa", "wt-wt", "IR:fa"),
    ],
)
async def test_each_engine_gets_its_own_name_for_a_region(engines, searcher, language, region, edition):
    engines.replies |= {"duckduckgo_news": [[]], "google": [[]]}
    web = await searcher("ddgs", ddgs_news_engines=("duckduckgo",))
    assert (await web.news(QUERY, SourceFilter(language=language))).hits == ()
    assert engines.asked("duckduckgo_news")[0].fields["l"] == region
    assert engines.asked("google")[0].fields["ceid"] == edition


async def test_searches_made_together_are_paced(engines, searcher, monkeypatch):
    monkeypatch.setattr(ddgs, "SECONDS_BETWEEN", 0.15)
    engines.replies["duckduckgo"] = [[PORT]]
    web = await searcher("ddgs", ddgs_engines=("duckduckgo",))
    started = asyncio.get_running_loop().time()
    await asyncio.gather(*(web.search(f"{QUERY} {number}", ANY) for number in range(4)))
    assert engines.requests[3].at - started >= 0.44


async def test_results_are_cached_unless_fresh_ones_are_asked_for(engines, searcher):
    engines.replies["searxng"] = [[PORT]]
    web = await searcher("searxng")
    assert await web.search(QUERY, ANY) == await web.search(f" {QUERY.upper()}\n", ANY)
    assert len(engines.requests) == 1
    await web.search(QUERY, ANY, fresh=True)
    assert (await web.search(QUERY, SourceFilter(exclude_domains=("port.example",)))).hits == ()
    assert len(engines.requests) == 3


async def test_no_search_and_no_query_contact_nobody(engines, searcher):
    assert (await (await searcher()).news(QUERY, ANY)).cause == "unavailable"
    assert (await (await searcher("searxng")).search(" \n", ANY)).cause == "invalid"
    assert engines.requests == []


@pytest.mark.parametrize(("names", "message"), [(("bing",), "choose from"), (("brave",), "BRAVE_API_KEY")])
def test_a_back_end_that_cannot_work_is_refused_at_once(names, message):
    with pytest.raises(ValueError, match=message):
        WebConfig(search=names)


async def test_unrelated_hits_are_dropped_but_other_languages_and_name_matches_stay(shown):
    hits = await shown(
        [
            row("https://a.example/1", "Best banana bread of 2026", "Mash the bananas and bake for an hour."),
            row("javascript:alert(1)", "Rotterdam harbour depth"),
            row("https://b.example/2", "रॉटरडैम बंदरगाह", "बंदरगाह की गहराई 24 मीटर है।"),
            row(
                "https://c.example/3",
                "Der größte Hafen",
                "Die Fahrrinne ist mit 24 Metern eine der tiefsten.",
            ),
            row("https://d.example/4", "Rotterdam", "A city in South Holland."),
        ],
        query=f"best {QUERY} 2026",
    )
    assert urls(hits) == ["https://d.example/4", "https://b.example/2", "https://c.example/3"]


async def test_the_past_week_drops_old_hits_and_keeps_undated_ones(shown):
    hits = await shown(
        [
            row("https://a.example/", QUERY, when=datetime(2019, 5, 1, tzinfo=UTC)),
            row("https://b.example/2019/05/01/story", QUERY),
            row("https://c.example/", QUERY, "May 1, 2019 — The channel was dredged."),
            row("https://d.example/", QUERY, when=NOW - timedelta(days=2)),
            row("https://e.example/", QUERY),
        ],
        SourceFilter(recency="week"),
    )
    assert [(hit.publisher, hit.published) for hit in hits] == [
        ("d.example", (NOW - timedelta(days=2)).date()),
        ("e.example", None),
    ]


async def test_copies_are_dropped_but_a_copy_that_disagrees_stays(shown):
    story = "The Rotterdam harbour authority said on Monday that the main channel is now {} metres deep."
    hits = await shown(
        [
            row("https://a.example/story", "Deeper", story.format(24)),
            row("http://www.a.example/story/?utm_source=x", "Deeper harbour"),
            row("https://b.example/copy", "Channel deepened", story.format(24)),
            row("https://c.example/other", "Channel deepened", story.format(42)),
        ]
    )
    assert urls(hits) == ["https://a.example/story", "https://c.example/other"]


async def test_variety_and_trust_reorder_without_dropping(shown):
    rows = [row(f"https://one.example/{number}", f"Harbour {number}") for number in range(3)]
    hits = await shown([*rows, row("https://noaa.gov/x", "Harbour chart")])
    assert urls(hits) == [rows[0].url, "https://noaa.gov/x", rows[1].url, rows[2].url]
    assert hits[1].kind == "official"
    assert urls(await shown(rows, limit=2)) == urls(rows[:2])


async def test_a_broad_topic_gets_a_community_source(engines, searcher):
    rows = [row(f"https://site{number}.example/", f"Harbour {number}") for number in range(4)]
    engines.replies["searxng"] = [rows, [row("https://www.reddit.com/r/ships/1", "Harbour pilots' views")]]
    hits = (await (await searcher("searxng")).search(QUERY, ANY, limit=3, community=True)).hits
    assert [hit.kind for hit in hits] == ["unknown", "unknown", "community"]


async def test_news_merges_the_feed_and_ddgs_in_the_requests_language(engines, searcher):
    when = datetime(2026, 3, 2, 9, tzinfo=UTC)
    engines.replies["google"] = [
        [
            row("https://www.bbc.com", "Harbour reopens", when=when, publisher="BBC"),
            row("https://a.example", "Harbour shut"),
        ]
    ]
    engines.replies["duckduckgo_news"] = [[row("https://a.example/shut", "Harbour shut", "A storm.", when)]]
    hits = (await (await searcher("ddgs")).news(QUERY, SourceFilter(language="hi"))).hits
    assert {(hit.title, hit.url, hit.publisher, hit.kind, hit.published) for hit in hits} == {
        ("Harbour reopens", "https://news.google.com/rss/articles/id0?oc=5", "BBC", "news", date(2026, 3, 2)),
        ("Harbour shut", "https://a.example/shut", "The Daily", "unknown", date(2026, 3, 2)),
    }
    assert engines.asked("google")[0].fields["ceid"] == "IN:hi"
    assert engines.asked("decoder") == []


async def test_feed_items_are_filtered_by_their_publisher(engines, searcher):
    engines.replies["google"] = [
        [row("https://www.bbc.com", "Harbour A"), row("https://a.example", "Harbour B")]
    ]
    found = await (await searcher("ddgs")).news(
        QUERY, SourceFilter(include_domains=("bbc.com",), recency="week")
    )
    assert [hit.title for hit in found.hits] == ["Harbour A"]
    assert engines.asked("google")[0].fields["q"].endswith("when:7d")


async def test_a_consent_page_in_place_of_the_feed_is_not_an_empty_result(engines, searcher):
    engines.replies["google"] = ["<html><h1>Before you continue</h1></html>"]
    assert (await (await searcher("ddgs")).news(QUERY, ANY)).cause == "unavailable"


@pytest.mark.parametrize(("backend", "service"), [("ddgs", "duckduckgo_news"), ("brave", "brave")])
async def test_the_feed_is_left_alone_when_off_or_without_ddgs(engines, searcher, backend, service):
    engines.replies[service] = [[row(PORT.url, PORT.title, when=NOW)]]
    assert (await (await searcher(backend, google_news=backend != "ddgs")).news(QUERY, ANY)).hits
    assert {request.service for request in engines.requests} == {service}


async def test_a_feed_link_is_decoded_when_it_is_opened(engines, searcher, site):
    engines.links["id7"] = site.add("/story", "<p>The harbour reopened on Monday.</p>")
    web = await searcher("ddgs", fetch_allow=(site.address,))
    link = "https://news.google.com/rss/articles/id7?oc=5"
    page = await web.read(link, SourceFilter(include_domains=(site.address,)))
    assert (page.url, page.aliases, page.text) == (
        f"{site.url}/story",
        (link,),
        "The harbour reopened on Monday.",
    )
    assert "search for the headline" in (await web.read(link.replace("id7", "id8"))).message
