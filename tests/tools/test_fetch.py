import asyncio
import gzip

import pytest
from aiohttp.web import Response, StreamResponse

from evals.samples import pdf
from tests.servers.pages import Pages
from tools.fetch import failures, guard
from tools.fetch.guard import is_public
from tools.types import SourceFilter

PAGE = "<title>Depth</title><meta name='date' content='2019-05-01'><p>The channel is 24 metres deep.</p>"


@pytest.fixture
async def web(site, open_web):
    return await open_web(fetch_allow=(site.address,))


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
    192.0.0.8 ::1 :: fe80::1%eth0 fc00::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::
    2001::1 2130706433 localhost""".split(),  # noqa: SIM905
)
def test_private_addresses_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1"])
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


async def test_a_private_server_is_refused_before_it_is_contacted_even_through_a_redirect(web, site):
    with Pages() as private:
        url = private.add("/", PAGE)
        for asked in (url, url.replace("127.0.0.1", "localhost"), site.add("/hop", status=302, Location=url)):
            assert (await web.read(asked)).cause == "refused"
        assert private.requests == []


@pytest.mark.parametrize(
    "url", ["", "notes.txt", "doc://notes.txt", "file:///notes.txt", "http://", "http://[", "http://\ud800"]
)
async def test_only_web_addresses_are_read(web, url):
    assert (await web.read(url)).cause == "invalid"


async def test_a_page_is_read_through_redirects_and_cached(web, site):
    final = site.add("/final", PAGE)
    site.add("/refresh", '<meta http-equiv="refresh" content="0; url=/final">')
    asked = site.add("/moved", status=301, Location="/refresh")
    page = await web.read(f" {asked}#part\n")
    assert (page.url, page.aliases, page.title) == (final, (asked,), "Depth")
    assert page.text == "The channel is 24 metres deep."
    assert "Groundwire" in site.requests[0].headers["User-Agent"]
    assert await web.read(asked) == page
    assert len(site.requests) == 3
    await web.read(asked, fresh=True)
    assert len(site.requests) == 6


async def test_the_filter_holds_after_a_redirect_and_for_cached_pages(site, open_web):
    with Pages() as other:
        web = await open_web(fetch_allow=(site.address, other.address))
        url = site.add("/hop", status=302, Location=other.add("/", PAGE))
        only_site = SourceFilter(include_domains=(site.address,))
        assert (await web.read(url, only_site)).cause == "refused"
        assert other.requests == []
        assert (await web.read(url)).title == "Depth"
        assert (await web.read(url, only_site)).cause == "refused"
        assert "2019-05-01" in (await web.read(url, SourceFilter(recency="week"))).message


async def test_failed_fetches_name_their_cause(web, site):
    async def cut_off(request):
        response = StreamResponse(headers={"Content-Length": "999"})
        await response.prepare(request)
        request.transport.close()
        return response

    bomb = gzip.compress(b" " * 40_000_000, compresslevel=1)
    expected = {
        f"{site.url}/missing": ("unreachable", "404"),
        site.add("/loop", status=302, Location="/loop"): ("unreachable", "redirects"),
        site.add("/ftp", status=302, Location=f"ftp://{site.address}/"): ("invalid", "http"),
        site.route("/cut", cut_off): ("unreachable", "cut off"),
        site.add("/film", b"x", "video/mp4"): ("unreadable", "video"),
        site.add("/bomb", bomb, Content_Encoding="gzip"): ("too_large", "30 MB"),
        site.url.replace("//", "//user:secret@"): ("invalid", "password"),
    }
    for url, (cause, hint) in expected.items():
        failure = await web.read(url)
        assert (failure.cause, hint in failure.message) == (cause, True), url


async def test_a_cookie_lasts_for_one_chain_of_redirects(web, site):
    async def gate(request):
        if request.cookies.get("seen") == "a=1":
            return Response(text=PAGE, content_type="text/html")
        return Response(status=302, headers={"Location": "/gate", "Set-Cookie": "seen=a=1; Path=/"})

    assert (await web.read(site.route("/gate", gate))).title == "Depth"
    await web.read(site.add("/other", PAGE))
    assert "Cookie" not in site.requests[-1].headers


async def test_a_site_that_wants_a_contact_gets_it_or_the_operator_is_told(site, open_web, monkeypatch):
    async def filing(request):
        is_declared = "@" in request.headers["User-Agent"]
        return Response(text=PAGE, content_type="text/html", status=200 if is_declared else 403)

    monkeypatch.setattr(failures, "_WANT_A_CONTACT", (".127.0.0.1",))
    url, own = site.route("/filing", filing), {"fetch_allow": (site.address,), "product": "Groundwire/1"}
    assert "GROUNDWIRE_CONTACT" in (await (await open_web(**own)).read(url)).message
    assert (await (await open_web(**own, contact="desk@news.example")).read(url)).title == "Depth"
    assert site.requests[-1].headers["User-Agent"] == "Groundwire/1 (desk@news.example)"


async def test_a_bot_check_is_known_by_its_markup_or_header_whatever_it_says(web, site):
    words = "<p>Der Betreiber schützt diesen Server mit einem Arbeitsnachweis vor massenhaftem Abruf.</p>" * 9
    anubis = '<script id="anubis_challenge" type="application/json">{}</script>'
    for url in (
        site.add("/anubis", f"<title>Einen Moment</title>{anubis}{words}"),
        site.add("/waf", words, status=202, x_amzn_waf_action="challenge"),
    ):
        assert "bot check" in (await web.read(url)).message
    about = await web.read(site.add("/about", f"{words}<pre>&lt;script id='anubis_challenge'&gt;</pre>"))
    assert "Arbeitsnachweis" in about.text


async def test_a_steady_download_outlasts_the_usual_time_but_not_a_long_silence(site, open_web):
    async def steady(request):
        response = StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        for _ in range(15):
            await response.write(b" " * 100_000)
            await asyncio.sleep(0.1)
        await asyncio.sleep(60 * ("stall" in request.query))
        await response.write(PAGE.encode())
        return response

    web, url = await open_web(fetch_allow=(site.address,), fetch_seconds=1), site.route("/steady", steady)
    page, stalled = await asyncio.gather(web.read(url), web.read(f"{url}?stall"))
    assert (page.title, "too slowly" in stalled.message) == ("Depth", True)


async def test_a_page_that_drips_is_dropped_at_the_deadline(site, open_web):
    async def drip(request):
        response = StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b"a")
            await asyncio.sleep(0.05)

    web = await open_web(fetch_allow=(site.address,), fetch_seconds=0.3)
    assert (await web.read(site.route("/drip", drip))).cause == "timeout"


@pytest.mark.parametrize(("is_own", "expected"), [(False, 4), (True, 9)])
async def test_only_the_operators_own_hosts_get_many_connections(
    site, open_web, monkeypatch, is_own, expected
):
    open_now, peaks = set(), []

    async def slow(request):
        open_now.add(request.query_string)
        await asyncio.sleep(0.3)
        peaks.append(len(open_now))
        open_now.remove(request.query_string)
        return Response(status=404)

    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")
    web = await open_web(fetch_allow=(site.address,) * is_own)
    await asyncio.gather(*(web.read(f"{site.route('/slow', slow)}?{number}") for number in range(9)))
    assert max(peaks) == expected


async def test_a_pdf_and_a_charset_are_recognised_from_the_reply(web, site):
    report = await web.read(site.add("/download", pdf([["First page."], ["Second page."]]), "text/html"))
    assert report.page_at(report.text.index("Second")) == 2
    page = await web.read(
        site.add("/pl", "<p>Łódź leży w Polsce.</p>".encode("cp1250"), "text/html; charset=cp1250")
    )
    assert page.text == "Łódź leży w Polsce."
