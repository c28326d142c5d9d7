"""The service as the chat calls it, for what has no route."""

import zlib

import pytest

from agent.jobs.admission import Caller, Refused
from agent.jobs.service import Runs
from agent.jobs.worker import Worker
from agent.research.services import open_services
from agent.review.pictures import page_picture
from agent.review.service import Reviews
from agent.schema.job import Job
from agent.schema.request import Request
from agent.settings import load_settings
from agent.store.uploads import Upload
from evals.samples import pdf
from tests.servers.pages import Pages

FACT = "The Karsund Bridge is 1,280 metres long."
REPORT = pdf([["Contents"], ["The Karsund Bridge has a toll.", *["Other words."] * 30, FACT]])
VISITOR = Caller("visitor:1", "address:192.0.2.1", "visitor")


@pytest.fixture
async def runs(env):
    with Pages() as site:
        allowed = {"GROUNDWIRE_FETCH_ALLOW": f"{env['GROUNDWIRE_FETCH_ALLOW']},{site.address}"}
        async with open_services(load_settings(env | allowed | {"GROUNDWIRE_VISITOR_RUNS": "1"})) as services:
            runs = Runs(services, Worker(services), public=True)
            runs.site = site
            yield runs


async def finished(runs, job, caller=VISITOR, uploads=()):
    run_id = await runs.submit(job, caller, uploads=uploads)
    return [event async for _, event in runs.events(run_id, caller.owner)][-1].result


def yellow_rows(png):
    width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    pixels, size = zlib.decompress(png[41:-16]), 1 + 3 * width
    return [row / height for row in range(height) if b"\xff\xec\x82" in pixels[row * size : (row + 1) * size]]


async def test_a_pdfs_page_is_drawn_with_its_passage_for_the_owner_alone(runs):
    url = runs.site.add("/report.pdf", REPORT, "application/pdf")
    document = await runs.services.web.read_file("report.pdf", REPORT)
    job = Job(request=Request(question="How long is the Karsund Bridge?", urls=[url]), documents=(document,))
    result = await finished(runs, job, uploads=[Upload(document.url, "report.pdf", REPORT)])
    reviews = Reviews(runs)
    for source in (document.url, url):
        picture = await reviews.page_picture(result.id, VISITOR.owner, source, 2, FACT)
        rows = yellow_rows(picture.png)
        assert 0.49 < rows[0] == pytest.approx(picture.top, abs=0.001)
        assert rows[-1] < 0.53
    unread = runs.site.add("/other.pdf", REPORT, "application/pdf")
    for owner, source, page in (("visitor:2", url, 2), (VISITOR.owner, url, 3), (VISITOR.owner, unread, 1)):
        with pytest.raises(Refused) as refused:
            await reviews.page_picture(result.id, owner, source, page, FACT)
        assert refused.value.status == 404
    assert page_picture(REPORT, 1, FACT).top is None
    assert page_picture(b"%PDF-1.4 broken", 1, FACT) is None


async def test_a_visitor_over_the_limit_still_gets_what_the_cache_holds(runs):
    first, again = [await finished(runs, Job(request=Request(question="How long?"))) for _ in range(2)]
    assert (again.report, again.cached_at) == (first.report, first.created_at)
    with pytest.raises(Refused, match="Visitors from your network address"):
        await finished(runs, Job(request=Request(question="How wide?")))
