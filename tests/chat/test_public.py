"""A public server, started as a Space would be: `chainlit run app.py`."""

import json
import shutil
import sys

import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.chat.browser import ARGUMENTS, WAIT_MS, Chat
from tests.chat.desk import LENGTH, Desk, Person, new_question
from tests.servers.app import ROOT
from tests.servers.base import LoopbackServer

pytestmark = pytest.mark.asyncio(loop_scope="module")


class FramingSite(LoopbackServer):
    def __init__(self, framed):
        self._framed = framed

    async def handle(self, request):
        return web.Response(
            text=f'<iframe src="{self._framed}" width=1100 height=680>', content_type="text/html"
        )


@pytest.fixture(scope="module")
def shared_desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    for name in (".chainlit", "public"):
        shutil.copytree(ROOT / name, folder / name)
    with Desk(
        folder,
        [sys.executable, "-m", "chainlit", "run", ROOT / "app.py", "--headless"],
        GROUNDWIRE_ALLOWED_HOSTS="127.0.0.1,desk.test",
        GROUNDWIRE_TRUSTED_PROXIES=1,
        GROUNDWIRE_VISITOR_RUNS=1,
    ) as desk:
        yield desk


async def test_chat_works_in_another_sites_frame_with_third_party_cookies_blocked(
    desk, playwright, chromium_path, tmp_path
):
    (tmp_path / "Default").mkdir()
    (tmp_path / "Default/Preferences").write_text(json.dumps({"profile": {"cookie_controls_mode": 1}}))
    options = {"executable_path": chromium_path, "args": [*ARGUMENTS, "--test-third-party-cookie-phaseout"]}
    with FramingSite(desk.url) as site:
        async with await playwright.chromium.launch_persistent_context(tmp_path, **options) as context:
            context.set_default_timeout(WAIT_MS)
            page, question = context.pages[0], new_question()
            await page.goto(site.url.replace("127.0.0.1", "localhost"))
            chat = await Chat(page, page.frame_locator("iframe")).ready()
            unpartitioned = "document.cookie = 'probe=1; SameSite=None; Secure'; document.cookie"
            assert await page.frames[1].evaluate(unpartitioned) == ""
            await chat.attach("notes.txt", b"The quay has 17 moorings.")
            await expect(await chat.ask(question)).to_contain_text(LENGTH)
            await page.reload()
            await chat.history.get_by_text(question).click()
            assert LENGTH.encode() in (await chat.download("Markdown"))[1]


async def test_plain_http_keeps_history_and_the_limit_follows_the_address(desk, visit):
    proxy, question = {"X-Forwarded-For": "203.0.113.7"}, new_question()
    chat = await visit(desk.url.replace("127.0.0.1", "desk.test"), extra_http_headers=proxy)
    await expect(await chat.ask(question)).to_contain_text(LENGTH)
    await expect(await chat.ask(new_question())).to_contain_text("resets at 00:00 UTC, in ")
    await chat.page.reload()
    await expect(chat.history).to_contain_text(question)
    await expect(chat.questions).to_have_count(1)

    desk.reset()
    async with Person(desk.url, **proxy).tab() as same_address:
        assert "your network address have used today's 1 research run" in await same_address.ask(
            new_question()
        )
    assert desk.model.requests == []
    async with Person(desk.url, **{"X-Forwarded-For": "203.0.113.8"}).tab() as neighbour:
        assert LENGTH in await neighbour.ask(new_question())


async def test_cookie_is_partitioned_behind_https_and_other_sites_are_refused(desk):
    def cookie(**headers):
        person = Person(desk.url, Host="desk.test", Accept="text/html", **headers)
        return person.call("GET", "/").headers["set-cookie"]

    assert cookie().endswith("HttpOnly; SameSite=Lax")
    assert cookie(**{"X-Forwarded-Proto": "https"}).endswith("HttpOnly; SameSite=None; Secure; Partitioned")
    # Safari would drop a Secure cookie here, as when the image is run on a Mac.
    assert (
        Person(desk.url, Accept="text/html").call("GET", "/").headers["set-cookie"].endswith("SameSite=Lax")
    )
    refused = Person(desk.url, Origin="https://other.test").list_chats()
    assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers
