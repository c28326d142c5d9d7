import asyncio

import pytest

from tests.servers.pages import Pages
from tools.types import SourceFilter

FACT = "The lamp of the Alder lighthouse is visible for 22 miles."


def app(script):
    return f"<!doctype html><title>App</title><div id=root></div><script>{script}</script>"


async def test_with_the_browser_off_the_message_says_how_to_turn_it_on(open_web, site):
    failure = await (await open_web(fetch_allow=(site.address,))).read(site.add("/", app("")))
    assert "GROUNDWIRE_BROWSER" in failure.message


async def test_a_page_is_drawn_from_what_its_scripts_fetch(open_web, site):
    site.add("/fact", FACT, "text/plain")
    site.add("/a.css", "p .was {text-decoration: line-through}", "text/css")
    script = "fetch('/fact').then(r => r.text()).then(t => root.innerHTML = `<p>${t}<b class=was>32</b>`)"
    url = site.add("/", app(script) + "<link rel=stylesheet href=/a.css>")
    page = await (await open_web(browser=True, fetch_allow=(site.address,))).read(url)
    assert (page.url, page.text) == (url, FACT)
    assert sorted(request.path for request in site.requests) == ["/", "/a.css", "/fact"]
    assert all("Groundwire" in request.headers["User-Agent"] for request in site.requests)


@pytest.mark.parametrize("is_allowed", [False, True], ids=["private", "opened to the model"])
async def test_a_page_reaches_no_other_private_server_by_any_means(open_web, site, is_allowed):
    connections = []
    listener = await asyncio.start_server(
        lambda _, writer: connections.append(writer.close()), "127.0.0.1", 0
    )
    other = f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    site.add("/hop", status=302, Location=f"http://{other}/")
    script = f"""
        root.innerHTML = `<p>{FACT}</p><img src=//{other}/i><iframe src=//{other}/f></iframe>
            <link rel=preconnect href=http://{other}><link rel=prefetch href=http://{other}/p>`;
        fetch('//{other}/'); fetch('/hop'); fetch('/sent', {{method: 'POST'}});
        navigator.sendBeacon('//{other}/b'); new WebSocket('ws://{other}/'); window.open('//{other}/w');
        new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://{other}/')"])));
        const call = new RTCPeerConnection(
            {{iceServers: [{{urls: 'turn:{other}?transport=tcp', username: 'a', credential: 'b'}}]}});
        call.createDataChannel('a'); call.setLocalDescription();"""
    async with listener:
        web = await open_web(browser=True, fetch_allow=(site.address, *[other] * is_allowed))
        page = await web.read(site.add("/", app(script)))
    assert page.text == FACT
    assert not connections
    assert [request.path for request in site.requests] == ["/", "/hop"]


async def test_a_script_cannot_move_the_page_to_an_excluded_address(open_web, site):
    site.add("/banned/a", f"<p>{FACT}</p>")
    web = await open_web(browser=True, fetch_allow=(site.address,))
    filter = SourceFilter(exclude_domains=("127.0.0.1/banned",))
    failure = await web.read(site.add("/", app("location = '/banned/a'")), filter)
    assert failure.cause == "refused"
    assert len(site.requests) == 1


async def test_the_scripts_of_an_uploaded_page_run_and_send_nothing(open_web):
    with Pages() as other:
        web = await open_web(browser=True, fetch_allow=(other.address,))
        page = await web.read_file(
            "a.html", app(f"root.innerHTML = '<p>{FACT}'; fetch('{other.url}/')").encode()
        )
    assert (page.url, page.text, other.requests) == ("doc://a.html", FACT, [])
