import asyncio
import logging
from datetime import UTC, date, datetime

import pytest
from aiohttp.web import Response, json_response

from tests.servers.app import free_port
from tests.servers.scholarly import OPENALEX_KEY, Work
from tools.config import SCHOLARLY_SERVICES
from tools.fetch import guard
from tools.types import Paper, SourceFilter

ANY = SourceFilter()
DOI = "10.5555/s0140(97)1"
TITLE = "Seaweed extract and blood pressure"
ABSTRACT = "Pressure fell by 7 mmHg in the 412 adults given seaweed (p<0.05), and by 1 mmHg in the others."
PAGE = "<title>Depth</title><p>The channel is 24 metres deep.</p>"
JATS = f"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd"><article><front><article-meta>
<article-id pub-id-type="doi">{DOI}</article-id>
<title-group><article-title>{TITLE}</article-title></title-group>
<contrib-group><contrib><name><surname>Lindqvist</surname><given-names>Ada</given-names></name></contrib>
</contrib-group><pub-date><day>1</day><month>5</month><year>2019</year></pub-date></article-meta></front>
<body><sec><title>Results</title>
<p>The adults who withdrew from the trial numbered 31<xref ref-type="bibr">4</xref> in <italic>all</italic>.
</p><table-wrap><table><tr><th>Arm</th><th>Adults</th></tr><tr><td>Seaweed</td><td>412</td></tr>
<tr><td>Placebo</td><td>409</td></tr></table></table-wrap></sec></body>
<sub-article><body><p>The reviewer doubts all of this.</p></body></sub-article></article>"""


@pytest.fixture
def open_scholar(scholarly, open_web):
    async def open_(*names, **settings):
        return (await open_web(scholar=names or SCHOLARLY_SERVICES, **settings)).scholar

    return open_


async def standing(scholar, doi=DOI):
    return (await scholar.look_up([doi], 20))[doi]


@pytest.mark.parametrize("service", ["openalex", "europepmc"])
async def test_a_search_gives_each_papers_details_and_abstract(scholarly, open_scholar, service):
    scholarly.works = [Work(DOI, TITLE, ABSTRACT), Work("10.5555/p", "Seaweed pills", is_preprint=True)]
    trial, preprint = (await (await open_scholar(service)).search("seaweed (adults? site:x.org", ANY)).hits
    assert (trial.url, trial.title, trial.published) == (
        "https://doi.org/10.5555/s0140%2897%291",
        TITLE,
        date(2019, 5, 1),
    )
    assert trial.text.endswith(ABSTRACT) and trial.is_abstract and trial.is_snippet
    assert (trial.paper.doi, trial.paper.year, trial.paper.venue) == (DOI, 2019, Work.venue)
    assert "Lindqvist" in trial.paper.authors[0] and not trial.paper.is_preprint
    assert (preprint.paper.is_preprint, preprint.is_abstract) == (True, False)
    assert {request.service for request in scholarly.requests} == {service}


async def test_both_services_are_merged_cached_and_filtered(scholarly, open_scholar):
    scholarly.works = [
        Work(
            DOI, TITLE, ABSTRACT, pmcid="PMC1", pdf_url="https://a.example/1.pdf", retracted_in=("europepmc",)
        )
    ]
    scholar = await open_scholar()
    (hit,) = (await scholar.search("seaweed", ANY)).hits
    assert (hit.paper.retracted, hit.paper.full_text_url) == (True, "https://europepmc.org/articles/PMC1")
    assert (await scholar.search("Seaweed", ANY)).hits == (hit,) and len(scholarly.requests) == 2
    for unwanted in (SourceFilter(recency="year"), SourceFilter(include_domains=("noaa.gov",))):
        assert (await scholar.search("seaweed", unwanted)).hits == ()


async def test_a_spent_allowance_costs_one_service_and_a_failure_is_not_an_empty_result(
    scholarly, open_scholar
):
    scholarly.works = [Work(DOI, TITLE, ABSTRACT)]
    scholarly.faults["openalex"] = lambda: Response(status=429, headers={"Retry-After": "30000"})
    scholar = await open_scholar()
    assert (await scholar.search("seaweed", ANY)).hits
    scholarly.faults["europepmc"] = lambda: json_response({"version": "6.9"})
    assert (await scholar.search("pressure", ANY)).cause == "unavailable"
    assert len(scholarly.asked("openalex")) == 1


async def test_the_key_and_contact_are_sent_and_the_key_goes_nowhere_else(
    scholarly, open_scholar, site, caplog
):
    caplog.set_level(logging.DEBUG)
    scholarly.works = [
        Work(DOI, TITLE, merged_into="/openalex/works/doi:10.5555/kept"),
        Work("10.5555/kept", TITLE, retracted_in=("openalex",)),
        Work("10.5555/away", TITLE, merged_into=site.url),
    ]
    scholar = await open_scholar(openalex_api_key=OPENALEX_KEY, contact="desk@news.example")
    assert (await standing(scholar)).paper.retracted
    assert (await standing(scholar, "10.5555/away")).paper.retracted is False
    assert {request.service for request in scholarly.requests if "api_key" in request.query} == {"openalex"}
    assert scholarly.asked("crossref")[0].query == {"mailto": "desk@news.example"}
    assert OPENALEX_KEY not in caplog.text and site.requests == []


@pytest.mark.parametrize("source", ["crossref", "notice", "openalex", "europepmc"])
async def test_a_retraction_known_to_any_service_holds(scholarly, open_scholar, source):
    scholarly.works = [Work(DOI, TITLE, retracted_in=(source,))]
    assert (await standing(await open_scholar())).paper.retracted is True


async def test_a_corrected_paper_stands_and_is_looked_up_once(scholarly, open_scholar):
    scholarly.works = [Work(DOI, TITLE, is_corrected=True)]
    scholar = await open_scholar()
    first, second = await asyncio.gather(standing(scholar), standing(scholar))
    authors = ("Lindqvist, Ada", "Ferreira, Tomas", "Okada, Mei")
    assert first.paper == Paper(
        doi=DOI, title=TITLE, authors=authors, year=2019, venue=Work.venue, retracted=False
    )
    assert first == second == await standing(scholar) and len(scholarly.asked("openalex")) == 1


@pytest.mark.parametrize("fault", [500, lambda: Response(text="<html>Blocked"), lambda: json_response({})])
async def test_a_failed_look_up_is_neither_clean_nor_cached(scholarly, open_scholar, fault):
    scholarly.works, scholarly.faults["crossref"] = [Work(DOI, TITLE)], fault
    scholar = await open_scholar()
    failed = await standing(scholar)
    assert (failed.paper.retracted, failed.is_unregistered, "Crossref" in failed.problem) == (
        None,
        False,
        True,
    )
    scholarly.faults.clear()
    assert (await standing(scholar)).paper.retracted is False


async def test_a_throttled_service_is_left_alone_and_a_hung_one_is_not_waited_for(scholarly, open_scholar):
    scholarly.faults = {"crossref": 429, "openalex": None}
    throttled = await (await open_scholar("crossref")).look_up([f"10.5555/{n}" for n in range(20)], 20)
    assert all(each.problem for each in throttled.values()) and len(scholarly.asked("crossref")) == 1
    assert "in time" in (await (await open_scholar("openalex")).look_up([DOI], 0.05))[DOI].problem


async def test_only_the_doi_system_can_say_that_a_doi_does_not_exist(scholarly, open_scholar):
    scholarly.works = [Work("10.5555/dataset", TITLE, known_to=())]
    scholar = await open_scholar()
    assert (await standing(scholar)).is_unregistered
    elsewhere = await standing(scholar, "10.5555/dataset")
    assert (elsewhere.is_unregistered, elsewhere.paper, elsewhere.problem) == (False, None, None)
    scholarly.faults["handles"] = 503
    unsure = await standing(scholar, "10.5555/other")
    assert unsure.problem and not unsure.is_unregistered


async def test_open_full_text_is_one_fetch_away_without_its_peer_reviews(scholarly, open_web):
    scholarly.works = [Work(DOI, TITLE, ABSTRACT, pmcid="PMC1", jats=JATS)]
    # Should the service fail, the fetch that follows is refused here.
    web = await open_web(scholar=("europepmc",), https_proxy=scholarly.url)
    (hit,) = (await web.scholar.search("seaweed", ANY)).hits
    page = await web.read(hit.paper.full_text_url)
    assert "numbered 31[4] in all" in page.text and "| Seaweed | 412 |" in page.text
    assert "reviewer" not in page.text
    assert (page.paper.doi, page.paper.authors, page.published) == (
        DOI,
        ("Lindqvist, Ada",),
        date(2019, 5, 1),
    )


async def test_a_pages_metadata_names_its_paper(site, open_web):
    tags = {
        "DC.Identifier": f"doi:{DOI.upper()}",
        "citation_title": TITLE,
        "citation_publication_date": "2019",
    }
    head = "".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items())
    head += "".join(f'<meta name="citation_author" content="{n}">' for n in ("Ada Lindqvist", "Mei Okada"))
    web = await open_web(fetch_allow=(site.address,))
    expected = Paper(doi=DOI, title=TITLE, authors=("Ada Lindqvist", "Mei Okada"), year=2019)
    assert (await web.read(site.add("/paper", head + PAGE))).paper == expected
    assert (await web.read(site.add("/news", f"{PAGE}<p>See doi:{DOI}.</p>"))).paper is None


@pytest.fixture
def public_loopback(monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")


async def test_a_dead_link_is_read_from_its_capture_and_dated_by_it(
    scholarly, site, open_web, public_loopback
):
    web = await open_web(archive=True)
    for url in (
        f"{site.url}/missing",
        site.add("/gone", status=410),
        f"http://127.0.0.1:{free_port()}/closed",
    ):
        scholarly.captures[url] = (datetime(2021, 3, 4, tzinfo=UTC), PAGE)
        page = await web.read(url, or_archived=True)
        assert (page.url, page.title, page.archived_on) == (url, "Depth", date(2021, 3, 4))
        assert (await web.read(url)).cause == "unreachable"
    assert "has no capture" in (await web.read(f"{site.url}/never", or_archived=True)).message
    scholarly.faults["wayback"] = 429
    assert "404" in (await web.read(f"{site.url}/busy", or_archived=True)).message


async def test_the_archive_is_told_of_nothing_else(scholarly, site, open_web, public_loopback, monkeypatch):
    missing = f"{site.url}/missing"
    web = await open_web(archive=True)
    for url in (
        f"{missing}?token=1",
        missing.replace("//", "//user:secret@"),
        site.add("/hop", status=302, Location="/missing?token=1"),
        *(site.add(f"/{status}", status=status) for status in (403, 500)),
    ):
        assert (await web.read(url, or_archived=True)).message
    for settings in ({}, {"archive": True, "fetch_allow": (site.address,)}):
        assert "404" in (await (await open_web(**settings)).read(missing, or_archived=True)).message
    monkeypatch.setattr(guard, "is_public", lambda _: False)
    for ranges, cause in (((), "refused"), (("127.0.0.0/8",), "unreachable")):
        private = await open_web(archive=True, fetch_allow=ranges)
        assert (await private.read(missing, or_archived=True)).cause == cause
    assert scholarly.requests == []


async def test_a_capture_that_redirects_out_of_the_archive_is_not_followed(
    scholarly, site, open_web, public_loopback
):
    url, refresh = (
        f"{site.url}/missing",
        f'<meta http-equiv="refresh" content="0; url={site.add("/", PAGE)}">',
    )
    scholarly.captures[url] = (datetime(2021, 3, 4, tzinfo=UTC), refresh)
    assert "could not be read" in (await (await open_web(archive=True)).read(url, or_archived=True)).message
    assert len(site.requests) == 1
