"""Proxies, certificates and allowed ranges. No name is looked up, and the proxy leads only to loopback."""

import ssl

import pytest
import trustme

from agent.settings import ConfigError, load_settings
from tests.servers.engines import Engines, row
from tests.servers.pages import Pages
from tests.servers.proxy import PASSWORD, Proxy
from tools.config import WebConfig
from tools.fetch import failures, guard
from tools.fetch.guard import Guard, PrivateAddressError
from tools.fetch.network import certificates, proxy_for
from tools.types import SourceFilter

PAGE = "<title>Depth</title><p>The channel is 24 metres deep.</p>"
PUBLIC = "93.184.216.34"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    known = {"inner.example.org": ["127.0.0.1"]}

    async def resolve(host):
        return known.get(host, [])

    monkeypatch.setattr(guard, "resolve", resolve)


@pytest.fixture
def company(tmp_path, monkeypatch):
    """Makes servers speak HTTPS under a company's own authority, which `trust` adds to the system's."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("pages.example.org", "127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "company.pem")

    def secured(server):
        server.tls = context
        return server

    def trust():
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))
        certificates.cache_clear()

    secured.trust = trust
    yield secured
    certificates.cache_clear()


@pytest.mark.parametrize(
    ("host", "addresses", "ranges", "admitted"),
    [
        ("pages.example.org", [PUBLIC], [], True),
        ("pages.example.org", [], [], True),
        ("gov.uk", [], [], True),
        (PUBLIC, [], [], True),
        ("pages.example.org", [PUBLIC, "10.0.0.7"], [], False),
        ("pages.example.org", ["198.18.0.9"], [], False),
        ("pages.example.org", ["198.18.0.9"], ["198.18.0.0/15"], True),
        ("10.2.0.1", [], ["10.1.0.0/16", "fd00::/8"], False),
        ("10.1.0.1", [], ["10.1.0.0/16", "fd00::/8"], True),
        *(
            (host, [], [], False)
            for host in ("wiki", "db.internal", "nas.local", "a.home.arpa", "2130706433", "0x7f.1", "::1")
        ),
    ],
)
def test_which_hosts_a_proxy_may_be_asked_for(host, addresses, ranges, admitted):
    assert Guard(ranges).admits_host(host, addresses) == admitted


def test_a_vpns_fake_address_names_the_setting_that_allows_it():
    assert "198.18.0.0/15" in failures.of_connection("", PrivateAddressError("198.19.0.4")).message
    assert "VPN" not in failures.of_connection("", PrivateAddressError("10.0.0.4")).message


@pytest.mark.parametrize(
    ("url", "proxy"),
    [
        ("http://pages.example.org/", "plain"),
        ("https://notcorp.example/", "secure"),
        ("https://api.example:443/", "secure"),
        *((url, None) for url in ("https://corp.example/", "https://a.CORP.example./", "http://10.1.2.3/")),
        *((url, None) for url in ("http://api.example:81/", "http://localhost:9/", "http://[::1]/")),
    ],
)
def test_no_proxy_is_honoured(url, proxy):
    skipped = (".corp.example", "10.0.0.0/8", "api.example:81")
    assert proxy_for(WebConfig(http_proxy="plain", https_proxy="secure", no_proxy=skipped), url) == proxy


def test_the_usual_variables_are_read_as_people_set_them():
    settings = load_settings(
        {"https_proxy": "staff:s3cret-word@gate:3128", "ALL_PROXY": "socks5://gate:1080"}
    )
    assert (settings.web.https_proxy, settings.web.http_proxy) == ("http://staff:s3cret-word@gate:3128", None)
    assert "s3cret" not in settings.redact(settings.web.https_proxy) + repr(settings) + repr(settings.web)
    assert load_settings({"ALL_PROXY": "socks5://gate:1080"}).has_unusable_proxy
    allowed = load_settings({"GROUNDWIRE_FETCH_ALLOW": "HTTP://Wiki:80/, 198.18.0.0/15"}).web.fetch_allow
    assert allowed == ("wiki:80", "198.18.0.0/15")
    for name, value in (("GROUNDWIRE_FETCH_ALLOW", "10.0.0.0/99"), ("GROUNDWIRE_CONTACT", "a@b\r\nX: y")):
        with pytest.raises(ConfigError, match=name):
            load_settings({name: value})


async def test_an_allowed_range_is_fetched(site, open_web):
    assert (await (await open_web(fetch_allow=("127.0.0.0/8",))).read(site.add("/", PAGE))).title == "Depth"


async def test_pages_come_through_the_proxy_which_is_never_asked_for_a_private_one(site, open_web):
    site.add("/page", PAGE)
    site.add("/hop", status=302, Location="http://inner.example.org/page")
    async with Proxy(site) as proxy:
        web = await open_web(http_proxy=proxy.url)
        assert (await web.read("http://pages.example.org/page")).title == "Depth"
        for url in ("http://pages.example.org/hop", "http://wiki/page", f"{site.url}/page"):
            assert (await web.read(url)).cause == "refused"
    assert proxy.asked == ["http://pages.example.org/page", "http://pages.example.org/hop"]


async def test_https_needs_the_systems_trust_and_the_proxys_password(company, open_web):
    url = "https://pages.example.org/page"
    with company(Pages()) as site:
        site.add("/page", PAGE)
        async with Proxy(site) as proxy:
            assert (
                "could not be verified" in (await (await open_web(https_proxy=proxy.url)).read(url)).message
            )
            company.trust()
            assert (await (await open_web(https_proxy=proxy.url)).read(url)).title == "Depth"
            refusal = await (await open_web(https_proxy=proxy.url.replace("staff", "guest"))).read(url)
    assert "407" in refusal.message and PASSWORD[-10:] not in refusal.message
    assert "Proxy-Authorization" not in site.requests[0].headers


async def test_search_services_use_the_proxy(engines, open_web):
    engines.replies["searxng"] = engines.replies["duckduckgo"] = [[row("https://a.example/", "Harbour")]]
    async with Proxy(engines) as proxy:
        for name in ("searxng", "ddgs"):
            proxies = {"http_proxy": proxy.url, "https_proxy": proxy.url}
            web = await open_web(search=(name,), searxng_url="http://search.example.org/searxng", **proxies)
            assert (await web.search("harbour", SourceFilter())).hits
    assert len(proxy.asked) == 2


async def test_ddgs_and_the_news_decoder_trust_the_systems_certificates(company, open_web, monkeypatch):
    company.trust()
    with company(Engines()) as engines:
        engines.intercept(monkeypatch)
        engines.replies["duckduckgo"] = [[row("https://a.example/", "Harbour")]]
        engines.links["id7"] = "https://a.example/story"
        web = await open_web(search=("ddgs",), ddgs_engines=("duckduckgo",))
        assert (await web.search("harbour", SourceFilter())).hits
        assert await web.decoder.decode("https://news.google.com/rss/articles/id7") == engines.links["id7"]
